package io.junction.commit.upstream;

import io.junction.ledger.access.Secret;
import org.jspecify.annotations.Nullable;

/**
 * Where an upstream REST catalog is, and how the worker proves who it is.
 *
 * @param prefix the part of each path after {@code v1}, unless the catalog names one itself
 * @param token a bearer token that is never renewed
 * @param atomic the operator's word that a commit to several tables lands whole or not at all
 */
public record RestAccess(
    String url,
    @Nullable String warehouse,
    @Nullable String prefix,
    @Nullable Secret token,
    @Nullable Client client,
    boolean atomic) {

  /** OAuth2 client credentials. */
  public record Client(String tokenUrl, String id, Secret secret, String scope) {}
}
