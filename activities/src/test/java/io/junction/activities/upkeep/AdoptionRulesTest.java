package io.junction.activities.upkeep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.javalin.Javalin;
import io.javalin.http.Context;
import io.junction.catalog.http.HttpServers;
import io.junction.catalog.upstream.RestAccess;
import io.junction.catalog.upstream.RestUpstream;
import io.junction.catalog.upstream.Storage;
import io.junction.catalog.upstream.UpstreamGateway;
import io.junction.contract.JunctionException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The tables are those of a small REST catalog on loopback. No storage is asked. */
class AdoptionRulesTest {
  private final Map<String, String> tables = new ConcurrentHashMap<>();
  private volatile String overrides = "{}";
  private Javalin server;
  private UpstreamGateway upstream;

  @BeforeEach
  void serve() {
    server =
        HttpServers.start(
            "fake",
            "127.0.0.1",
            0,
            Duration.ofSeconds(30),
            routes -> routes.get("/v1/*", http -> http.result(answer(http))));
    RestAccess access = new RestAccess("http://127.0.0.1:" + server.port(), null, null, null, null);
    upstream = new UpstreamGateway(() -> new RestUpstream(access));
  }

  @AfterEach
  void stop() {
    upstream.close();
    server.stop();
  }

  @ParameterizedTest
  @ValueSource(strings = {"gs://b/t", "abfss://c@account/t", "wasbs://c@account/t", "relative/t"})
  void otherStorageIsRefused(String place) {
    table("located", place, Map.of());
    table("written", "/lake/t", Map.of("write.data.path", place));

    refusalOf("located").hasMessageContainingAll(place, "Google's or Azure's");
    refusalOf("written").hasMessageContaining(place);
  }

  @Test
  void aCatalogThatSaysItIsNessieIsRefused() {
    overrides = "{\"nessie.is-nessie-catalog\": \"true\"}";
    table("t", "/lake/t", Map.of());

    refusalOf("t").hasMessageContaining("Nessie shows only");
  }

  @Test
  void aTableThatNessieHasMarkedIsRefused() {
    table("t", "/lake/t", Map.of("nessie.commit.id", "2e1c"));

    refusalOf("t").hasMessageContaining("Nessie shows only");
  }

  @ParameterizedTest
  @CsvSource({
    "write.data.path, file:///lake/shared/, with db.other",
    "write.data.path, /lake/shared/inner, with db.other",
    "write.data.path, /lake, with db.other",
    "write.metadata.path, /lake/other/metadata, with db.other",
    "write.object-storage.path, /lake/shared, with db.other",
    "write.data.path, /junction, with Junction's warehouse"
  })
  void aSharedWritePathIsRefused(String property, String path, String sharer) {
    table("other", "/lake/other", Map.of("write.data.path", "/lake/shared"));
    table("t", "/lake/t", Map.of(property, path));

    refusalOf("t").hasMessageContainingAll(path, sharer);
  }

  @Test
  void aWritePathOfItsOwnIsFineOnceEveryOtherTableLoads() {
    table("other", "/lake/other", Map.of("write.data.path", "/lake/shared"));
    table("t", "/lake/t", Map.of("write.data.path", "/lake/shared-not"));
    tables.put("broken", "{");

    refusalOf("t").hasMessageContaining("fails to load db.broken");
    tables.remove("broken");
    assertThat(usable("t").location()).isEqualTo("/lake/t");
  }

  private TableMetadata usable(String name) {
    return new AdoptionRules(upstream, new Storage("/junction/warehouse"), () -> {})
        .usable(TableIdentifier.of("db", name));
  }

  private AbstractThrowableAssert<?, ?> refusalOf(String name) {
    return assertThatThrownBy(() -> usable(name))
        .isInstanceOfSatisfying(JunctionException.class, e -> assertThat(e.refusal()).isTrue());
  }

  private void table(String name, String location, Map<String, String> properties) {
    Schema columns = new Schema(Types.NestedField.optional(1, "id", Types.IntegerType.get()));
    tables.put(
        name,
        TableMetadataParser.toJson(
            TableMetadata.newTableMetadata(
                columns, PartitionSpec.unpartitioned(), location, properties)));
  }

  private String answer(Context http) {
    String last = http.path().substring(http.path().lastIndexOf('/') + 1);
    return switch (last) {
      case "config" -> "{\"defaults\": {}, \"overrides\": " + overrides + "}";
      case "namespaces" -> "{\"namespaces\": [[\"db\"]]}";
      case "tables" ->
          tables.keySet().stream()
              .map(name -> "{\"namespace\": [\"db\"], \"name\": \"" + name + "\"}")
              .collect(Collectors.joining(",", "{\"identifiers\": [", "]}"));
      default -> "{\"metadata\": " + tables.get(last) + "}";
    };
  }
}
