package io.junction.port;

import static java.util.Collections.nCopies;
import static org.assertj.core.api.Assertions.assertThat;

import io.junction.contract.Tenancy;
import io.junction.lab.Lake;
import io.junction.lab.Needs;
import io.junction.lab.SideBySide;
import io.junction.lab.SystemTest;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * Each of dbt-spark's materializations, as the statements that it sends for a first run and a
 * second.
 */
@Needs(PyHive.PYTHON)
@SystemTest
@SideBySide
class DbtIT {
  private static final String SNAPSHOT_ID =
      "md5(coalesce(cast(id as string ), '') || '|' || coalesce(cast(seen as string ), ''))";

  Lake lake;
  private DbtConnection dbt;

  @BeforeEach
  void connect() throws Exception {
    // The privileges that docs/tools.md gives it.
    String token = lake.token("dbt", "editor");
    lake.client().access().grant(new Tenancy.Grant("dbt", "TABLE_DROP", null, "main"));
    dbt = new DbtConnection(lake, token);
    dbt.run("create schema if not exists shop");
  }

  @AfterEach
  void disconnect() {
    dbt.close();
  }

  @Test
  void tablesAndViewsAreListedReplacedDocumentedAndDropped() throws IOException {
    assertThat(dbt.fetch("show databases")).extracting(row -> row.get(0)).contains("shop");
    assertThat(dbt.relations("not_yet")).isEmpty();
    assertThat(dbt.send("describe extended shop.orders").error())
        .contains("[TABLE_OR_VIEW_NOT_FOUND]");
    String table =
        "create or replace table shop.orders using iceberg tblproperties ('team' = 'etl')"
            + " partitioned by (bucket(2, id)) comment 'All orders' as\n-- a model\n";
    dbt.run(
        "drop table if exists shop.orders",
        table + "select 1 as id",
        "create or replace view shop.latest as select max(id) as id from shop.orders");
    assertThat(dbt.relations("shop")).containsExactlyInAnyOrder("orders:iceberg", "latest:view");

    dbt.run(
        // dbt turns ANSI mode off, so this cast gives NULL.
        table + "select 2 as id, cast('two' as int) as amount",
        "alter table shop.orders change column id comment 'The order\\'s key'",
        "create or replace view shop.latest (`id` comment 'The last', `n`) comment 'A view' as"
            + " select max(id) as id, count(*) as n from shop.orders");

    assertThat(lake.rows("shop.orders")).containsExactly("2|NULL");
    assertThat(lake.inspector().table("shop.orders").schema().findField("id").doc())
        .isEqualTo("The order's key");
    assertThat(dbt.fetch("select * from shop.latest")).containsExactly(List.of("2", "1"));
    assertThat(dbt.columns("shop.orders")).isEqualTo("id int, amount int");
    assertThat(dbt.columns("shop.latest")).isEqualTo("id int, n bigint");

    dbt.run("drop schema if exists shop cascade");
    assertThat(dbt.relations("shop")).isEmpty();
    lake.assertInvariants();
  }

  @Test
  void anIncrementalModelAppendsAndMerges() throws IOException {
    String stage = "create or replace temporary view orders__dbt_tmp as ";
    dbt.run(
        "create or replace table shop.orders using iceberg as select 1 as id, 'new' as state",
        stage + "select max(id) + 1 as id, 'new' as state from shop.orders");
    assertThat(dbt.columns("orders__dbt_tmp")).isEqualTo("id int, state string");
    dbt.run("insert into table shop.orders select `id`, `state` from orders__dbt_tmp");
    assertThat(lake.rows("shop.orders")).containsExactlyInAnyOrder("1|new", "2|new");

    dbt.run(
        stage
            + "with m as (select id + 1 as id from shop.orders) select id, 'paid' as state, 5 as fee from m",
        "alter table shop.orders add columns `fee` int",
        """
        merge into shop.orders as DBT_INTERNAL_DEST
          using orders__dbt_tmp as DBT_INTERNAL_SOURCE
          on DBT_INTERNAL_SOURCE.id = DBT_INTERNAL_DEST.id
          when matched then update set *
          when not matched then insert *
        """);

    assertThat(lake.rows("shop.orders"))
        .containsExactlyInAnyOrder("1|new|NULL", "2|paid|5", "3|paid|5");
    assertThat(dbt.relations("shop")).containsExactly("orders:iceberg");
    lake.assertInvariants();
  }

