package io.junction.service.upkeep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.commit.storage.Location;
import io.junction.commit.storage.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The table b has named a file of a, in a snapshot that is no longer its newest. */
class FileUsersTest {
  @AutoClose private final FakeCatalog catalog = new FakeCatalog();
  @TempDir Path lake;
  private Table borrower;

  @BeforeEach
  void borrow() {
    Schema columns = new Schema(Types.NestedField.optional(1, "id", Types.IntegerType.get()));
    borrower = new HadoopTables(new Configuration()).create(columns, lake + "/b");
    String file = "file://" + lake + "/a/data/rows.parquet";
    borrower
        .newAppend()
        .appendFile(
            DataFiles.builder(borrower.spec())
                .withPath(file)
                .withFileSizeInBytes(1)
                .withRecordCount(1)
                .build())
        .commit();
    borrower.newDelete().deleteFile(file).commit();
    catalog.tables.put(
        "b", TableMetadataParser.toJson(((HasTableOperations) borrower).operations().current()));
  }

  @Test
  void aTableThatNamesAFileUsesItsLocation() {
    assertThat(userOf("a")).contains(TableIdentifier.of("db", "b"));
    assertThat(userOf("a-2")).isEmpty();
    assertThat(userOf("b")).isEmpty();
  }

  @Test
  void whatCannotBeReadMayUseAnyLocation() throws IOException {
    catalog.forbidden = "b";
    assertThatThrownBy(() -> userOf("c")).hasMessageContaining("cannot read db.b");
    catalog.forbidden = "tables";
    assertThatThrownBy(() -> userOf("c")).hasMessageContaining("cannot read the namespace db");

    catalog.forbidden = "";
    Path list = Path.of(borrower.currentSnapshot().manifestListLocation());
    Files.writeString(list, "damaged");
    assertThatThrownBy(() -> userOf("c")).hasMessageContaining("cannot read db.b");
    Files.delete(list);
    assertThat(userOf("c")).isEmpty();
  }

  private Optional<TableIdentifier> userOf(String table) {
    Location location = Location.of(lake + "/" + table).orElseThrow().real();
    return new FileUsers(
            catalog.upstream,
            new Storage(lake.toString(), null).io(),
            name -> List.of(),
            Set.of(location),
            () -> {})
        .another(location, TableIdentifier.of("db", table));
  }
}
