package io.junction.governed;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.junction.contract.ErrorCode;
import io.junction.contract.Statement;
import io.junction.contract.Tenancy;
import io.junction.lab.Lab;
import io.junction.lab.Lake;
import io.junction.lab.Outside;
import io.junction.lab.SideBySide;
import io.junction.local.faults.Fault;
import io.junction.local.faults.FaultAction;
import io.junction.local.faults.Match;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.Types;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** With the gate out of the way, the face refuses what the gate would have refused. */
@SideBySide
class FaceRefusalsIT extends Governed {
  private static final Schema COLUMNS =
      new Schema(Types.NestedField.optional(1, "id", Types.IntegerType.get()));
  private static final Namespace DEFAULT = Namespace.of("default");
  private static final TableIdentifier T = TableIdentifier.of(DEFAULT, "t");
  private static final TableIdentifier U = TableIdentifier.of(DEFAULT, "u");

  @Test
  void anOwnerCannotMoveFilesOrRewriteHistory(@TempDir Path outside) {
    Long first = lake.ok("CREATE TABLE t AS SELECT 1 AS id").snapshotId();
    runs("INSERT INTO t VALUES (2)");
    RESTCatalog face = lake.catalog(lake.token());
    String dir = outside.toString();
    List<Object> before = world();

    bad("location", () -> face.buildTable(U, COLUMNS).withLocation(dir).create());
    bad("location", () -> face.buildTable(U, COLUMNS).withLocation(dir).createTransaction());
    bad("location", () -> face.loadTable(T).updateLocation().setLocation(dir).commit());
    bad("format", () -> face.buildTable(U, COLUMNS).withProperty("format-version", "1").create());
    for (String key :
        List.of(
            "write.data.path",
            "write.metadata.path",
            "cherry-pick-snapshot-id",
            "s3.signer.uri",
            "py-io-impl")) {
      bad(key, () -> face.buildTable(U, COLUMNS).withProperty(key, dir).create());
      bad(key, () -> face.loadTable(T).updateProperties().set(key, dir).commit());
    }
    bad(
        "location",
        () -> face.createNamespace(Namespace.of("s"), new HashMap<>(Map.of("location", dir))));
    bad("location", () -> face.setProperties(DEFAULT, new HashMap<>(Map.of("location", dir))));
    bad(
        "backwards",
        () -> face.loadTable(T).manageSnapshots().rollbackTo(requireNonNull(first)).commit());
    bad("Choose another", () -> face.createTable(TableIdentifier.of(DEFAULT, "a.b"), COLUMNS));
    Outside raw = new Outside(lake.worker().face(), lake.token());
    String setSnapshot =
        """
        {"requirements": [],
         "updates": [{"action": "set-properties", "updates": {"current-snapshot-id": "1"}}]}
        """;
    soft.assertThat(raw.post("/v1/main/namespaces/default/tables/t", setSnapshot).body())
        .contains("BadRequestException", "current-snapshot-id");
    soft.assertThat(raw.post("/v1/main/namespaces/default/register", "{}").status()).isIn(404, 406);

    soft.assertThat(world()).isEqualTo(before);
    soft.assertThat(outside.toFile().list()).isEmpty();
    stored("t").containsExactlyInAnyOrder("1", "2");
    lake.assertInvariants();
  }

  @Test
  void privilegesAndReadOnlyHoldAtTheFace() {
    runs("CREATE TABLE t AS SELECT 1 AS id");
    RESTCatalog reader = lake.catalog(lake.token("rita", "reader"));
    RESTCatalog member = lake.catalog(lake.token("max", "member"));
    RESTCatalog owner = lake.catalog(lake.token());

    forbidden("TABLE_WRITE_DATA", () -> reader.loadTable(T).newAppend().commit());
    forbidden("TABLE_ALTER", () -> reader.loadTable(T).updateProperties().set("a", "b").commit());
    forbidden("TABLE_ALTER", () -> reader.renameTable(T, U));
    forbidden("TABLE_CREATE", () -> reader.createTable(U, COLUMNS));
    forbidden("TABLE_CREATE", () -> reader.createNamespace(Namespace.of("s")));
    forbidden("TABLE_CREATE", () -> view(reader, "v", "SELECT 1 AS id"));
    forbidden("TABLE_ALTER", () -> reader.setProperties(DEFAULT, new HashMap<>(Map.of("a", "b"))));
    forbidden("TABLE_DROP", () -> reader.dropTable(T, false));
    soft.assertThat(member.listTables(DEFAULT)).isEmpty();
    soft.assertThatThrownBy(() -> member.loadTable(T)).isInstanceOf(NoSuchTableException.class);
    grant("max", "TABLE_LIST", "*");
    forbidden("TABLE_READ_DATA", () -> member.loadTable(T));

    lake.client().tables().setReadOnly("t", true);
    forbidden("read-only", () -> owner.loadTable(T).newAppend().commit());
    forbidden("read-only", () -> owner.dropTable(T, false));
    lake.client().workspaces().change(lake.name(), new Tenancy.WorkspaceChange(null, true));
    forbidden("read-only", () -> owner.createTable(U, COLUMNS));

    soft.assertThat(lake.inspector().snapshots("t")).hasSize(1);
    soft.assertThat(lake.inspector().entries()).hasSize(1);
    soft.assertThat(lake.client().access().events("rita", false))
        .hasSize(8)
        .allMatch(event -> event.source().equals("face"));
  }

