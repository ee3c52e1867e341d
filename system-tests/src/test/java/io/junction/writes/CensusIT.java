package io.junction.writes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.client.UpkeepApi;
import io.junction.contract.Upkeep;
import io.junction.lab.Alone;
import io.junction.lab.DatasetRow;
import io.junction.lab.Lake;
import io.junction.lab.Outside;
import io.junction.lab.PlainSpark;
import io.junction.lab.SystemTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The census, and the adopt and forget that repair what it finds. */
@SystemTest
@Alone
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
  void oneCommandAdopts150TablesWhereTheyStand(@TempDir Path directory) throws IOException {
    RESTCatalog upstream = lake.lab().upstream();
    Schema columns = new Schema(Types.NestedField.optional(1, "id", Types.IntegerType.get()));
    String sales = "sales_" + lake.name();
    String hr = "hr_" + lake.name();
    List.of(Namespace.of(sales), Namespace.of(hr), Namespace.of(sales, "old"))
        .forEach(upstream::createNamespace);
    List<TableIdentifier> tables =
        IntStream.range(0, 150)
            .mapToObj(i -> TableIdentifier.of(i < 100 ? sales : hr, "t" + i))
            .toList();
    Map<TableIdentifier, String> before =
        tables.parallelStream()
            .collect(
                Collectors.toMap(
                    name -> name, name -> metadataFile(upstream.createTable(name, columns))));
    lake.lab().spark().sql("INSERT INTO " + PlainSpark.name(tables.get(0)) + " VALUES (1)");
    before.remove(tables.get(0));
    Path file =
        Files.write(
            directory.resolve("tables.csv"),
            Stream.concat(
                    Stream.of("upstream,name"),
                    tables.stream().skip(100).map(t -> t + ",people." + t.name()))
                .toList());
    Outside admin = new Outside(lake.worker().api(), lake.stack().adminToken());

    Outside.Exit preview = admin.cli("adopt", "--workspace", lake.name(), "--namespace", sales);
    assertThat(preview.out())
        .as(preview.err())
        .contains("100 changed", "main." + sales + ".t99", "in a new schema", sales + ".old");
    assertThat(lake.inspector().datasets()).isEmpty();
    assertThat(lake.catalog(lake.token()).listNamespaces()).hasSize(1);
    Outside.Exit applied =
        admin.cli(
            "adopt",
            "--workspace",
            lake.name(),
            "--namespace",
            sales + "=sales",
            "--file",
            file.toString(),
            "--apply");

    assertThat(applied.out()).as(applied.err()).contains("150 changed, 1 unchanged, 0 refused");
    assertThat(applied.status()).isZero();
    assertThat(lake.inspector().datasets())
        .extracting(d -> d.fullName() + "=" + d.upstream())
        .containsExactlyInAnyOrderElementsOf(
            tables.stream()
                .map(
                    t ->
                        (t.namespace().level(0).equals(hr) ? "main.people." : "main.sales.")
                            + t.name()
                            + "="
                            + t)
                .toList());
    before.forEach(
        (name, metadata) -> assertThat(metadataFile(upstream.loadTable(name))).isEqualTo(metadata));
    assertThat(lake.inspector().files()).isEmpty();
    lake.ok("INSERT INTO people.t149 SELECT id + 1 FROM sales.t0");
    assertThat(lake.lab().spark().rows("SELECT * FROM " + PlainSpark.name(tables.get(149))))
        .containsExactly("2");

    upstream
        .buildTable(TableIdentifier.of(sales, "v1"), columns)
        .withProperty("format-version", "1")
        .create();
    upstream.createTable(TableIdentifier.of(sales, "T1"), columns);
    upstream.createTable(TableIdentifier.of(sales, "a.b"), columns);
    upstream.createTable(TableIdentifier.of(sales, "late"), columns);
    assertThat(adoptNamespace(sales, "sales"))
        .filteredOn(table -> table.effect() != Upkeep.Effect.UNCHANGED)
        .extracting(table -> table.name() + " " + table.effect().code())
        .containsExactly(
            "sales.T1 refused",
            "sales.`a.b` refused",
            "main.sales.late changed",
            "sales.v1 refused");
    assertThatThrownBy(() -> adoptNamespace("no_such", "s"))
        .hasMessageContaining("no namespace no_such");
  }

  private List<Upkeep.Repair> adoptNamespace(String upstream, String schema) {
    return lake.admin()
        .upkeep()
        .adopt(
            new Upkeep.AdoptRequest(
                lake.name(), null, List.of(new Upkeep.Adoption(upstream, schema)), true))
        .tables();
  }

  private static String metadataFile(Table table) {
    return ((HasTableOperations) table).operations().current().metadataFileLocation();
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

    assertThat(lake.inspector().datasets()).extracting(DatasetRow::name).containsExactly("sound");
    assertThat(lake.outside().get("/v1/census").status()).isEqualTo(403);
  }
}
