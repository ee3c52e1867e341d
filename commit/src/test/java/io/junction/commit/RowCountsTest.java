package io.junction.commit;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.junction.contract.AffectedRows;
import io.junction.contract.Json;
import java.util.stream.Stream;
import org.apache.iceberg.SnapshotParser;
import org.junit.jupiter.api.Test;

class RowCountsTest {

  private static final String COUNTS =
      "junction.inserted-records=0 junction.updated-records=2 junction.deleted-records=";

  @Test
  void noStatementMayDoubleRowsAndNoUpdateLoseThem() {
    assertThat(counts("UPDATE", "workflow", COUNTS + 0).losesOrDoublesRows()).isFalse();
    assertThat(counts("UPDATE", "workflow", COUNTS + 1).losesOrDoublesRows()).isTrue();
    assertThat(counts("MERGE", "workflow", COUNTS + 1).losesOrDoublesRows()).isFalse();
    assertThat(counts("MERGE", "workflow", COUNTS + -1).losesOrDoublesRows()).isTrue();
  }

  @Test
  void onlyOurOwnStatementsCountsAreBelieved() {
    assertThat(counts("MERGE", "workflow", COUNTS + 1).exact())
        .isEqualTo(new AffectedRows(0, 2, 1));
    assertThat(counts("COMMIT", null, COUNTS + 1).exact()).isNull();
    assertThat(counts("COMMIT", null, "operation=append added-records=7 " + COUNTS + 1).exact())
        .isEqualTo(new AffectedRows(7, 0, 0));
  }

  private static RowCounts counts(String verb, String workflow, String summary) {
    ObjectNode snapshot =
        Json.read(
            """
            {"snapshot-id": 2, "parent-snapshot-id": 1, "timestamp-ms": 1000, "manifest-list": "m",
             "summary": {"operation": "overwrite"}}
            """,
            ObjectNode.class);
    Stream.of(summary.split(" ", -1))
        .map(entry -> entry.split("=", 2))
        .forEach(entry -> snapshot.withObjectProperty("summary").put(entry[0], entry[1]));
    return new RowCounts(verb, workflow != null, SnapshotParser.fromJson(snapshot.toString()));
  }
}