  @Test
  void anOverwriteReplacesOnlyThePartitionsThatItWrites() throws IOException {
    dbt.run(
        "set spark.sql.sources.partitionOverwriteMode = DYNAMIC",
        "create or replace table shop.totals using iceberg partitioned by (day) as"
            + " select id as day, 'old' as total from range(1, 4, 1, 1)");
    // A microbatch sends the same text for each of its batches.
    for (int day : List.of(3, 4)) {
      dbt.run(
          "create or replace temporary view totals__dbt_tmp as select "
              + day
              + " as day, 'new' as total",
          "insert overwrite shop.totals select `day`, `total` from totals__dbt_tmp");
    }

    assertThat(lake.rows("shop.totals"))
        .containsExactlyInAnyOrder("1|old", "2|old", "3|new", "4|new");
    lake.assertInvariants();
  }

  @Test
  void aSnapshotClosesChangedRowsThroughAViewWithNoSchema() throws IOException {
    dbt.run(
        """
        create or replace table shop.history using iceberg as
        select *, %s as dbt_scd_id, seen as dbt_valid_from, coalesce(nullif(seen, seen), null) as dbt_valid_to
        from (select * from values (1, 'Oslo', date'2026-01-01'), (2, 'Rome', date'2026-01-01') t(id, city, seen)) sbq
        """
            .formatted(SNAPSHOT_ID),
        """
        create or replace view history__dbt_tmp as
        with source as (
          select * from values
            (1, 'Oslo', date'2026-01-01'), (2, 'Lima', date'2026-02-01'), (3, 'Bern', date'2026-02-01') t(id, city, seen)
        ),
        kept as (select * from shop.history where dbt_valid_to is null)
        select 'insert' as dbt_change_type, fresh.*
        from (select *, seen as dbt_valid_from, nullif(seen, seen) as dbt_valid_to, %s as dbt_scd_id from source) fresh
        left outer join kept on kept.id = fresh.id
        where kept.id is null or kept.dbt_valid_from < fresh.seen
        union all
        select 'update', source.*, source.seen, source.seen, kept.dbt_scd_id
        from source join kept on kept.id = source.id
        where kept.dbt_valid_from < source.seen
        """
            .formatted(SNAPSHOT_ID));
    assertThat(dbt.columns("history__dbt_tmp"))
        .startsWith("dbt_change_type string, id int, city string");
    dbt.run(
        """
        merge into shop.history as DBT_INTERNAL_DEST
        using history__dbt_tmp as DBT_INTERNAL_SOURCE
        on DBT_INTERNAL_SOURCE.dbt_scd_id = DBT_INTERNAL_DEST.dbt_scd_id
        when matched and DBT_INTERNAL_DEST.dbt_valid_to is null
          and DBT_INTERNAL_SOURCE.dbt_change_type in ('update', 'delete')
          then update set dbt_valid_to = DBT_INTERNAL_SOURCE.dbt_valid_to
        when not matched and DBT_INTERNAL_SOURCE.dbt_change_type = 'insert' then insert *
        """,
        "drop view if exists history__dbt_tmp");

    assertThat(lake.rows("shop.history", "id, city, string(dbt_valid_to)"))
        .containsExactlyInAnyOrder(
            "1|Oslo|NULL", "2|Rome|2026-02-01", "2|Lima|NULL", "3|Bern|NULL");
    assertThat(dbt.relations("default")).isEmpty();
    lake.assertInvariants();
  }

  @Test
  void aSeedTakesAWholeBatchInOneStatement() throws IOException {
    int batch = 10_000;
    String row = "(cast(%s as bigint),cast(%s as string),cast(%s as date),cast(%s as double))";
    // dbt sends every number as a float.
    Object[] bindings =
        IntStream.range(0, batch)
            .boxed()
            .flatMap(id -> Stream.<Object>of((double) id, "O'Hara " + id, "2026-01-31", 0.5))
            .toArray();

    dbt.run(
        "create table shop.people (`id` bigint,`name` string,`day` date,`share` double) using iceberg");
    dbt.fetch("insert into shop.people values " + String.join(",", nCopies(batch, row)), bindings);

    assertThat(
            lake.rows("shop.people", "count(*), sum(id), max(name), string(min(day)), sum(share)"))
        .containsExactly("10000|49995000|O'Hara 9999|2026-01-31|5000.0");
    lake.assertInvariants();
  }
}
