package io.junction.spark;

import java.util.Set;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** Iceberg's {@code t.changes}, to which no filter is pushed. */
final class ChangesTable implements SupportsRead {
  private final Table iceberg;

  ChangesTable(Table iceberg) {
    this.iceberg = iceberg;
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    // Hides the builder's interfaces for pushdown.
    return () -> ((SupportsRead) iceberg).newScanBuilder(options).build();
  }

  @Override
  public String name() {
    return iceberg.name();
  }

  @Override
  public Column[] columns() {
    return iceberg.columns();
  }

  @Override
  public Set<TableCapability> capabilities() {
    return iceberg.capabilities();
  }
}
