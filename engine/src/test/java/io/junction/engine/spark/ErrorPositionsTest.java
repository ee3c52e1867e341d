package io.junction.engine.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.junction.contract.ErrorCode;
import io.junction.contract.Parameters;
import io.junction.contract.Position;
import io.junction.contract.StatementError;
import io.junction.sql.SqlParser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.connect.proto.FetchErrorDetailsResponse;
import org.junit.jupiter.api.Test;

class ErrorPositionsTest {
  private static final String HEADING = "== SQL (line 1, position 8) ==\n";

  @Test
  void onlyAPositionInTheStatementsOwnTextCounts() {
    assertThat(ErrorPositions.inPasted(cause(HEADING, "1/0"), "SELECT 1/0"))
        .isEqualTo(new Position(1, 8));
    assertThat(ErrorPositions.inPasted(cause(HEADING, "1/0"), "SELECT * FROM temporary")).isNull();
    assertThat(ErrorPositions.inPasted(cause(HEADING, "1/0"), "")).isNull();
    String inView = "== SQL of VIEW v (line 1, position 8) ==\n";
    assertThat(ErrorPositions.inPasted(cause(inView, "1/0"), "SELECT 1/0")).isNull();
  }

  @Test
  void aFragmentMayEndInHalfAPair() {
    assertThat(ErrorPositions.inPasted(cause(HEADING, "f`?"), "SELECT f`😀`")).isNotNull();
  }

  @Test
  void theMessageNamesTheSamePositionAsTheFields() throws IOException {
    String classPath = Files.readString(Path.of("../sql-parser/target/engine.classpath"));
    try (SqlParser parser = SqlParser.open(classPath)) {
      // Spark reads: SELECT array( '😀' , 'b' ) , nope
      Parameters list = Parameters.byPosition(List.of(List.of("😀", "b")));
      StatementError analysis =
          ErrorPositions.moved(error("No.; line 1 pos 28", 29), "SELECT ?, nope", list, parser);
      assertThat(analysis.position()).isEqualTo(new Position(1, 11));
      assertThat(analysis.message()).isEqualTo("No. at line 1, column 11");

      String quoted = "SELECT 1/0\n       ^^^";
      StatementError running = error("Zero.\n" + HEADING + quoted, 8);
      assertThat(ErrorPositions.moved(running, "SELECT 1/0", Parameters.NONE, parser).message())
          .isEqualTo("Zero. at line 1, column 8:\n" + quoted);
    }
  }

  private static StatementError error(String message, int column) {
    return StatementError.of(ErrorCode.SQL_ERROR, message).at(new Position(1, column));
  }

  private static FetchErrorDetailsResponse.Error cause(String summary, String fragment) {
    var context =
        FetchErrorDetailsResponse.QueryContext.newBuilder()
            .setSummary(summary)
            .setFragment(fragment)
            .setStartIndex(7)
            .setStopIndex(9);
    return FetchErrorDetailsResponse.Error.newBuilder()
        .setSparkThrowable(
            FetchErrorDetailsResponse.SparkThrowable.newBuilder().addQueryContexts(context))
        .build();
  }
}
