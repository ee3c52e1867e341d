package io.junction.lab;

import java.time.Instant;
import java.util.UUID;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * A table's row in the index.
 *
 * @param state {@code live}, {@code pending}, {@code creating} or {@code dropped}
 */
public record DatasetRow(
    UUID id,
    String catalog,
    String schema,
    String name,
    String state,
    TableIdentifier upstream,
    boolean adopted,
    Instant createdAt) {

  public String fullName() {
    return catalog + "." + schema + "." + name;
  }
}
