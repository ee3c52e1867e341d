package io.junction.catalog.face;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.junction.contract.Json;
import io.junction.workflows.write.Action;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;

/**
 * Makes Spark test each row against its filter. When a filter selects whole partitions under every
 * spec of a table, Iceberg applies it alone, and takes the NULL partition to match {@code s <>
 * 'a'}. No setting turns that off, so our own statements are shown one more spec, without fields.
 * No file belongs to it, no commit carries it, and partitions are pruned as before.
 */
final class RowByRowFilters {
  /** Far above the id of any spec that the table could gain while the statement runs. */
  private static final int SPEC_ID = 1_000_000_000;

  private RowByRowFilters() {}

  static TableMetadata forced(Caller caller, TableMetadata table) {
    Caller.Attempting attempt = caller.attempt();
    boolean readsRows =
        caller.admitted() != null
            && (attempt == null || attempt.op().action() != Action.ALTER_TABLE);
    if (!readsRows || table.specs().stream().anyMatch(spec -> spec.fields().isEmpty())) {
      return table;
    }
    ObjectNode json = Json.read(TableMetadataParser.toJson(table), ObjectNode.class);
    json.withArrayProperty("partition-specs")
        .addObject()
        .put("spec-id", SPEC_ID)
        .putArray("fields");
    return TableMetadataParser.fromJson(table.metadataFileLocation(), json);
  }
}
