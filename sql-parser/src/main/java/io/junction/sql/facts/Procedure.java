package io.junction.sql.facts;

import java.util.List;
import java.util.Locale;

/** The procedures of Iceberg that Junction runs, each with its parameters in Iceberg's order. */
public enum Procedure {
  REWRITE_DATA_FILES("table strategy sort_order options where branch"),
  REWRITE_MANIFESTS("table use_caching spec_id"),
  EXPIRE_SNAPSHOTS(
      "table older_than retain_last max_concurrent_deletes stream_results snapshot_ids clean_expired_metadata"),
  REMOVE_ORPHAN_FILES(
      "table older_than location dry_run max_concurrent_deletes file_list_view equal_schemes equal_authorities prefix_mismatch_mode prefix_listing stream_results"),
  ROLLBACK_TO_SNAPSHOT("table snapshot_id");

  private final String parameters;

  Procedure(String parameters) {
    this.parameters = parameters;
  }

  public List<String> parameters() {
    return List.of(parameters.split(" "));
  }

  /** Its name in SQL, such as {@code system.expire_snapshots}. */
  public String label() {
    return "system." + name().toLowerCase(Locale.ROOT);
  }
}
