package io.junction.governed;

import io.junction.contract.Audit;
import io.junction.contract.Statement;
import io.junction.lab.Lake;
import io.junction.local.faults.Fault;
import io.junction.local.faults.FaultAction;
import io.junction.local.faults.Match;
import java.util.List;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;

/** Makes Spark load a table that the gate did not admit, by swapping two names under a query. */
final class Swap {
  private Swap() {}

  /** The ended query. It was admitted for a table that holds "admitted", and meets "unseen". */
  static Statement underAQuery(Lake lake) {
    lake.ok("CREATE TABLE a AS SELECT 'admitted' AS v", "CREATE TABLE b AS SELECT 'unseen' AS v");
    Fault held = lake.faceFaults().once(Match.load("a"), FaultAction.holdRequest());
    Statement query = lake.start("SELECT v FROM a");
    held.awaitFired();
    RESTCatalog face = lake.catalog(lake.token());
    face.renameTable(TableIdentifier.of("default", "a"), TableIdentifier.of("default", "old"));
    face.renameTable(TableIdentifier.of("default", "b"), TableIdentifier.of("default", "a"));
    held.release();
    return lake.await(query);
  }

  static List<Audit.Disagreement> disagreements(Lake lake) {
    return lake.admin().upkeep().auditor().disagreements().stream()
        .filter(each -> each.workspace().equals(lake.name()))
        .toList();
  }
}
