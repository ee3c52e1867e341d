package io.junction.face;

import io.javalin.http.Context;
import io.javalin.http.HttpResponseException;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.http.HttpServers;
import java.util.Map;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NamespaceNotEmptyException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NoSuchViewException;
import org.apache.iceberg.exceptions.NoSuchWarehouseException;
import org.apache.iceberg.rest.responses.ErrorResponse;

/** Maps failures to Iceberg's error responses. Whatever is not a known refusal is a 500. */
final class FaceErrors {
  private static final Map<Class<?>, Integer> STATUSES =
      Map.of(
          ForbiddenException.class, 403,
          NoSuchWarehouseException.class, 404,
          NoSuchNamespaceException.class, 404,
          NoSuchTableException.class, 404,
          NoSuchViewException.class, 404,
          AlreadyExistsException.class, 409,
          NamespaceNotEmptyException.class, 409,
          CommitFailedException.class, 409);

  private static final String VIEW_ROUTE = "/v1/[^/]+/namespaces/[^/]+/views(/[^/]+)?";

  private FaceErrors() {}

  /** Whether the client takes this failure as leave to delete its commit's files. */
  static boolean isRefusal(Exception e) {
    return e instanceof JunctionException own ? own.refusal() : STATUSES.containsKey(e.getClass());
  }

  static ErrorResponse of(Context http, Exception e) {
    Integer status = STATUSES.get(e.getClass());
    if (status != null) {
      return response(status, e.getClass().getSimpleName(), String.valueOf(e.getMessage()));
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
    return switch (own.code().status()) {
      case 401 -> response(401, "NotAuthorizedException", own.detail());
      case 403 -> response(403, "ForbiddenException", own.detail());
      case 404 -> response(404, "NoSuchTableException", own.detail());
      // Iceberg's client takes a 503 on a load as leave to delete files, so an outage is a 500.
      case 500, 503 ->
          response(
              500,
              own.code() == ErrorCode.UNAVAILABLE ? "CommitStateUnknownException" : "InternalError",
              own.detail());
      // Iceberg's client expects this type for a view that its own builder would have refused.
      default ->
          response(
              400,
              own.getCause() instanceof IllegalArgumentException && http.path().matches(VIEW_ROUTE)
                  ? "IllegalArgumentException"
                  : "BadRequestException",
              own.detail());
    };
  }

  private static ErrorResponse response(int status, String type, String message) {
    return ErrorResponse.builder().responseCode(status).withType(type).withMessage(message).build();
  }
}
