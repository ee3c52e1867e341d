package io.junction.ledger.erase;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.inject.Guice;
import com.google.inject.Injector;
import io.junction.contract.ErrorCode;
import io.junction.contract.Proof;
import io.junction.contract.SqlContext;
import io.junction.contract.StatementError;
import io.junction.contract.StatementRequest;
import io.junction.contract.TemporaryView;
import io.junction.ledger.Lifetimes;
import io.junction.ledger.access.Subject;
import io.junction.ledger.dataset.Lineage;
import io.junction.ledger.db.Database;
import io.junction.ledger.index.CatalogEntry;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Datasets;
import io.junction.ledger.index.Schemas;
import io.junction.ledger.index.SharedIndex;
import io.junction.ledger.index.Workspaces;
import io.junction.ledger.operation.Event;
import io.junction.ledger.operation.History;
import io.junction.ledger.operation.Ledger;
import io.junction.ledger.operation.Openings;
import io.junction.postgres.TestPostgres;
import io.junction.protocol.Action;
import io.junction.protocol.Claim;
import io.junction.protocol.Plan;
import io.junction.protocol.WriteRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Which entries an erasure empties, and what stays of them, on real PostgreSQL. */
@SuppressWarnings("NullAway.Init")
class EntryTextsTest {
  private static final Proof PROOF = new Proof(Proof.Kind.INDEX, "A test.");
  @AutoClose private static final TestPostgres POSTGRES = new TestPostgres();
  private static final Database db = POSTGRES.ledger();
  private static Injector parts;

  private final Ledger ledger = parts.getInstance(Ledger.class);
  private final Openings openings = parts.getInstance(Openings.class);
  private final EntryTexts texts = parts.getInstance(EntryTexts.class);
  private final Lineage lineage = parts.getInstance(Lineage.class);
  private Subject ana;
  private Dataset people;
  private Dataset other;

  @BeforeAll
  static void wire() {
    Duration day = Duration.ofDays(1);
    parts =
        Guice.createInjector(
            binder -> {
              binder.bind(Database.class).toInstance(db);
              binder.bind(Ledger.Waker.class).toInstance(workflowId -> {});
              binder.bind(Lifetimes.class).toInstance(new Lifetimes(day, day, day));
            });
  }

  @BeforeEach
  void makeTables() {
    Workspaces workspaces = parts.getInstance(Workspaces.class);
    String name = UUID.randomUUID().toString();
    workspaces.create(name);
    ana = new Subject(workspaces.named(name), "ana");
    people = table("people (eu)");
    other = table("other");
  }

  @Test
  void theTextGoesAndTheKeyStillHolds() {
    StatementRequest request =
        StatementRequest.of("INSERT 'secret', :p").withParameters(Map.of("p", "secret\0"));
    UUID id = land(open(people, request, "key"));

    erase();

    assertThat(db.one(String.class, "SELECT o::text FROM operations o WHERE id = ?", id))
        .doesNotContain("secret");
    assertThat(openings.holderOfKey(ana, "key", request)).contains(id);
    assertThat(parts.getInstance(History.class).brief(id).principal()).isEqualTo("ana");
    assertThat(erase()).isEmpty();
  }

  @Test
  void itFindsWhatReadTheTableOrMayHaveAndNothingElse() {
    UUID read = land(open(other, "INSERT INTO other SELECT * FROM a_view"), people);
    UUID neverRan = cancel(open(other, "INSERT INTO other SELECT * FROM `People (EU)`"));
    cancel(open(other, "INSERT INTO other SELECT * FROM `xpeople (eu)`"));
    land(open(other, "INSERT INTO other VALUES ('people (eu)')"));
    cancel(open(other, "INSERT INTO other SELECT `people (eu)` FROM b.`people (eu)`"));
    open(people, "INSERT still running");

    assertThat(erase()).containsExactlyInAnyOrder(read, neverRan);
  }

