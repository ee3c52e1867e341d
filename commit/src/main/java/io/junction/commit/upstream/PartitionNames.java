package io.junction.commit.upstream;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.junction.contract.Json;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.types.Types;

/**
 * Frees a partition field's name for a new column. A field keeps its name when its column is
 * renamed or when it is dropped, and Iceberg cannot read a table where another column has that
 * name. No update can change a spec that exists, but manifests know a field by its id, so renaming
 * is safe.
 */
public final class PartitionNames {
  private PartitionNames() {}

  /** The table to apply the updates to. Empty if that is the table as it is. */
  public static Optional<TableMetadata> freedFor(TableMetadata base, List<MetadataUpdate> updates) {
    List<PartitionField> fields =
        base.specs().stream().flatMap(spec -> spec.fields().stream()).toList();
    return updates.stream()
        .filter(MetadataUpdate.AddSchema.class::isInstance)
        .map(update -> ((MetadataUpdate.AddSchema) update).schema())
        .filter(next -> fields.stream().anyMatch(f -> clashes(next, f.name(), f.sourceId())))
        .reduce((earlier, later) -> later)
        .map(next -> renamed(base, next));
  }

  private static TableMetadata renamed(TableMetadata base, Schema next) {
    ObjectNode json = Json.read(TableMetadataParser.toJson(base), ObjectNode.class);
    for (JsonNode spec : json.get("partition-specs")) {
      for (JsonNode field : spec.get("fields")) {
        String name = field.get("name").asText();
        if (clashes(next, name, field.get("source-id").asInt())) {
          ((ObjectNode) field).put("name", name + "_" + field.get("field-id"));
        }
      }
    }
    return TableMetadataParser.fromJson(base.metadataFileLocation(), json);
  }

  private static boolean clashes(Schema schema, String name, int sourceId) {
    Types.NestedField column = schema.findField(name);
    return column != null && column.fieldId() != sourceId && schema.findField(sourceId) != null;
  }
}
