package io.junction.service.upkeep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.commit.storage.Storage;
import io.junction.contract.JunctionException;
import java.util.Map;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** No storage is asked. */
class AdoptionRulesTest {
  @AutoClose private final FakeCatalog catalog = new FakeCatalog();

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
    catalog.overrides = "{\"nessie.is-nessie-catalog\": \"true\"}";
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
    catalog.tables.put("broken", "{");

    refusalOf("t").hasMessageContaining("fails to load db.broken");
    catalog.tables.remove("broken");
    assertThat(usable("t").location()).isEqualTo("/lake/t");
  }

  private TableMetadata usable(String name) {
    return new AdoptionRules(catalog.upstream, new Storage("/junction/warehouse", null), () -> {})
        .usable(TableIdentifier.of("db", name));
  }

  private AbstractThrowableAssert<?, ?> refusalOf(String name) {
    return assertThatThrownBy(() -> usable(name))
        .isInstanceOfSatisfying(JunctionException.class, e -> assertThat(e.refusal()).isTrue());
  }

  private void table(String name, String location, Map<String, String> properties) {
    Schema columns = new Schema(Types.NestedField.optional(1, "id", Types.IntegerType.get()));
    catalog.tables.put(
        name,
        TableMetadataParser.toJson(
            TableMetadata.newTableMetadata(
                columns, PartitionSpec.unpartitioned(), location, properties)));
  }
}