  @Test
  void theTextOfATemporaryViewIsSearchedAndRemovedToo() {
    String text = "SELECT 'secret' FROM\n`people (eu)`";
    SqlContext context =
        SqlContext.NONE.withView(
            new TemporaryView("v", text, List.of(), null, new TreeMap<>(), List.of()));
    StatementRequest request =
        StatementRequest.of("INSERT INTO other TABLE v").withContext(context);
    UUID neverRan = cancel(open(other, request, "key"));
    UUID neverReadIt = land(open(other, request, "another key"));

    assertThat(erase()).containsExactlyInAnyOrder(neverRan, neverReadIt);
    assertThat(db.one(String.class, "SELECT o::text FROM operations o WHERE id = ?", neverRan))
        .doesNotContain("secret");
  }

  @Test
  void noEntryFallsBetweenTwoPages() {
    UUID first = land(open(people, "INSERT"));
    db.update(
        """
        INSERT INTO operations (id, workspace_id, principal, writer, verb, action, target, target_key, dataset_id, sql, deadline, outcome)
        SELECT gen_random_uuid(), workspace_id, principal, writer, verb, action, target, target_key, dataset_id, sql, deadline, 'no_op'
        FROM operations, generate_series(1, 2000) WHERE id = ?
        """,
        first);

    assertThat(erase()).hasSize(2001).doesNotHaveDuplicates();
  }

  @Test
  void derivedTablesAreFollowedThroughOthersAndAroundACircle() {
    Dataset third = table("third");
    land(open(other, "INSERT"), people);
    land(open(third, "INSERT"), other);
    land(open(people, "INSERT"), third);
    land(open(table("unrelated"), "INSERT"));
    parts.getInstance(Datasets.class).drop(other);

    assertThat(lineage.derivedFrom(people))
        .map(derived -> derived.name() + " " + derived.dropped())
        .containsExactly("main.default.other true", "main.default.third false");
  }

  private List<UUID> erase() {
    List<UUID> emptied = new ArrayList<>();
    texts.forEachPage(
        people,
        parts.getInstance(Erasures.class).now().seq(),
        page -> {
          page.forEach(entry -> emptied.add(entry.id()));
          texts.remove(UUID.randomUUID(), page);
        });
    return emptied;
  }

  private Dataset table(String name) {
    CatalogEntry main =
        parts.getInstance(Schemas.class).findCatalog(ana.workspace().id(), "main").orElseThrow();
    Datasets datasets = parts.getInstance(Datasets.class);
    datasets.adopt(
        parts.getInstance(SharedIndex.class).findSchema(main, "default").orElseThrow(),
        name,
        List.of(ana.workspace().name()),
        name,
        "/" + UUID.randomUUID());
    return datasets.find(main, "default", name).orElseThrow();
  }

  private UUID open(Dataset table, String sql) {
    return open(table, StatementRequest.of(sql), UUID.randomUUID().toString());
  }

  private UUID open(Dataset table, StatementRequest request, String key) {
    Plan plan =
        new Plan(
            "INSERT",
            Action.WRITE_DATA,
            table.fullName(),
            table.id(),
            table.id(),
            true,
            List.of("A secret warning."));
    WriteRequest write = new WriteRequest(UUID.randomUUID(), ana.actor(), key, request, "api");
    return openings.open(ana, write, plan, "Spark", Instant.now());
  }

  private UUID land(UUID id, Dataset... sources) {
    Claim claim = ledger.claim(id);
    ledger.apply(id, new Event.Started(claim.attempt()));
    lineage.record(claim, List.of(sources));
    assertThat(ledger.apply(id, new Event.IndexChanged(claim.attempt(), PROOF))).isTrue();
    return id;
  }

  private UUID cancel(UUID id) {
    ledger.apply(id, new Event.Ended(0, StatementError.of(ErrorCode.CANCELLED, "A test."), PROOF));
    return id;
  }
}
