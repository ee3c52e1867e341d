package io.junction.local;

import static java.util.Objects.requireNonNull;

import io.junction.client.JunctionClient;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Tenancy;
import java.net.URI;

/** The workspace that a local stack starts with. */
final class LocalWorkspace {
  static final String NAME = "local";

  private LocalWorkspace() {}

  /** Creates the workspace unless it exists, and gives a new token of its owner. */
  static String newOwnerToken(URI api, String adminToken) {
    JunctionClient admin = JunctionClient.create(api, adminToken);
    admin.workspaces().create(NAME);
    return requireNonNull(
        admin.tokens().create(NAME, new Tenancy.NewToken(NAME, "owner", true)).token());
  }

  /** The owner's token of earlier runs, or a new one if there is none or it was revoked. */
  static String storedOwnerToken(URI api, DataDirectory directory) {
    Secrets secrets = Secrets.of(directory);
    String token = secrets.ownerToken();
    if (token == null || !accepted(api, token)) {
      token = newOwnerToken(api, secrets.adminToken());
      secrets.withOwnerToken(token).saveIn(directory);
    }
    return token;
  }

  private static boolean accepted(URI api, String token) {
    try {
      JunctionClient.create(api, token).workspaces().current();
      return true;
    } catch (JunctionException e) {
      return e.code() != ErrorCode.UNAUTHENTICATED;
    }
  }
}
