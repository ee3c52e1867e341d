package io.junction.spark.table;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.shaded.com.fasterxml.jackson.databind.JsonNode;
import org.apache.iceberg.shaded.com.fasterxml.jackson.databind.node.ObjectNode;
import org.apache.iceberg.spark.Spark3Util;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.JsonUtil;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.types.DataType;

/** The changes of one ALTER TABLE, checked, and with those to string lengths that they imply. */
public final class Alterations {
  private final Table table;
  private final List<TableChange> columnChanges = new ArrayList<>();
  private final List<TableChange> otherChanges = new ArrayList<>();
  private final Schema next;

  public Alterations(Table table, List<TableChange> changes) {
    this.table = table;
    for (TableChange change : changes) {
      (change instanceof TableChange.ColumnChange ? columnChanges : otherChanges).add(change);
      if (change instanceof TableChange.SetProperty set) {
        DefinitionChecks.checkProperty(set.property(), set.value());
      }
    }
    next = Spark3Util.applySchemaChanges(table.updateSchema(), columnChanges).apply();
    Map<String, String> lengths = new HashMap<>();
    for (TableChange change : columnChanges) {
      if (change instanceof TableChange.AddColumn add) {
        lengths.putAll(lengths(add.fieldNames(), add.dataType()));
      } else if (change instanceof TableChange.UpdateColumnType update) {
        String key = StringLengths.key(field(update.fieldNames()).fieldId());
        Map<String, String> declared = lengths(update.fieldNames(), update.newDataType());
        lengths.putAll(declared);
        if (declared.isEmpty() && table.properties().containsKey(key)) {
          otherChanges.add(TableChange.removeProperty(key));
        }
      }
    }
    lengths.forEach((key, length) -> otherChanges.add(TableChange.setProperty(key, length)));
  }

  public TableChange[] changes() {
    List<TableChange> all = new ArrayList<>(otherChanges);
    all.addAll(columnChanges);
    return all.toArray(TableChange[]::new);
  }

  /**
   * A partition field keeps its name when its column is renamed, and Iceberg reserves that name.
   */
  public boolean clashWithPartitionFieldName() {
    return table.specs().values().stream()
        .flatMap(spec -> spec.fields().stream())
        .anyMatch(field -> clashes(field.name(), field.sourceId()));
  }

  /**
   * Iceberg cannot express a change to a spec that exists, so the commit holds only the new schema.
   * The face renames the fields in its turn.
   */
  public void commitRenamingPartitionFields() {
    TableOperations real = ((HasTableOperations) table).operations();
    TableMetadata base = real.current();
    JsonNode json = JsonUtil.parse(TableMetadataParser.toJson(base), node -> node);
    for (JsonNode spec : json.get("partition-specs")) {
      for (JsonNode field : spec.get("fields")) {
        String name = field.get("name").asText();
        if (clashes(name, field.get("source-id").asInt())) {
          ((ObjectNode) field).put("name", name + "_" + field.get("field-id"));
        }
      }
    }
    TableOperations renamed =
        new StaticTableOperations(
            TableMetadataParser.fromJson(base.metadataFileLocation(), json),
            table.io(),
            table.locationProvider()) {
          @Override
          public void commit(TableMetadata unused, TableMetadata updated) {
            real.commit(base, updated);
          }
        };
    Transaction transaction = new BaseTable(renamed, table.name()).newTransaction();
    Spark3Util.applyPropertyChanges(transaction.updateProperties(), otherChanges).commit();
    Spark3Util.applySchemaChanges(transaction.updateSchema(), columnChanges).commit();
    transaction.commitTransaction();
  }

  private boolean clashes(String partitionField, int sourceId) {
    Types.NestedField column = next.findField(partitionField);
    return column != null && column.fieldId() != sourceId && next.findField(sourceId) != null;
  }

  private Map<String, String> lengths(String[] path, DataType declared) {
    DefinitionChecks.checkType(String.join(".", path), declared);
    Types.NestedField field = field(path);
    return StringLengths.declared(field.fieldId(), declared, field.type());
  }

  private Types.NestedField field(String[] path) {
    return next.findField(String.join(".", path));
  }
}
