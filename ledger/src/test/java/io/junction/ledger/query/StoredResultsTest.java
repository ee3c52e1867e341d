package io.junction.ledger.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.contract.ErrorCode;
import io.junction.contract.State;
import io.junction.contract.StatementError;
import io.junction.ledger.access.Isolation;
import io.junction.ledger.access.Secret;
import io.junction.ledger.access.Subject;
import io.junction.ledger.db.Database;
import io.junction.ledger.index.Schemas;
import io.junction.ledger.index.Workspaces;
import io.junction.postgres.TestPostgres;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Each workspace has room for three of these pages. */
class StoredResultsTest {
  private static final String PAGE = "é".repeat(150_000);

  @AutoClose private static final TestPostgres POSTGRES = new TestPostgres();
  private static final Database db = POSTGRES.ledger();
  private static Queries queries;

  @BeforeAll
  static void wire() {
    queries = new Queries(db, new Queries.Retention(Duration.ofHours(1), 1 << 20));
  }

  @Test
  void aWorkspacesOldestResultsMakeRoomAndNoOtherWorkspacePays() {
    UUID neighbours = finished("neighbour", "SELECT 1", PAGE);
    List<UUID> loop = Stream.generate(() -> finished("loop", "SELECT 1", PAGE)).limit(10).toList();

    assertThat(loop)
        .filteredOn(id -> queries.page(id, 0).isPresent())
        .isEqualTo(loop.subList(7, 10));
    assertThat(queries.page(neighbours, 0)).contains(PAGE);
  }

  @Test
  void theTextOfQueriesCountsToo() {
    List<UUID> loop = Stream.generate(() -> finished("texts", PAGE, "[]")).limit(5).toList();

    assertThat(loop).filteredOn(id -> queries.find(id).isPresent()).isEqualTo(loop.subList(2, 5));
  }

  @Test
  void aRunningQueryKeepsItsPagesAndAFailedOneGivesThemUp() {
    UUID running = started("full", "SELECT 1");
    List.of(0, 1, 2).forEach(number -> queries.addPage(running, number, PAGE));
    UUID late = started("full", "SELECT 2");
    age(10, running);

    assertThatThrownBy(() -> queries.addPage(late, 0, PAGE))
        .hasMessageContainingAll("busy", "1 MiB");
    assertThat(queries.page(running, 0)).isPresent();

    queries.stop(running, StatementError.of(ErrorCode.CANCELLED, "Cancelled."));
    queries.addPage(running, 3, PAGE);
    queries.addPage(late, 0, PAGE);

    assertThat(Stream.of(0, 3).flatMap(number -> queries.page(running, number).stream())).isEmpty();
    assertThat(queries.find(running).orElseThrow().state()).isEqualTo(State.CANCELLED);
    assertThat(queries.page(late, 0)).isPresent();
  }

  private static UUID started(String workspace, String sql) {
    Workspaces workspaces = new Workspaces(db, new Schemas(db));
    workspaces.create(workspace);
    UUID id = UUID.randomUUID();
    queries.start(
        id,
        new Subject(workspaces.named(workspace), "ana"),
        "SELECT",
        sql,
        Secret.mint(Secret.Kind.QUERY),
        List.of(),
        Isolation.NONE);
    return id;
  }

  private static UUID finished(String workspace, String sql, String page) {
    UUID id = started(workspace, sql);
    queries.succeed(id, List.of(), 0, page, 0, false);
    age(60, id);
    return id;
  }

  private static void age(int seconds, UUID id) {
    db.run(
        h ->
            h.execute(
                "UPDATE queries SET heartbeat_at = now() - make_interval(secs => ?) WHERE id = ?",
                seconds,
                id));
  }
}
