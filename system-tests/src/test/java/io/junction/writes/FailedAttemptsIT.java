package io.junction.writes;

import static org.assertj.core.api.Assertions.assertThat;

import io.junction.contract.ErrorCode;
import io.junction.contract.Outcome;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import io.junction.lab.Alone;
import io.junction.lab.Lake;
import io.junction.lab.Needs;
import io.junction.lab.SystemTest;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** An attempt fails through no fault of its statement. */
@SystemTest
@Alone
class FailedAttemptsIT {
  Lake lake;

  @Test
  void anUnexpectedExceptionEndsTheWriteAndFreesItsTurn() throws SQLException {
    lake.ok("CREATE TABLE t AS SELECT 1 AS id");
    Statement failed;
    sql(
        """
        CREATE FUNCTION junction.break() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''broken''; END';
        CREATE TRIGGER break BEFORE INSERT ON junction.attempts EXECUTE FUNCTION junction.break()
        """);
    try {
      StatementRequest update = StatementRequest.of("UPDATE t SET id = 2");
      failed = lake.client().run(update.withTimeout(Duration.ofSeconds(30)), null);
    } finally {
      sql("DROP FUNCTION junction.break CASCADE");
    }

    assertThat(failed.error().code()).isEqualTo(ErrorCode.INTERNAL);
    assertThat(failed.error().message()).contains(failed.id().toString());
    lake.ok("UPDATE t SET id = id + 10");
    assertThat(lake.rows("t")).containsExactly("11");
  }

  /** A limit on the size of Spark's files fails a write where a full disk does. */
  @Test
  @Needs("prlimit")
  void aDiskThatTakesNoMoreIsARetryableFault() throws IOException, InterruptedException {
    lake.ok("CREATE TABLE t (s STRING)");
    String insert = "INSERT INTO t SELECT uuid() FROM range(0, 200000, 1, 1)";
    Statement failed;
    limitSparksFiles("1000000");
    try {
      failed = lake.sql(insert, "key");
    } finally {
      limitSparksFiles("unlimited");
    }

    assertThat(failed.error().code()).as(failed.error().message()).isEqualTo(ErrorCode.UNAVAILABLE);
    assertThat(failed.error().retryable()).isTrue();
    assertThat(failed.error().message()).contains("storage failed");
    assertThat(lake.sql(insert, "key").outcome()).isEqualTo(Outcome.COMMITTED);
    assertThat(lake.rows("t", "count(*)")).containsExactly("200000");
  }

  private void limitSparksFiles(String bytes) throws IOException, InterruptedException {
    Process prlimit =
        new ProcessBuilder(
                "prlimit", "--pid=" + lake.stack().spark().pid(), "--fsize=" + bytes + ":")
            .start();
    assertThat(prlimit.waitFor()).isZero();
  }

  private void sql(String text) throws SQLException {
    try (Connection connection = lake.jdbc();
        java.sql.Statement statement = connection.createStatement()) {
      statement.execute(text);
    }
  }
}
