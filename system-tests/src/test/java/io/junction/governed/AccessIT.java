package io.junction.governed;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.tuple;

import io.junction.client.HistoryFilter;
import io.junction.client.JunctionClient;
import io.junction.contract.ErrorCode;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import io.junction.contract.Tenancy;
import io.junction.contract.Tenancy.AccessEvent;
import io.junction.contract.Tenancy.Grant;
import io.junction.lab.Lab;
import io.junction.lab.Lake;
import io.junction.lab.Outside;
import io.junction.lab.SideBySide;
import io.junction.local.faults.Fault;
import io.junction.local.faults.FaultAction;
import io.junction.local.faults.Match;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Privileges, roles, tokens, and what one principal or workspace can learn of another. */
@SideBySide
class AccessIT extends Governed {
  @Test
  void grantsAreInheritedAndHoldFromTheNextStatement() {
    runs("CREATE SCHEMA s", "CREATE TABLE s.t AS SELECT 1 AS id");
    JunctionClient ana = as("Ána 李");

    refused(ErrorCode.UNRESOLVED_TABLE, ana, "SELECT * FROM s.t");
    grant("Ána 李", "TABLE_LIST", "main.s.t");
    answer(ana, "DESCRIBE s.t").containsExactly("id|int|null");
    refused(ErrorCode.NOT_READABLE, ana, "SELECT * FROM s.t");
    refused(ErrorCode.NOT_READABLE, ana, "SELECT * FROM s.t.files");
    refused(ErrorCode.NOT_AUTHORIZED, ana, "INSERT INTO s.t VALUES (2)")
        .contains("TABLE_WRITE_DATA", "main.s.t");

    grant("Ána 李", "TABLE_WRITE_DATA", "main.s");
    runs(ana, "INSERT INTO s.t VALUES (2)");
    soft.assertThat(lake.inspector().table("s.t").currentSnapshot().summary())
        .containsEntry("carbon.principal", "Ána 李");
    refused(ErrorCode.NOT_READABLE, ana, "DELETE FROM s.t WHERE id = 1");

    grant("Ána 李", "TABLE_READ_DATA", "main");
    answer(ana, "SELECT sum(id) FROM s.t").containsExactly("3");
    refused(ErrorCode.NOT_AUTHORIZED, ana, "ALTER TABLE s.t ADD COLUMN c INT")
        .contains("TABLE_ALTER");
    refused(ErrorCode.NOT_AUTHORIZED, ana, "CREATE TABLE s.u (id INT)").contains("TABLE_CREATE");
    lake.client().access().revoke(new Grant("Ána 李", "TABLE_READ_DATA", null, "main"));
    refused(ErrorCode.NOT_READABLE, ana, "SELECT * FROM s.t");

    grant("Ána 李", "CATALOG_MANAGE_CONTENT", "*");
    runs(ana, "DROP TABLE s.t");
    refused(
        ErrorCode.NOT_AUTHORIZED,
        "a grant by one who is no owner",
        () -> ana.access().grant(new Grant("bo", null, "reader", "*")));
    lake.assertInvariants();
  }

  @Test
  void rolesAreBundles() {
    JunctionClient editor = lake.user("ed", "editor");
    JunctionClient reader = lake.user("rita", "reader");
    runs(editor, "CREATE TABLE t AS SELECT 1 AS id", "UPDATE t SET id = 2");

    refused(ErrorCode.NOT_AUTHORIZED, editor, "DROP TABLE t").contains("TABLE_DROP");
    answer(reader, "SELECT * FROM t").containsExactly("2");
    refused(ErrorCode.NOT_AUTHORIZED, reader, "TRUNCATE TABLE t");
    refused(ErrorCode.NOT_AUTHORIZED, reader, "EXPLAIN TRUNCATE TABLE t");
    refused(ErrorCode.NOT_AUTHORIZED, reader, "CREATE SCHEMA s");
    refused(ErrorCode.UNRESOLVED_TABLE, lake.user("max", "member"), "SELECT * FROM t");
    refused(ErrorCode.NOT_AUTHORIZED, reader.asUser(Lake.OWNER), "DROP TABLE t")
        .contains("act_as_users");
    refused(
        ErrorCode.NOT_AUTHORIZED,
        "a token made by an editor",
        () -> editor.tokens().create(lake.name(), new Tenancy.NewToken("ed", "owner", true)));
    refused(ErrorCode.NOT_AUTHORIZED, "a catalog", () -> editor.workspaces().createCatalog("c"));

    lake.client().access().grant(new Grant("rita", null, "owner", "main.default.t"));
    reader.access().grant(new Grant("max", "TABLE_READ_DATA", null, "main.default.t"));
    answer(as("max"), "SELECT * FROM t").containsExactly("2");
    refused(
        ErrorCode.NOT_AUTHORIZED,
        "a grant above what is owned",
        () -> reader.access().grant(new Grant("max", null, "reader", "main.default")));
  }

