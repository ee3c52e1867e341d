package io.junction.service.load;

import io.junction.contract.FileOptions;
import java.io.IOException;
import java.util.List;
import org.apache.iceberg.Schema;

/**
 * The table that a file makes.
 *
 * @param file with the options under which its values have the schema's types
 * @param warnings name columns and lines, and no values, since the ledger keeps them
 */
record NewTable(SourceFile file, Schema schema, List<String> warnings) {
  /** A Parquet file states its types. Any other is read to its end. */
  static NewTable infer(SourceFile file) throws IOException {
    if (file.format() != FileOptions.Format.PARQUET) {
      return Inference.of(file);
    }
    ParquetFile parquet =
        new ParquetFile(file.file(), new ColumnMapping(file.options()), file.limit());
    return new NewTable(file, NewColumns.schema(parquet.columns()), List.of());
  }
}
