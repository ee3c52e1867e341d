package io.junction.client;

import io.junction.contract.State;
import org.jspecify.annotations.Nullable;

/**
 * Which queries to list. A field that is null matches all.
 *
 * @param workspace for an admin
 */
public record QueryFilter(
    @Nullable String principal, @Nullable State state, @Nullable String workspace) {
  public static final QueryFilter ALL = new QueryFilter(null, null, null);
  public static final QueryFilter RUNNING = new QueryFilter(null, State.RUNNING, null);
}
