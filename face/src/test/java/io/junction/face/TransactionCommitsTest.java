package io.junction.face;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.javalin.Javalin;
import io.junction.commit.upstream.UpstreamGateway;
import io.junction.ledger.access.Grants;
import io.junction.ledger.access.Role;
import io.junction.ledger.access.Tokens;
import io.junction.ledger.db.Database;
import io.junction.ledger.index.CatalogEntry;
import io.junction.ledger.index.Datasets;
import io.junction.ledger.index.Schemas;
import java.net.http.HttpResponse;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTransaction;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.UpdateRequirement;
import org.apache.iceberg.catalog.TableCommit;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.rest.requests.CommitTransactionRequest;
import org.apache.iceberg.rest.requests.CommitTransactionRequestParser;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Another engine's commit to several tables. */
class TransactionCommitsTest {
  private static final Schema COLUMNS =
      new Schema(Types.NestedField.optional(1, "id", Types.IntegerType.get()));

  @RegisterExtension final Kit kit = new Kit();
  private RESTCatalog catalog;

  @BeforeEach
  void createTables() {
    catalog = kit.catalog();
    Stream.of("a", "b").forEach(table -> catalog.createTable(name(table), COLUMNS));
  }

  @Test
  void rowsAndDefinitionsLandUnderOneEntryAndAResendChangesNothing() {
    TableCommit rows = append("a");
    TableCommit column =
        change("b", t -> t.updateSchema().addColumn("note", Types.StringType.get()).commit());

    catalog.commitTransaction(rows, column);
    catalog.commitTransaction(column, rows);

    String signer =
        catalog.loadTable(name("a")).currentSnapshot().summary().get("carbon.operation-id");
    assertThat(transactions()).containsExactly(signer + " committed");
    assertThat(catalog.loadTable(name("b")).properties()).containsKey("carbon.change." + signer);
    assertThat(catalog.loadTable(name("b")).schema().columns()).hasSize(2);
    assertThat(snapshots()).containsExactly(1, 0);
  }

  @Test
  void aRequestThatOnlyOverlapsALandedOneIsNeitherConfirmedNorRefused() {
    TableCommit landed = append("a");
    catalog.commitTransaction(List.of(landed));

    assertThatThrownBy(() -> catalog.commitTransaction(landed, append("b")))
        .isInstanceOf(CommitStateUnknownException.class);
    assertThatThrownBy(
            () ->
                catalog.commitTransaction(
                    landed, change("b", t -> t.updateProperties().set("k", "v").commit())))
        .isInstanceOf(CommitStateUnknownException.class);

    assertThat(snapshots()).containsExactly(1, 0);
    assertThat(transactions()).isEmpty();
  }

  @Test
  void aConflictOnOneTableLandsNothing() {
    TableCommit stale = append("b");
    catalog.loadTable(name("b")).newAppend().commit();

    assertThatThrownBy(() -> catalog.commitTransaction(append("a"), stale))
        .isInstanceOf(CommitFailedException.class);

    assertThat(snapshots()).containsExactly(0, 1);
  }

  @Test
  void aRefusalNamesItsCauseAndShutsOutEveryCopy() throws Exception {
    UpdateTableRequest a = request(append("a"));
    UpdateTableRequest b = request(append("b"));
    UpdateTableRequest create =
        UpdateTableRequest.create(
            name("c"), List.of(new UpdateRequirement.AssertTableDoesNotExist()), List.of());

    assertThat(refusal(400, Collections.nCopies(101, a))).contains("at most 100");
    assertThat(refusal(400, List.of(a, named("A", a)))).contains("main.default.a twice");
    assertThat(refusal(400, List.of(a, create))).contains("cannot create main.default.c");
    assertThat(refusal(404, List.of(a, named("\0", b)))).contains("does not exist");
    assertThat(refusal(404, List.of(b, named("missing", a)))).contains("default.missing");
    assertThat(refusal(403, List.of(a, request(append("b"))))).contains("revoked");

    assertThat(snapshots()).containsExactly(0, 0);
  }

  @Test
  void everyTableNeedsItsOwnPrivilege() {
    kit.get(Grants.class).grant("ana", Role.READER, kit.workspace());
    CatalogEntry main =
        kit.get(Schemas.class).findCatalog(kit.workspace().id(), "main").orElseThrow();
    kit.get(Grants.class)
        .grant(
            "ana", Role.EDITOR, kit.get(Datasets.class).find(main, "default", "a").orElseThrow());
    String token = kit.get(Tokens.class).create(kit.workspace(), "ana", false).token();
    RESTCatalog ana = kit.open("ana", Map.of("header.Authorization", "Bearer " + token));

    assertThatThrownBy(() -> ana.commitTransaction(append("a"), append("b")))
        .isInstanceOf(ForbiddenException.class)
        .hasMessageContainingAll("TABLE_WRITE_DATA", "main.default.b");

    assertThat(snapshots()).containsExactly(0, 0);
  }

  @Test
  void anUpstreamThatIsNotAtomicIsSentNothing() {
    UpstreamGateway notAtomic =
        new UpstreamGateway(
            () -> {
              throw new AssertionError("The upstream was called");
            },
            false);
    Javalin face =
        kit.startFace(binder -> binder.bind(UpstreamGateway.class).toInstance(notAtomic));
    try {
      RESTCatalog other = kit.open("other", Map.of("uri", "http://127.0.0.1:" + face.port()));

      assertThatThrownBy(() -> other.commitTransaction(append("a"), append("b")))
          .isInstanceOf(BadRequestException.class)
          .hasMessageContaining("JUNCTION_UPSTREAM_ATOMIC");
    } finally {
      face.stop();
    }
  }

  private String refusal(int status, List<UpdateTableRequest> tables) throws Exception {
    String body = CommitTransactionRequestParser.toJson(new CommitTransactionRequest(tables));
    HttpResponse<String> answer = kit.send("POST", "/v1/main/transactions/commit", body, true);
    assertThat(answer.statusCode()).as(answer.body()).isEqualTo(status);
    return answer.body();
  }

  private TableCommit append(String table) {
    return change(table, transaction -> transaction.newAppend().commit());
  }

  private TableCommit change(String table, Consumer<Transaction> change) {
    BaseTransaction transaction = (BaseTransaction) catalog.loadTable(name(table)).newTransaction();
    change.accept(transaction);
    return TableCommit.create(
        name(table), transaction.startMetadata(), transaction.currentMetadata());
  }

  private static UpdateTableRequest request(TableCommit commit) {
    return UpdateTableRequest.create(commit.identifier(), commit.requirements(), commit.updates());
  }

  private static UpdateTableRequest named(String table, UpdateTableRequest request) {
    return UpdateTableRequest.create(name(table), request.requirements(), request.updates());
  }

  private Stream<Integer> snapshots() {
    return Stream.of("a", "b").map(table -> catalog.loadTable(name(table)).history().size());
  }

  private List<String> transactions() {
    return kit.get(Database.class)
        .list(
            String.class,
            "SELECT id || ' ' || outcome FROM operations WHERE workspace_id = ? AND verb = 'TRANSACTION'",
            kit.workspace().id());
  }

  private static TableIdentifier name(String table) {
    return TableIdentifier.of("default", table);
  }
}
