package io.junction.face;

import io.javalin.http.Context;
import io.javalin.http.HttpResponseException;
import io.junction.commit.Refusals;
import io.junction.commit.SendAgain;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.http.HttpServers;
import java.util.Optional;
import org.apache.iceberg.rest.responses.ErrorResponse;

/** Maps failures to Iceberg's error responses. Whatever is not a known refusal is a 500. */
final class FaceErrors {
  private static final String VIEW_ROUTE = "/v1/[^/]+/namespaces/[^/]+/views(/[^/]+)?";

  private FaceErrors() {}

  static ErrorResponse of(Context http, Exception e) {
    Optional<Integer> status = Refusals.statusOf(e);
    if (status.isPresent()) {
      return response(status.get(), e.getClass().getSimpleName(), String.valueOf(e.getMessage()));
    } else if (e instanceof SendAgain) {
      http.header("Retry-After", "1");
      return response(429, "TooManyRequestsException", String.valueOf(e.getMessage()));
    } else if (e instanceof HttpResponseException route && route.getStatus() < 500) {
      return response(
          route.getStatus() == 404 ? 404 : 406,
          "UnsupportedOperationException",
          "The face does not serve this route.");
    }
    JunctionException own =
        e instanceof JunctionException known ? known : HttpServers.internal(http, e);
    String detail = own.detail();
    boolean outage = own.code() == ErrorCode.UNAVAILABLE;
    // Iceberg's client expects its own type for a view that its builder would have refused.
    boolean badView =
        own.getCause() instanceof IllegalArgumentException && http.path().matches(VIEW_ROUTE);
    return switch (own.code().status()) {
      case 401 -> response(401, "NotAuthorizedException", detail);
      case 403 -> response(403, "ForbiddenException", detail);
      case 404 -> response(404, "NoSuchTableException", detail);
      // Iceberg's client takes a 503 on a load as leave to delete files, so an outage is a 500.
      case 500, 503 ->
          response(500, outage ? "CommitStateUnknownException" : "InternalError", detail);
      default ->
          response(400, badView ? "IllegalArgumentException" : "BadRequestException", detail);
    };
  }

  private static ErrorResponse response(int status, String type, String message) {
    return ErrorResponse.builder().responseCode(status).withType(type).withMessage(message).build();
  }
}