  @Test
  void anotherWorkspacesTableIsLikeAMissingOne(Lab lab) {
    try (Lake other = lab.newLake("other")) {
      Outside face = new Outside(lake.worker().face(), other.token());
      String path = "/v1/main/namespaces/default/tables/t";
      String whileMissing = face.get(path).body();
      lake.catalog(lake.token()).createTable(T, COLUMNS);

      soft.assertThat(face.get(path).body()).contains("404").isEqualTo(whileMissing);
      soft.assertThat(face.send("DELETE", path, "").status()).isEqualTo(404);
      String physical =
          "/v1/main/namespaces/%s/tables/%s"
              .formatted(lake.inspector().upstreamNamespace(), lake.upstreamName("t"));
      soft.assertThat(face.get(physical).status()).isEqualTo(404);
      soft.assertThat(new Outside(lake.worker().face(), null).get(path).status()).isEqualTo(401);
    }
  }

  @Test
  void aViewDefinedAtTheFaceIsGatedAtEachUse() {
    RESTCatalog face = lake.catalog(lake.token());
    view(face, "fine", "SELECT 1 AS id");
    view(face, "calls", "SELECT CAST(reflect('java.lang.Math', 'abs', 1) AS INT) AS id");
    view(face, "files", "SELECT 1 AS id FROM csv.`/nowhere`");
    view(face, "writes", "DROP VIEW fine");
    view(face, "endless", "SELECT id FROM endless");

    answer("TABLE fine").containsExactly("1");
    refused(ErrorCode.VERB_NOT_ALLOWED, "TABLE calls").contains("main.default.calls", "reflect");
    refused(ErrorCode.VERB_NOT_ALLOWED, "DESCRIBE calls");
    refused(ErrorCode.NO_TABLES, "TABLE files");
    refused(ErrorCode.VERB_NOT_ALLOWED, "TABLE writes").contains("not a query");
    refused(ErrorCode.VERB_NOT_ALLOWED, "TABLE endless").contains("itself");
    runs("DROP VIEW calls");
  }

  @Test
  void sparkNeverRunsAViewTextThatTheGateHasNotRead() {
    RESTCatalog face = lake.catalog(lake.token());
    view(face, "v", "SELECT 1 AS id");
    Fault held =
        lake.faceFaults().once(Match.request("GET", ".*/views/v"), FaultAction.holdRequest());
    Statement query = lake.start("TABLE v");
    held.awaitFired();

    view(face, "v", "SELECT CAST(reflect('java.lang.Math', 'abs', 2) AS INT) AS id");
    held.release();

    soft.assertThat(String.valueOf(lake.await(query).error())).contains("redefined");
  }

  private static void view(RESTCatalog face, String name, String sql) {
    face.buildView(TableIdentifier.of(DEFAULT, name))
        .withSchema(COLUMNS)
        .withDefaultNamespace(DEFAULT)
        .withQuery("spark", sql)
        .createOrReplace();
  }

  private void bad(String reason, ThrowingCallable call) {
    soft.assertThatThrownBy(call)
        .as(reason)
        .isInstanceOf(BadRequestException.class)
        .hasMessageContaining(reason);
  }

  private void forbidden(String reason, ThrowingCallable call) {
    soft.assertThatThrownBy(call)
        .as(reason)
        .isInstanceOf(ForbiddenException.class)
        .hasMessageContaining(reason);
  }

  @Test
  void aSessionThatIsMadeAheadLearnsTheRoutesAndNothingElse() {
    runs("CREATE TABLE t (id INT)");
    Outside unbound = new Outside(lake.worker().face(), "ja_" + "0".repeat(48));
    String[] ahead = {"Junction-Config", "routes"};

    JsonNode config = unbound.get("/v1/config?warehouse=main", ahead).json();

    soft.assertThat(config.path("endpoints").size()).isPositive();
    soft.assertThat(config.path("defaults").size() + config.path("overrides").size()).isZero();
    soft.assertThat(unbound.get("/v1/config").status()).isEqualTo(401);
    soft.assertThat(unbound.get("/v1/main/namespaces/default/tables/t", ahead).status())
        .isEqualTo(401);
  }
}
