package io.junction.commit.changes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.commit.QuickDisk;
import java.nio.file.Path;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileDiffTest {
  @Test
  void theFilesThatDifferAreBoundedAndTheOthersDoNotCount(@TempDir Path directory) {
    Schema columns = new Schema(Types.NestedField.optional(1, "id", Types.IntegerType.get()));
    Table table = QuickDisk.tables().create(columns, directory.toString());
    long many = append(table, "a", 10_000);
    long few = append(table, "b", 2);
    RowReader small = new RowReader(table, new ReadBudget(false, 1 << 20));

    assertThat(FileDiff.of(small, many, few).newFiles()).hasSize(2);
    assertThatThrownBy(() -> FileDiff.of(small, null, many)).hasMessageContaining("too many files");
    assertThatThrownBy(() -> FileDiff.of(new RowReader(table, ReadBudget.brief()), null, many))
        .isInstanceOf(ReadBudget.Spent.class);
  }

  private static long append(Table table, String prefix, int files) {
    AppendFiles append = table.newFastAppend();
    for (int i = 0; i < files; i++) {
      append.appendFile(
          DataFiles.builder(table.spec())
              .withPath(prefix + i + ".parquet")
              .withFileSizeInBytes(1)
              .withRecordCount(1)
              .build());
    }
    append.commit();
    return table.currentSnapshot().snapshotId();
  }
}
