package io.junction.commit.upstream;

import io.junction.commit.storage.Storage;
import io.junction.commit.storage.SyncingFileIO;
import io.junction.ledger.db.PostgresAddress;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.jdbc.JdbcClientPool;
import org.apache.iceberg.jdbc.UncheckedSQLException;
import org.apache.iceberg.rest.CatalogHandlers;
import org.apache.iceberg.rest.RESTCatalogProperties.SnapshotMode;
import org.apache.iceberg.rest.requests.CreateTableRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequest;

/** Iceberg's JdbcCatalog, in the ledger's database and on connections of its own. */
public final class JdbcUpstream implements Upstream {
  private final JdbcCatalog catalog;

  public JdbcUpstream(PostgresAddress address, Storage storage) {
    Map<String, String> properties = new HashMap<>();
    properties.put(CatalogProperties.URI, address.jdbcUrl());
    properties.put(CatalogProperties.WAREHOUSE_LOCATION, storage.warehouse());
    properties.put(CatalogProperties.CLIENT_POOL_SIZE, "8");
    properties.put("jdbc.schema-version", "V1");
    // Reconnect after PostgreSQL was restarted, too.
    properties.put("retryable_status_codes", "57P01,57P02,57P03");
    // The ledger's migrations make its tables.
    catalog =
        new JdbcCatalog(
            unused -> new SyncingFileIO(storage.io(), storage.disk()),
            given -> pool(address, given),
            false);
    catalog.initialize("junction", properties);
  }

  private static JdbcClientPool pool(PostgresAddress address, Map<String, String> properties) {
    return new JdbcClientPool(address.jdbcUrl(), properties) {
      @Override
      protected Connection newClient() {
        try {
          return address.connect();
        } catch (SQLException e) {
          throw new UncheckedSQLException(e, "Failed to connect to %s", address);
        }
      }
    };
  }

  @Override
  public Optional<TableMetadata> load(TableIdentifier table) {
    try {
      return Optional.of(
          CatalogHandlers.loadTable(catalog, table, SnapshotMode.ALL).tableMetadata());
    } catch (NoSuchTableException e) {
      return Optional.empty();
    }
  }

  @Override
  public TableMetadata stage(Namespace namespace, CreateTableRequest request) {
    return CatalogHandlers.stageTableCreate(catalog, namespace, request).tableMetadata();
  }

  @Override
  public void commit(TableIdentifier table, UpdateTableRequest request) {
    if (!commitFreeingPartitionNames(table, request)) {
      CatalogHandlers.updateTable(catalog, table, request);
    }
  }

  /** False if the commit takes no partition field's name. */
  private boolean commitFreeingPartitionNames(TableIdentifier table, UpdateTableRequest request) {
    if (request.updates().stream().noneMatch(MetadataUpdate.AddSchema.class::isInstance)
        || !catalog.tableExists(table)) {
      return false;
    }
    TableOperations operations = ((BaseTable) catalog.loadTable(table)).operations();
    TableMetadata base = operations.current();
    Optional<TableMetadata> freed = PartitionNames.freedFor(base, request.updates());
    if (freed.isPresent()) {
      request.requirements().forEach(requirement -> requirement.validate(base));
      TableMetadata.Builder updated = TableMetadata.buildFrom(freed.get());
      request.updates().forEach(update -> update.applyTo(updated));
      operations.commit(base, updated.build());
    }
    return freed.isPresent();
  }

  @Override
  public void drop(TableIdentifier table) {
    catalog.dropTable(table, false);
  }

  @Override
  public List<Namespace> namespaces(Namespace parent) {
    return catalog.listNamespaces(parent);
  }

  @Override
  public List<TableIdentifier> tables(Namespace namespace) {
    return catalog.listTables(namespace);
  }

  @Override
  public void ping() {
    catalog.namespaceExists(Namespace.of("junction"));
  }

  @Override
  public void close() {
    catalog.close();
  }
}
