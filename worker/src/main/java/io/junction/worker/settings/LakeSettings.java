package io.junction.worker.settings;

/** The settings of the tables' storage and of the upstream catalog. */
public final class LakeSettings {
  public static final Setting<String> WAREHOUSE =
      Settings.declare(
          "WAREHOUSE",
          null,
          LakeSettings::location,
          "Where new tables go: an absolute directory that Spark and the workers share");
  public static final Setting<String> UPSTREAM_URL =
      Settings.declare(
          "UPSTREAM_URL",
          "",
          s -> Settings.startingWith(s, "http"),
          "An Iceberg REST catalog; without it, Iceberg's JdbcCatalog in the ledger's database");

  private LakeSettings() {}

  /** Calling it initializes this class, which declares its settings. */
  static void declareAll() {}

  private static String location(String text) {
    return text.contains(":/") ? text : Settings.startingWith(text, "/");
  }
}
