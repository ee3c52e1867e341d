package io.junction.contract;

import java.util.List;

/** The answer of {@code GET /v1/schemas}: those that the caller may see, by name. */
public record SchemaList(List<Entry> schemas) {
  /**
   * One schema.
   *
   * @param name {@code catalog.schema}
   * @param isDefault whether short names are looked up in it
   */
  public record Entry(String name, String catalog, String schema, boolean isDefault) {}
}
