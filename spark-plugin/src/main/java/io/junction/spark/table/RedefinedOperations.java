package io.junction.spark.table;

import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.encryption.EncryptionManager;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/** Shows a table with changes that are not committed yet. They go with its next commit. */
public final class RedefinedOperations implements TableOperations {
  private final TableOperations real;
  private final TableMetadata base;
  private final TableMetadata redefined;
  private volatile boolean committed;

  public RedefinedOperations(TableOperations real, TableMetadata base, TableMetadata redefined) {
    this.real = real;
    this.base = base;
    this.redefined = redefined;
  }

  public boolean committed() {
    return committed;
  }

  @Override
  public TableMetadata current() {
    return committed ? real.current() : redefined;
  }

  @Override
  public TableMetadata refresh() {
    return committed ? real.refresh() : redefined;
  }

  @Override
  public void commit(TableMetadata unused, TableMetadata updated) {
    try {
      real.commit(base, updated);
      committed = true;
    } catch (CommitFailedException conflict) {
      // Iceberg would try again, but the files have the field ids of a definition made on the base.
      throw Conflicts.runAgain(conflict);
    }
  }

  @Override
  public FileIO io() {
    return real.io();
  }

  @Override
  public EncryptionManager encryption() {
    return real.encryption();
  }

  @Override
  public String metadataFileLocation(String fileName) {
    return real.metadataFileLocation(fileName);
  }

  @Override
  public LocationProvider locationProvider() {
    return real.temp(redefined).locationProvider();
  }

  @Override
  public boolean requireStrictCleanup() {
    return real.requireStrictCleanup();
  }
}
