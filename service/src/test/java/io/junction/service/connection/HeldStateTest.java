package io.junction.service.connection;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.inject.Guice;
import io.junction.contract.SqlContext;
import io.junction.contract.TemporaryView;
import io.junction.ledger.access.Subject;
import io.junction.ledger.connection.ConnectionState;
import io.junction.ledger.connection.StoredConnections;
import io.junction.ledger.db.Database;
import io.junction.ledger.index.Workspaces;
import io.junction.postgres.TestPostgres;
import java.util.List;
import java.util.TreeMap;
import java.util.UUID;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A connection's row and its copy, on real PostgreSQL. */
class HeldStateTest {
  private static final ConnectionState NEW = new ConnectionState(null, SqlContext.NONE, null);

  @AutoClose private static final TestPostgres POSTGRES = new TestPostgres();
  private static final Database db = POSTGRES.ledger();

  private final StoredConnections stored = new StoredConnections(db);
  private final Subject ana = newSubject();
  private final HeldState held = new HeldState(stored, ana, withView(NEW, "old"));

  @Test
  void anErasureReachesTheRowAndThenTheCopy() {
    HeldState elsewhere = new HeldState(stored, newSubject(), held.get());
    HeldState withoutViews = new HeldState(stored, ana, NEW);
    assertThat(row()).contains("text of old");

    stored.eraseViews(ana.workspace().id());

    assertThat(row()).doesNotContain("text of old");
    assertThat(stored.remembersErasedViews(ana.workspace().id())).isTrue();
    assertThat(stored.heartbeat(List.of(held.id(), elsewhere.id(), withoutViews.id())))
        .containsExactlyInAnyOrder(elsewhere.id(), withoutViews.id());
    held.refresh();
    assertThat(stored.remembersErasedViews(ana.workspace().id())).isFalse();
    assertThat(held.get().context().view("old")).get().matches(HeldState::isRemoved);
    assertThat(row()).doesNotContain("text of old");
  }

  @Test
  void aChangeDoesNotStoreAnErasedTextAgain() {
    ConnectionState before = held.get();
    stored.eraseViews(ana.workspace().id());

    held.change(before, withView(before, "fresh"));

    assertThat(row()).contains("text of fresh").doesNotContain("text of old");
  }

  @Test
  void norDoesOneThatBeganBeforeTheHeartbeat() {
    ConnectionState before = held.get();
    stored.eraseViews(ana.workspace().id());
    held.refresh();

    held.change(before, withView(before, "fresh"));

    assertThat(row()).contains("text of fresh").doesNotContain("text of old");
  }

  @Test
  void aWorkerThatWasTakenForDeadKeepsItsTransactionAndLosesItsViews() {
    UUID transaction = UUID.randomUUID();
    held.enter(transaction);
    StoredConnections.Lost lost = new StoredConnections.Lost(held.id(), transaction);
    stored.deleteIfLost(held.id());
    assertThat(stored.lost()).doesNotContain(lost);

    db.update(
        "UPDATE connections SET heartbeat_at = now() - interval '31 s' WHERE id = ?", held.id());
    assertThat(stored.lost()).contains(lost);
    stored.deleteIfLost(held.id());
    held.refresh();

    assertThat(held.get().transaction()).isEqualTo(transaction);
    assertThat(row()).contains(transaction.toString()).doesNotContain("text of old");
  }

  @Test
  void aClosedConnectionStoresNothing() {
    held.close();
    stored.delete(held.id());

    held.refresh();

    assertThatThrownBy(() -> held.enter(UUID.randomUUID())).hasMessageContaining("closed");
    assertThat(row()).isEmpty();
  }

  private String row() {
    return db.find(
            String.class, "SELECT CAST(c AS text) FROM connections c WHERE id = ?", held.id())
        .orElse("");
  }

  private static ConnectionState withView(ConnectionState state, String name) {
    TemporaryView view =
        new TemporaryView(name, "text of " + name, List.of(), null, new TreeMap<>(), List.of());
    return state.withViews(state.context().withView(view).views());
  }

  private static Subject newSubject() {
    Workspaces workspaces =
        Guice.createInjector(binder -> binder.bind(Database.class).toInstance(db))
            .getInstance(Workspaces.class);
    String name = UUID.randomUUID().toString();
    workspaces.create(name);
    return new Subject(workspaces.named(name), "ana");
  }
}
