package io.junction.engine.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.junction.contract.ErrorCode;
import io.junction.protocol.EngineReport;
import java.util.List;
import java.util.Optional;
import org.apache.spark.connect.proto.FetchErrorDetailsResponse;
import org.junit.jupiter.api.Test;
import org.sparkproject.com.google.protobuf.Any;
import org.sparkproject.com.google.rpc.ErrorInfo;
import org.sparkproject.io.grpc.Status;
import org.sparkproject.io.grpc.StatusRuntimeException;
import org.sparkproject.io.grpc.protobuf.StatusProto;

/** Which of Spark's failures are the storage's, and which are stops. */
class FaultKindsTest {
  private static final String FULL = "/warehouse/x.parquet (No space left on device)";
  private static final String START = "start";

  @Test
  void aFullDiskIsTheStoragesFaultAndItsPathIsNotShown() {
    assertThat(StorageFaults.among(List.of(cause("java.io.IOException", FULL))))
        .hasValueSatisfying(
            error -> {
              assertThat(error.code()).isEqualTo(ErrorCode.UNAVAILABLE);
              assertThat(error.retryable()).isTrue();
              assertThat(error.message()).contains("No space left").doesNotContain("/warehouse");
            });
  }

  @Test
  void aMissingFileOrAUsersOwnWordsAreNot() {
    assertThat(
            StorageFaults.among(
                List.of(
                    cause("java.lang.RuntimeException", FULL),
                    cause("java.io.IOException", "x.parquet (No such file or directory)"))))
        .isEmpty();
  }

  @Test
  void aBrokenConnectionHasTheServersStartAndAFatalErrorAnIdOfItsOwn() {
    assertThat(stop(Status.UNAVAILABLE.asRuntimeException())).contains(START);
    assertThat(
            List.of(
                Status.UNKNOWN.withDescription("Java heap space").asRuntimeException(),
                reported("", "Job aborted: java.lang.OutOfMemoryError: Java heap space"),
                reported("XXKD0", "Job aborted: ExecutorLostFailure (executor 3 exited)")))
        .allSatisfy(failure -> assertThat(stop(failure)).get().isNotEqualTo(START));
  }

  @Test
  void aCancelAnOrderlyShutdownOrAUsersOwnWordsAreNoStop() {
    assertThat(stop(Status.CANCELLED.asRuntimeException())).isEmpty();
    assertThat(stop(reported("", "Job 4 cancelled because SparkContext was shut down"))).isEmpty();
    assertThat(stop(reported("P0001", "java.lang.OutOfMemoryError"))).isEmpty();
  }

  @Test
  void aStackOverflowThatSparkSurvivesIsTheStatementsOwnError() {
    StatusRuntimeException overflow = Status.UNKNOWN.asRuntimeException();

    assertThat(stop(overflow)).isEmpty();
    assertThat(Crashes.mayFollow(overflow)).isFalse();
    assertThat(
            SparkFailures.report(
                overflow, "", id -> FetchErrorDetailsResponse.getDefaultInstance(), () -> true))
        .isInstanceOfSatisfying(
            EngineReport.Rejected.class,
            rejected -> assertThat(rejected.error().code()).isEqualTo(ErrorCode.SQL_ERROR));
    assertThat(Crashes.of(overflow, START, () -> false)).contains(START);
  }

  @Test
  void aStopMayFollowACancelOrAStackOverflowInATask() {
    assertThat(Crashes.mayFollow(Status.CANCELLED.asRuntimeException())).isTrue();
    assertThat(Crashes.mayFollow(reported("", "Job aborted: java.lang.StackOverflowError")))
        .isTrue();
    assertThat(Crashes.mayFollow(reported("P0001", "java.lang.StackOverflowError"))).isFalse();
  }

  private static Optional<String> stop(StatusRuntimeException failure) {
    return Crashes.of(failure, START, () -> true);
  }

  private static StatusRuntimeException reported(String sqlState, String message) {
    ErrorInfo info =
        ErrorInfo.newBuilder()
            .putMetadata("errorId", "1")
            .putMetadata("sqlState", sqlState)
            .build();
    return StatusProto.toStatusRuntimeException(
        org.sparkproject.com.google.rpc.Status.newBuilder()
            .setCode(Status.Code.INTERNAL.value())
            .setMessage(message)
            .addDetails(Any.pack(info))
            .build());
  }

  private static FetchErrorDetailsResponse.Error cause(String type, String message) {
    return FetchErrorDetailsResponse.Error.newBuilder()
        .addErrorTypeHierarchy(type)
        .setMessage(message)
        .build();
  }
}