  @Test
  void listingsShowOnlyWhatTheCallerMaySee() {
    runs(
        "CREATE SCHEMA hr",
        "CREATE TABLE hr.pay (amount INT)",
        "CREATE TABLE open (id BIGINT NOT NULL COMMENT 'it''s', tags ARRAY<STRING>)",
        "CREATE VIEW report AS SELECT amount FROM hr.pay");
    JunctionClient ana = as("ana");
    answer(ana, "SELECT * FROM information_schema.tables").isEmpty();
    grant("ana", "TABLE_READ_DATA", "main.default.open");
    grant("ana", "TABLE_LIST", "main.default.report");

    answer(ana, "SHOW SCHEMAS").containsExactly("default");
    answer(ana, "SELECT * FROM information_schema.schemata").containsExactly("main|default");
    answer(ana, "SELECT * FROM main.INFORMATION_SCHEMA.Tables")
        .containsExactly("main|default|open|BASE TABLE", "main|default|report|VIEW");
    answer(ana, "SELECT * FROM information_schema.columns")
        .containsExactly(
            "main|default|open|id|1|BIGINT|NO|it's",
            "main|default|open|tags|2|ARRAY<STRING>|YES|null");
    answer(ana, "SELECT * FROM information_schema.columns WHERE table_name = 'report'").isEmpty();
    answer(ana, "SELECT view_definition FROM information_schema.views").containsExactly("null");
    answer("SELECT view_definition FROM information_schema.views")
        .containsExactly("SELECT amount FROM hr.pay");
    refused(ErrorCode.NOT_FOUND, ana, "SHOW TABLES IN hr");
  }

  @Test
  void workspacesShareNothing(Lab lab) {
    try (Lake other = lab.newLake("other")) {
      Statement mine = lake.sql("CREATE TABLE t AS SELECT 'mine' AS v", "same-key");
      other.sql("CREATE TABLE t AS SELECT 'theirs' AS v", "same-key");
      String whileMissing = other.outside().post("/v1/statements", "{\"sql\":\"TABLE u\"}").body();
      runs("CREATE TABLE u (id INT)");

      answer("TABLE t").containsExactly("mine");
      answer(other.client(), "TABLE t").containsExactly("theirs");
      soft.assertThat(other.outside().post("/v1/statements", "{\"sql\":\"TABLE u\"}").body())
          .contains("unresolved-table")
          .isEqualTo(whileMissing);
      refused(
          ErrorCode.UNRESOLVED_TABLE,
          other.client(),
          "TABLE " + lake.inspector().upstreamNamespace() + "." + lake.upstreamName("t"));
      refused(ErrorCode.NOT_FOUND, "get", () -> other.client().get(mine.id(), Duration.ZERO));
      refused(ErrorCode.CROSS_WORKSPACE, "tokens", () -> other.client().tokens().list(lake.name()));
      soft.assertThat(other.client().history(HistoryFilter.ALL)).hasSize(1);
      soft.assertThat(other.client().access().events(null, null))
          .noneMatch(event -> event.object().endsWith(".u"));
    }
  }

  @Test
  void readOnlyTablesAndWorkspacesStillAnswerQueries() {
    runs("CREATE TABLE t AS SELECT 1 AS id");
    lake.client().tables().setReadOnly("t", true);
    for (String sql :
        List.of(
            "INSERT INTO t VALUES (2)",
            "ALTER TABLE t ADD COLUMN c INT",
            "ALTER TABLE t RENAME TO u",
            "DROP TABLE t")) {
      refused(ErrorCode.WRITE_NOT_ENABLED, sql).contains("main.default.t");
    }
    lake.client().tables().setReadOnly("t", false);

    lake.client().workspaces().change(lake.name(), new Tenancy.WorkspaceChange(null, true));
    for (String sql : List.of("DELETE FROM t", "CREATE SCHEMA s", "CREATE VIEW v AS SELECT 1")) {
      refused(ErrorCode.WRITE_NOT_ENABLED, sql).contains(lake.name());
    }
    answer("TABLE t").containsExactly("1");
    lake.client().workspaces().change(lake.name(), new Tenancy.WorkspaceChange(null, false));
    runs("INSERT INTO t VALUES (2)");
    stored("t").containsExactlyInAnyOrder("1", "2");
  }

