package io.junction.face;

import static org.assertj.core.api.Assertions.assertThat;

import io.junction.ledger.audit.AuditLog;
import io.junction.ledger.audit.Auditor;
import io.junction.ledger.index.CatalogEntry;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Datasets;
import io.junction.ledger.index.Schemas;
import java.util.UUID;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class AuditorShutdownTest {
  @RegisterExtension final Kit kit = new Kit();

  @Test
  void whatShadowModeSawIsStoredBeforeItsWorkerStops() {
    kit.catalog()
        .createTable(
            TableIdentifier.of("default", "t"),
            new Schema(Types.NestedField.optional(1, "id", Types.IntegerType.get())));
    CatalogEntry main = kit.get(Schemas.class).catalogs(kit.workspace().id()).get(0);
    Dataset table = kit.get(Datasets.class).find(main, "default", "t").orElseThrow();

    try (Auditor auditor = new Auditor(Auditor.Mode.SHADOW, kit.get(AuditLog.class))) {
      for (int i = 0; i < 30; i++) {
        auditor.observe(UUID.randomUUID(), table, false);
      }
    }

    assertThat(kit.get(AuditLog.class).disagreements())
        .filteredOn(each -> each.workspace().equals(kit.workspace().name()))
        .hasSize(30);
  }
}
