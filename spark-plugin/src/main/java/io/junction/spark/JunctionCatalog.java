package io.junction.spark;

import static java.util.Objects.requireNonNull;

import io.junction.spark.analysis.ViewColumns;
import io.junction.spark.filter.SafeScanBuilder;
import io.junction.spark.filter.Widening;
import io.junction.spark.table.Alterations;
import io.junction.spark.table.ColumnsTable;
import io.junction.spark.table.DefinitionChecks;
import io.junction.spark.table.IcebergTable;
import io.junction.spark.table.TableCopy;
import io.junction.spark.write.UuidBucket;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.spark.Spark3Util;
import org.apache.iceberg.spark.SparkCatalog;
import org.apache.iceberg.spark.source.SparkChangelogTable;
import org.apache.iceberg.spark.source.SparkTable;
import org.apache.iceberg.spark.source.SparkView;
import org.apache.spark.sql.catalyst.analysis.NamespaceAlreadyExistsException;
import org.apache.spark.sql.catalyst.analysis.NoSuchFunctionException;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.analysis.NoSuchViewException;
import org.apache.spark.sql.catalyst.analysis.TableAlreadyExistsException;
import org.apache.spark.sql.catalyst.analysis.ViewAlreadyExistsException;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.StagedTable;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.connector.catalog.TableInfo;
import org.apache.spark.sql.connector.catalog.View;
import org.apache.spark.sql.connector.catalog.ViewInfo;
import org.apache.spark.sql.connector.catalog.functions.UnboundFunction;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * Iceberg's catalog for Spark, handing out {@link JunctionTable}s. It refuses a definition that
 * Iceberg would accept and then ignore.
 */
public final class JunctionCatalog extends SparkCatalog {
  /** A session's setting that moves it to a schema which, unlike with USE, need not exist. */
  public static final String CURRENT_SCHEMA = "spark.junction.current-schema";

  @Override
  public String[] defaultNamespace() {
    String schema = SQLConf.get().getConfString(CURRENT_SCHEMA, null);
    return schema == null ? super.defaultNamespace() : new String[] {schema};
  }

  @Override
  public Table loadTable(Identifier name) throws NoSuchTableException {
    if (ColumnsTable.isNamed(name)) {
      return new ColumnsTable(view -> rowsOf(Identifier.of(name.namespace(), view)));
    }
    return wrapped(name, super.loadTable(past().selectedBy(name)));
  }

  @Override
  public Table loadTable(Identifier name, String version) throws NoSuchTableException {
    return wrapped(name, super.loadTable(past().atVersion(name, version), version));
  }

  @Override
  public Table loadTable(Identifier name, long timestampMicros) throws NoSuchTableException {
    Identifier then = past().atTime(name, TimeUnit.MICROSECONDS.toMillis(timestampMicros));
    return wrapped(name, super.loadTable(then, timestampMicros));
  }

  @Override
  public Table createTable(Identifier name, TableInfo info) throws TableAlreadyExistsException {
    Optional<TableCopy> copy = TableCopy.of(info);
    if (copy.isEmpty()) {
      return wrapped(name, super.createTable(name, DefinitionChecks.table(info)));
    }
    try {
      TableIdentifier created = Spark3Util.identifierToTableIdentifier(name);
      return wrapped(name, new SparkTable(copy.get().create(icebergCatalog(), created)));
    } catch (AlreadyExistsException e) {
      throw new TableAlreadyExistsException(name);
    }
  }

  @Override
  public StagedTable stageCreate(Identifier name, TableInfo info)
      throws TableAlreadyExistsException {
    return new Staged(super.stageCreate(name, DefinitionChecks.table(info)));
  }

  @Override
  public StagedTable stageReplace(Identifier name, TableInfo info) throws NoSuchTableException {
    return ReplacedTable.of((JunctionTable) loadTable(name), info);
  }

  @Override
  public StagedTable stageCreateOrReplace(Identifier name, TableInfo info) {
    try {
      return stageReplace(name, info);
    } catch (NoSuchTableException free) {
      return new Staged(super.stageCreateOrReplace(name, DefinitionChecks.table(info)));
    }
  }

  @Override
  public Table alterTable(Identifier name, TableChange... changes) throws NoSuchTableException {
    Alterations alterations =
        new Alterations(((SparkTable) super.loadTable(name)).table(), List.of(changes));
    if (!alterations.clashWithPartitionFieldName()) {
      return wrapped(name, super.alterTable(name, alterations.changes()));
    }
    alterations.commitRenamingPartitionFields();
    return loadTable(name);
  }

  @Override
  public UnboundFunction loadFunction(Identifier name) throws NoSuchFunctionException {
    return UuidBucket.isNamed(name) ? new UuidBucket() : super.loadFunction(name);
  }

  @Override
  public View loadView(Identifier name) throws NoSuchViewException {
    if (ColumnsTable.isNamed(name)) {
      throw new NoSuchViewException(name);
    }
    return ViewColumns.byName(name(), (SparkView) super.loadView(name));
  }

  @Override
  public View createView(ViewInfo info)
      throws ViewAlreadyExistsException, NoSuchNamespaceException {
    DefinitionChecks.checkView(info.schema());
    return super.createView(info);
  }

  @Override
  public View replaceView(
      Identifier name,
      String sql,
      String currentCatalog,
      String[] currentNamespace,
      StructType schema,
      String[] queryColumnNames,
      String[] columnAliases,
      String[] columnComments,
      Map<String, String> properties)
      throws NoSuchNamespaceException, NoSuchViewException {
    DefinitionChecks.checkView(schema);
    return super.replaceView(
        name,
        sql,
        currentCatalog,
        currentNamespace,
        schema,
        queryColumnNames,
        columnAliases,
        columnComments,
        properties);
  }

  @Override
  public void createNamespace(String[] namespace, Map<String, String> properties)
      throws NamespaceAlreadyExistsException {
    super.createNamespace(namespace, DefinitionChecks.properties(properties));
  }

  private String rowsOf(Identifier view) {
    try {
      return requireNonNull(super.loadView(view).properties().get(ColumnsTable.ROWS));
    } catch (NoSuchViewException e) {
      throw new IllegalStateException("The catalog has no information_schema.", e);
    }
  }

  private TrimmedPast past() {
    return new TrimmedPast(icebergCatalog());
  }

  private Table wrapped(Identifier name, Table loaded) {
    if (loaded instanceof SparkTable table) {
      return JunctionTable.of(table);
    }
    // The name is t.changes.
    var table = icebergCatalog().loadTable(TableIdentifier.of(name.namespace()));
    return new SparkChangelogTable(table) {
      @Override
      public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
        return new SafeScanBuilder(
            super.newScanBuilder(options), new Widening(table, table.schema()));
      }
    };
  }

  /** The table of a CREATE TABLE AS SELECT, while its rows are written. */
  private static final class Staged extends JunctionTable implements StagedTable {
    private final StagedTable staged;

    Staged(StagedTable staged) {
      this(staged, new IcebergTable(((SparkTable) staged).table()));
    }

    private Staged(StagedTable staged, IcebergTable table) {
      super(new SparkTable(table), table.schema(), null);
      this.staged = staged;
    }

    @Override
    public void commitStagedChanges() {
      staged.commitStagedChanges();
    }

    @Override
    public void abortStagedChanges() {
      staged.abortStagedChanges();
    }
  }
}
