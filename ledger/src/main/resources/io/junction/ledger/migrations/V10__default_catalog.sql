-- The two tables of Iceberg's JdbcCatalog belong in this schema. Left to itself, that catalog makes them wherever
-- the user's search path leads. Tables that it has made so stay where they are, since other programs may read
-- them there, and this schema gets views that read and write them.

DO $$
DECLARE
  tables regclass := to_regclass('iceberg_tables');
  namespaces regclass := to_regclass('iceberg_namespace_properties');
  ours boolean := false;
BEGIN
  IF to_regclass('junction.iceberg_tables') IS NOT NULL THEN
    RETURN;
  END IF;

  -- Another program's catalog may be there instead: one that we cannot write, or that holds only its own rows.
  IF has_table_privilege(tables, 'UPDATE') AND has_table_privilege(namespaces, 'UPDATE')
      AND EXISTS (SELECT FROM pg_attribute WHERE attrelid = tables AND attname = 'iceberg_type') THEN
    EXECUTE format(
      $query$ SELECT coalesce(bool_or(catalog_name = 'junction'), true)
              FROM (SELECT catalog_name FROM %s UNION ALL SELECT catalog_name FROM %s) AS named $query$,
      tables, namespaces) INTO ours;
  END IF;

  IF ours THEN
    EXECUTE format('CREATE VIEW junction.iceberg_tables AS SELECT * FROM %s', tables);
    EXECUTE format('CREATE VIEW junction.iceberg_namespace_properties AS SELECT * FROM %s', namespaces);
  ELSE
    CREATE TABLE junction.iceberg_tables (
      catalog_name varchar(255),
      table_namespace varchar(255),
      table_name varchar(255),
      metadata_location varchar(1000),
      previous_metadata_location varchar(1000),
      iceberg_type varchar(5),
      PRIMARY KEY (catalog_name, table_namespace, table_name)
    );
    CREATE TABLE junction.iceberg_namespace_properties (
      catalog_name varchar(255),
      namespace varchar(255),
      property_key varchar(255),
      property_value varchar(1000),
      PRIMARY KEY (catalog_name, namespace, property_key)
    );
  END IF;
END
$$;
