package io.junction.writes;

import static org.assertj.core.api.Assertions.assertThat;

import io.junction.client.UpkeepApi;
import io.junction.contract.Upkeep;
import io.junction.lab.Dataset;
import io.junction.lab.Lake;
import io.junction.lab.PlainSpark;
import io.junction.lab.SystemTest;
import java.util.List;
import java.util.UUID;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Test;

/** The census, and the adopt and forget that repair what it finds. */
@SystemTest
class CensusIT {
  Lake lake;

  @Test
  void anOrphanIsListedAndAdoptedWhereItStands() {
    lake.ok("CREATE TABLE t AS SELECT 1 AS id");
    UpkeepApi upkeep = lake.admin().upkeep();
    TableIdentifier orphan =
        TableIdentifier.of(
            "legacy" + UUID.randomUUID().toString().substring(0, 8), "nested", "orders");
    lake.lab().upstream().createNamespace(orphan.namespace());
    String location =
        lake.lab().upstream().createTable(orphan, lake.inspector().table("t").schema()).location();
    List<Upkeep.Adoption> adoption = List.of(new Upkeep.Adoption(orphan.toString(), "orders"));

    assertThat(upkeep.adopt(lake.name(), adoption, false).tables())
        .extracting(Upkeep.Repair::effect)
        .containsExactly(Upkeep.Effect.CHANGED);
    assertThat(upkeep.census().orphans()).contains(new Upkeep.Orphan(orphan.toString()));
    assertThat(
            upkeep
                .adopt(
                    lake.name(),
                    List.of(
                        new Upkeep.Adoption(orphan.toString(), "t"),
                        new Upkeep.Adoption("no.such", "u")),
                    true)
                .tables())
        .extracting(Upkeep.Repair::effect)
        .containsOnly(Upkeep.Effect.REFUSED);
    upkeep.adopt(lake.name(), adoption, true);
    assertThat(upkeep.adopt(lake.name(), adoption, true).tables())
        .extracting(Upkeep.Repair::effect)
        .containsExactly(Upkeep.Effect.UNCHANGED);

    lake.ok("INSERT INTO orders VALUES (5)");
    assertThat(lake.lab().spark().rows("SELECT * FROM " + PlainSpark.name(orphan)))
        .containsExactly("5");
    assertThat(lake.inspector().table("orders").location()).isEqualTo(location);
    Upkeep.CensusReport after = upkeep.census();
    assertThat(after.orphans()).doesNotContain(new Upkeep.Orphan(orphan.toString()));
    assertThat(after.matched()).isGreaterThanOrEqualTo(2);
    lake.assertInvariants();
  }

  @Test
  void aPhantomIsListedAndForgotten() {
    lake.ok("CREATE TABLE phantom (id INT)", "CREATE TABLE sound (id INT)");
    UpkeepApi upkeep = lake.admin().upkeep();
    lake.lab().upstream().dropTable(lake.inspector().dataset("phantom").upstream(), false);
    assertThat(lake.sql("INSERT INTO phantom VALUES (1)").error().message()).contains("census");

    upkeep.forget(lake.name(), List.of("phantom"), false);
    assertThat(upkeep.census().phantoms())
        .filteredOn(phantom -> phantom.workspace().equals(lake.name()))
        .extracting(Upkeep.Phantom::name)
        .containsExactly("main.default.phantom");
    assertThat(upkeep.forget(lake.name(), List.of("phantom", "sound", "phantom"), true).tables())
        .extracting(Upkeep.Repair::effect)
        .containsExactly(Upkeep.Effect.CHANGED, Upkeep.Effect.REFUSED, Upkeep.Effect.UNCHANGED);

    assertThat(lake.inspector().datasets()).extracting(Dataset::name).containsExactly("sound");
    assertThat(lake.outside().get("/v1/census").status()).isEqualTo(403);
  }
}
