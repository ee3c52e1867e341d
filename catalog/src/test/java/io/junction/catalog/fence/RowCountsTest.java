package io.junction.catalog.fence;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.junction.contract.AffectedRows;
import io.junction.contract.Json;
import io.junction.ledger.operation.Operation;
import java.util.stream.Stream;
import org.apache.iceberg.SnapshotParser;
import org.junit.jupiter.api.Test;

class RowCountsTest {

  @Test
  void anUpdateMustKeepTheNumberOfRows() {
    assertThat(counts("UPDATE", "added-records=5 deleted-records=5").updateChangesTotal())
        .isFalse();
    assertThat(counts("UPDATE", "added-records=10 deleted-records=5").updateChangesTotal())
        .isTrue();
    assertThat(counts("UPDATE", "added-records=4 deleted-records=5").updateChangesTotal()).isTrue();
    // Some of the five may have been deleted before.
    assertThat(
            counts("UPDATE", "added-records=4 deleted-records=5 total-delete-files=1")
                .updateChangesTotal())
        .isFalse();
  }

  @Test
  void countersOfAMergeThatDisagreeWithItsFilesGiveNoCount() {
    String counters =
        " spark.merge-into.num-target-rows-inserted=2 spark.merge-into.num-target-rows-copied=5";
    assertThat(counts("MERGE", "added-records=7 deleted-records=5" + counters).exact())
        .isEqualTo(new AffectedRows(2, 0, 0));
    assertThat(counts("MERGE", "added-records=6 deleted-records=5" + counters).exact()).isNull();
  }

  private static RowCounts counts(String verb, String summary) {
    ObjectNode snapshot =
        Json.read(
            """
            {"snapshot-id": 2, "parent-snapshot-id": 1, "timestamp-ms": 1000, "manifest-list": "m",
             "summary": {"operation": "overwrite", "total-delete-files": "0"}}
            """,
            ObjectNode.class);
    Stream.of(summary.split(" ", -1))
        .map(entry -> entry.split("=", 2))
        .forEach(entry -> snapshot.withObjectProperty("summary").put(entry[0], entry[1]));
    ObjectNode op = Json.mapper().createObjectNode().put("verb", verb);
    return new RowCounts(
        Json.read(Json.write(op), Operation.class), SnapshotParser.fromJson(snapshot.toString()));
  }
}
