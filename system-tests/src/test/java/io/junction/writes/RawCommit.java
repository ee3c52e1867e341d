package io.junction.writes;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.junction.contract.Json;
import io.junction.contract.Statement;
import io.junction.lab.Lake;
import io.junction.lab.Outside;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.Table;

/** A commit of an empty snapshot, sent to the face by hand so that it can be sent again. */
record RawCommit(Lake lake, long snapshotId, String body) {
  /** On the table's present head, with a chosen id and further summary entries. */
  static RawCommit on(Lake lake, long snapshotId, Map<String, String> summary) {
    Table table = lake.inspector().table("t");
    ObjectNode snapshot =
        Json.read(SnapshotParser.toJson(table.newAppend().apply()), ObjectNode.class)
            .put("snapshot-id", snapshotId);
    summary.forEach(snapshot.withObjectProperty("summary")::put);
    Long head = table.currentSnapshot() == null ? null : table.currentSnapshot().snapshotId();
    return new RawCommit(
        lake,
        snapshotId,
        """
        {"requirements": [{"type": "assert-ref-snapshot-id", "ref": "main", "snapshot-id": %s}],
         "updates": [{"action": "add-snapshot", "snapshot": %s}, %s]}
        """
            .formatted(head, snapshot, moveMain(snapshotId)));
  }

  static RawCommit on(Lake lake) {
    return on(lake, ThreadLocalRandom.current().nextLong(1, Long.MAX_VALUE), Map.of());
  }

  /** What a client sends when it finds its snapshot behind the head. */
  RawCommit movingBack() {
    return new RawCommit(
        lake, snapshotId, "{\"requirements\": [], \"updates\": [" + moveMain(snapshotId) + "]}");
  }

  /** The face's status. */
  int send(String bearer) {
    return new Outside(lake.worker().face(), bearer)
        .post("/v1/main/namespaces/default/tables/t", body)
        .status();
  }

  /** Its summary in the table. */
  Map<String, String> summary() {
    return lake.inspector().table("t").snapshot(snapshotId).summary();
  }

  Statement signer() {
    return lake.client().get(UUID.fromString(summary().get("carbon.operation-id")), Duration.ZERO);
  }

  private static String moveMain(long snapshotId) {
    return "{\"action\": \"set-snapshot-ref\", \"ref-name\": \"main\", \"type\": \"branch\", \"snapshot-id\": "
        + snapshotId
        + "}";
  }
}
