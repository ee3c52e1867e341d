package io.junction.engine.spark;

import io.junction.contract.ErrorCode;
import io.junction.contract.StatementError;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.spark.connect.proto.FetchErrorDetailsResponse;

/** Finds, among the causes of a failure, a disk or an object store that did not do its part. */
final class StorageFaults {
  /** Java gives the system's error only as text. Hadoop gives none for a directory. */
  private static final Pattern DISK =
      Pattern.compile(
          "No space left on device|Disk quota exceeded|File too large|Read-only file system|Input/output error|Too many open files|Mkdirs failed");

  private static final Pattern SERVER_ERROR = Pattern.compile("Status Code: 5\\d\\d");

  private static final String MESSAGE =
      "Spark's storage failed (%s). The statement is not at fault. Send it again when the storage has room and answers.";

  private StorageFaults() {}

  /** The message leaves the cause's own text out, which names paths on the server. */
  static Optional<StatementError> among(List<FetchErrorDetailsResponse.Error> causes) {
    Optional<String> reason = causes.stream().flatMap(cause -> reason(cause).stream()).findFirst();
    return reason
        .map(MESSAGE::formatted)
        .map(text -> StatementError.of(ErrorCode.UNAVAILABLE, text));
  }

  private static Optional<String> reason(FetchErrorDetailsResponse.Error cause) {
    List<String> types = cause.getErrorTypeHierarchyList();
    if (types.contains("java.io.IOException")
        || types.contains("org.apache.hadoop.fs.FSError")
        || types.contains("org.apache.spark.memory.SparkOutOfMemoryError")) {
      return find(DISK, cause.getMessage());
    } else if (types.contains("software.amazon.awssdk.core.exception.SdkServiceException")) {
      return find(SERVER_ERROR, cause.getMessage()).map(status -> "S3, " + status);
    } else if (types.contains("software.amazon.awssdk.core.exception.SdkClientException")
        && cause.getMessage().startsWith("Unable to execute HTTP request")) {
      return Optional.of("S3 does not answer");
    }
    return Optional.empty();
  }

  private static Optional<String> find(Pattern pattern, String message) {
    return pattern.matcher(message).results().findFirst().map(MatchResult::group);
  }
}
