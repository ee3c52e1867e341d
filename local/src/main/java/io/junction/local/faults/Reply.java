package io.junction.local.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.junction.contract.Json;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** An HTTP answer, real or made up. */
@SuppressWarnings("ArrayRecordComponent") // Replies are never compared.
record Reply(int status, Map<String, List<String>> headers, byte[] body) {
  private record ErrorBody(ErrorModel error) {}

  private record ErrorModel(String message, String type, int code) {}

  static Reply json(int status, String json) {
    Map<String, List<String>> headers = new HashMap<>();
    headers.put("Content-Type", List.of("application/json"));
    if (status == 429 || status == 503) {
      headers.put("Retry-After", List.of("1"));
    }
    return new Reply(status, headers, json.getBytes(UTF_8));
  }

  /** An error as an Iceberg REST catalog would word it. */
  static Reply error(int status) {
    String type =
        switch (status) {
          case 400 -> "BadRequestException";
          case 401 -> "NotAuthorizedException";
          case 403 -> "ForbiddenException";
          case 404 -> "NoSuchTableException";
          case 409 -> "CommitFailedException";
          case 429 -> "TooManyRequestsException";
          case 503 -> "ServiceUnavailableException";
          default -> "CommitStateUnknownException";
        };
    return json(status, Json.write(new ErrorBody(new ErrorModel("Injected fault", type, status))));
  }
}
