package io.junction.commit.upstream;

import io.junction.ledger.access.Secret;
import java.time.Instant;
import java.util.Map;
import java.util.function.Function;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.exceptions.RESTException;
import org.apache.iceberg.rest.RESTClient;
import org.apache.iceberg.rest.auth.OAuth2Util;
import org.apache.iceberg.rest.responses.OAuthTokenResponse;
import org.jspecify.annotations.Nullable;

/**
 * The worker's token for the upstream, fetched when a call needs one. Iceberg's own renewal runs on
 * a timer that stops for good after a few failures, and takes no notice of a 401.
 */
final class UpstreamLogin {
  private final RestAccess access;
  private final RESTClient http;
  private @Nullable String token;
  private Instant renewAt = Instant.MIN;

  UpstreamLogin(RestAccess access, RESTClient http) {
    this.access = access;
    this.http = http;
  }

  /** Makes a call with its headers, and once more with a new token if the upstream says 401. */
  <T> T call(Function<Map<String, String>, T> call) {
    RestAccess.Client client = access.client();
    if (client == null) {
      Secret fixed = access.token();
      return call.apply(fixed == null ? Map.of() : OAuth2Util.authHeaders(fixed.text()));
    }
    String used = token(client, null);
    try {
      return call.apply(OAuth2Util.authHeaders(used));
    } catch (NotAuthorizedException e) {
      return call.apply(OAuth2Util.authHeaders(token(client, used)));
    }
  }

  private synchronized String token(RestAccess.Client client, @Nullable String rejected) {
    Instant now = Instant.now();
    if (token == null || token.equals(rejected) || now.isAfter(renewAt)) {
      OAuthTokenResponse answer = fetch(client);
      Integer seconds = answer.expiresInSeconds();
      token = answer.token();
      renewAt = seconds == null ? Instant.MAX : now.plusMillis(seconds * 900L);
    }
    return token;
  }

  /** A failure here says nothing of the call, so it must not read as the upstream's refusal. */
  private OAuthTokenResponse fetch(RestAccess.Client client) {
    try {
      return OAuth2Util.fetchToken(
          http,
          Map.of(),
          client.id() + ":" + client.secret().text(),
          client.scope(),
          client.tokenUrl(),
          Map.of());
    } catch (NotAuthorizedException | BadRequestException e) {
      throw new NotAuthorizedException(
          e, "The token endpoint refuses the client: %s", e.getMessage());
    } catch (RuntimeException e) {
      throw new RESTException(e, "The token endpoint gave no token");
    }
  }
}
