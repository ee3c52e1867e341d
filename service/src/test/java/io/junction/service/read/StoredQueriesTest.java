package io.junction.service.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.contract.Json;
import io.junction.contract.QueryResult;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.ledger.access.Caller;
import io.junction.ledger.access.Grants;
import io.junction.ledger.access.Isolation;
import io.junction.ledger.access.Role;
import io.junction.ledger.access.Secret;
import io.junction.ledger.access.Subject;
import io.junction.ledger.db.Database;
import io.junction.ledger.index.Schemas;
import io.junction.ledger.index.Workspace;
import io.junction.ledger.index.Workspaces;
import io.junction.ledger.operation.History;
import io.junction.ledger.query.Queries;
import io.junction.postgres.TestPostgres;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Results that are cut, and the list of queries. A result holds 2,000 rows here. */
class StoredQueriesTest {
  @AutoClose private static final TestPostgres POSTGRES = new TestPostgres();
  private static final Database db = POSTGRES.ledger();

  private final Queries queries =
      new Queries(db, new Queries.Retention(Duration.ofHours(1), 1 << 20));
  private final Results results = new Results(queries);
  private final QueryHistory history = new QueryHistory(queries);
  private final Grants grants = new Grants(db);
  private final Workspace workspace = newWorkspace();

  @ParameterizedTest
  @CsvSource({
    "5, , 5, false",
    "5, 5, 5, false",
    "5, 4, 4, true",
    "5, 0, 0, true",
    "0, 0, 0, false",
    "1001, 1000, 1000, true",
    "9999, 2000, 2000, true"
  })
  void maxRowsCutsAResultAndEveryPageSaysSo(int rows, Integer max, long kept, boolean truncated) {
    UUID id = finished("ana", rows, max);

    long found = 0;
    for (int number = 0; number < queries.find(id).orElseThrow().pages(); number++) {
      QueryResult page = results.page(member("ana").rights(), id, number);
      assertThat(page.totalRows()).isEqualTo(kept);
      assertThat(page.truncated()).isEqualTo(truncated);
      found += page.rows().size();
    }
    assertThat(found).isEqualTo(kept);
    assertThat(queries.find(id).orElseThrow().state()).isEqualTo(State.SUCCEEDED);
  }

  @Test
  void theWorkersOwnLimitFailsAQueryAndNeverCutsIt() {
    assertThatThrownBy(() -> finished("ana", 9999, Spool.Cut.NONE))
        .hasMessageContaining("2000 rows");
    assertThatThrownBy(() -> finished("ana", 9999, 2001)).hasMessageContaining("2000 rows");
    assertThatThrownBy(() -> finished("ana", 9999, Integer.MAX_VALUE))
        .hasMessageContaining("2000 rows");
  }

  @Test
  void aQueryThatMustBeReadToItsEndFailsIfItCannotBe() {
    Spool.Cut cut = new Spool.Cut(3, true);

    QueryResult page = results.page(member("ana").rights(), finished("ana", 2000, cut), 0);
    assertThat(page.rows()).hasSize(3);
    assertThat(page.truncated()).isTrue();
    assertThatThrownBy(() -> finished("ana", 2001, cut)).hasMessageContaining("may be a check");
  }

  @Test
  void aMemberListsItsOwnQueriesAndAnOwnerEveryonesWithoutRows() {
    grants.grant("owner", Role.OWNER, workspace);
    grants.grant("bo", Role.EDITOR, workspace);
    UUID anas = finished("ana", 1, 1);
    UUID bos = started(workspace, "bo", "SELECT 1");
    Workspace other = newWorkspace();
    UUID foreign = started(other, "bo", "SELECT 1");

    assertThat(list(member("bo"), workspace, null, null))
        .extracting(Statement::id)
        .containsExactly(bos);
    assertThat(list(member("bo"), workspace, "ana", null)).isEmpty();
    assertThat(list(member("owner"), other, null, null)).isEmpty();
    assertThat(list(member("owner"), workspace, null, null))
        .allSatisfy(query -> assertThat(query.result()).isNull())
        .extracting(Statement::id)
        .containsExactly(bos, anas);
    assertThat(list(member("owner"), workspace, null, State.RUNNING))
        .extracting(Statement::id)
        .containsExactly(bos);
    assertThat(list(new Caller.Admin(), other, null, null))
        .extracting(Statement::id)
        .containsExactly(foreign);
    Queries.Query seen = results.find(member("owner"), anas).orElseThrow();
    assertThat(results.statement(member("owner"), seen).result()).isNull();
  }

  @Test
  void theListPagesAndHasNoExpiredQueryNorARunningOneWithoutAWorker() {
    UUID expired = finished("ana", 1, 1);
    UUID lost = started(workspace, "ana", "x".repeat(10_001));
    UUID streamed = started(workspace, "ana", "SELECT 1");
    queries.succeedWithoutRows(streamed);
    db.update("UPDATE queries SET closed_at = now() - interval '2 hours' WHERE id = ?", expired);
    db.update("UPDATE queries SET heartbeat_at = now() - interval '1 minute' WHERE id = ?", lost);

    assertThat(list(member("ana"), workspace, null, State.RUNNING)).isEmpty();
    History.Numbered first =
        history.list(member("ana"), workspace, null, null, Long.MAX_VALUE, 1).get(0);
    assertThat(first.statement().id()).isEqualTo(streamed);
    assertThat(history.list(member("ana"), workspace, null, null, first.seq(), 9))
        .singleElement()
        .satisfies(
            entry -> {
              assertThat(entry.statement().state()).isEqualTo(State.FAILED);
              assertThat(entry.statement().sql()).isEqualTo("x".repeat(10_000) + "…");
            });
    assertThatThrownBy(() -> results.page(member("ana").rights(), streamed, 0))
        .hasMessageContaining("not stored");
  }

  private List<Statement> list(Caller caller, Workspace where, String principal, State state) {
    return history.list(caller, where, principal, state, Long.MAX_VALUE, 9).stream()
        .map(History.Numbered::statement)
        .toList();
  }

  private UUID finished(String principal, int rows, Integer maxRows) {
    return finished(principal, rows, new Spool.Cut(maxRows, false));
  }

  /** Sends the rows as the engine does, which stops at the number that it is told. */
  private UUID finished(String principal, int rows, Spool.Cut cut) {
    UUID id = started(workspace, principal, "SELECT id FROM t");
    Spool spool = new Spool(queries, id, new Reads.ResultLimit(2000, 1 << 20), cut);
    spool.columns(List.of(new QueryResult.Column("id", "INT")));
    for (int i = 0; i < Math.min(rows, spool.rowsToRead()); i++) {
      spool.row(Json.mapper().createArrayNode().add(i));
    }
    spool.finish();
    return id;
  }

  private UUID started(Workspace where, String principal, String sql) {
    UUID id = UUID.randomUUID();
    Secret credential = Secret.mint(Secret.Kind.QUERY);
    queries.start(
        id, new Subject(where, principal), "SELECT", sql, credential, List.of(), Isolation.NONE);
    return id;
  }

  private Caller.Member member(String principal) {
    return new Caller.Token(grants.rightsOf(new Subject(workspace, principal)), null);
  }

  private static Workspace newWorkspace() {
    Workspaces workspaces = new Workspaces(db, new Schemas(db));
    String name = UUID.randomUUID().toString();
    workspaces.create(name);
    return workspaces.named(name);
  }
}