  @Test
  void statementsAreForTheirPrincipalOwnersAndAdmins() {
    lake.writeOnSpark();
    runs("CREATE TABLE t (id INT)");
    JunctionClient ana = lake.user("ana", "editor");
    JunctionClient bo = lake.user("bo", "editor");
    Statement query = ana.run("SELECT 1");
    Fault held = lake.faceFaults().once(Match.commit("t"), FaultAction.holdRequest());
    Statement write =
        ana.submit(StatementRequest.of("INSERT INTO t VALUES (1)"), null, Duration.ZERO);
    held.awaitFired();

    for (Statement hers : List.of(query, write)) {
      refused(ErrorCode.NOT_FOUND, "get", () -> bo.get(hers.id(), Duration.ZERO));
      refused(ErrorCode.NOT_FOUND, "cancel", () -> bo.cancel(hers.id()));
      for (JunctionClient overseer : List.of(lake.client(), lake.admin())) {
        Statement seen = overseer.get(hers.id(), Duration.ZERO);
        soft.assertThat(seen.sql()).isEqualTo(hers.sql());
        soft.assertThat(seen.result()).isNull();
      }
    }
    soft.assertThat(lake.outside().get("/v1/statements/" + query.id() + "/pages/0").status())
        .isEqualTo(404);
    soft.assertThat(bo.history(HistoryFilter.ALL)).isEmpty();

    lake.client().cancel(write.id());
    soft.assertThat(ana.await(write.id()).state()).isEqualTo(State.CANCELLED);
    held.releaseAndAwait();
    stored("t").isEmpty();
  }

  @Test
  void aRevokeStopsAWriteThatHasNotCommitted() {
    lake.writeOnSpark();
    runs("CREATE TABLE t (id INT)");
    grant("ana", "TABLE_WRITE_DATA", "*");
    grant("ana", "TABLE_LIST", "*");
    Fault held = lake.faceFaults().once(Match.commit("t"), FaultAction.holdRequest());
    Statement write =
        as("ana").submit(StatementRequest.of("INSERT INTO t VALUES (1)"), null, Duration.ZERO);
    held.awaitFired();

    lake.client().access().revoke(new Grant("ana", "TABLE_WRITE_DATA", null, "*"));
    held.release();

    soft.assertThat(String.valueOf(lake.await(write).error())).contains("TABLE_WRITE_DATA");
    stored("t").isEmpty();
    soft.assertThat(lake.client().access().events("ana", null))
        .extracting(
            AccessEvent::source,
            AccessEvent::privilege,
            AccessEvent::object,
            AccessEvent::allowed,
            AccessEvent::statementId)
        .containsExactly(
            tuple("face", "TABLE_WRITE_DATA", "main.default.t", false, write.id()),
            tuple("gate", "TABLE_WRITE_DATA", "main.default.t", true, write.id()));
    lake.assertInvariants();
  }

  @Test
  void accessEventsArePagedForOwners() {
    runs("CREATE TABLE t (id INT)");
    for (int i = 0; i < 55; i++) {
      refused(ErrorCode.UNRESOLVED_TABLE, as("ana"), "TABLE t");
    }
    soft.assertThat(lake.client().access().events(null, false))
        .hasSize(55)
        .allMatch(e -> e.principal().equals("ana") && e.object().equals("main.default.t"));
    refused(ErrorCode.NOT_AUTHORIZED, "events", () -> as("ana").access().events(null, null));
  }

  @Test
  void aRevokedTokenOpensNeitherApiNorFace() {
    Tenancy.TokenInfo token =
        lake.client().tokens().create(lake.name(), new Tenancy.NewToken("job", "reader", null));
    String secret = requireNonNull(token.token());
    JunctionClient job = JunctionClient.create(lake.worker().api(), secret);
    Outside face = new Outside(lake.worker().face(), secret);
    runs(job, "SHOW CATALOGS");
    soft.assertThat(face.get("/v1/main/namespaces").status()).isEqualTo(200);

    lake.client().tokens().revoke(lake.name(), token.id());

    refused(ErrorCode.UNAUTHENTICATED, job, "SHOW CATALOGS");
    soft.assertThat(face.get("/v1/main/namespaces").status()).isEqualTo(401);
    soft.assertThat(lake.client().tokens().list(lake.name())).allMatch(t -> t.token() == null);
  }
}
