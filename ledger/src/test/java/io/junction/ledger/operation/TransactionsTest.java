package io.junction.ledger.operation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.inject.Guice;
import com.google.inject.Injector;
import io.junction.contract.AffectedRows;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Proof;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.contract.StatementError;
import io.junction.contract.StatementRequest;
import io.junction.ledger.Lifetimes;
import io.junction.ledger.access.Caller;
import io.junction.ledger.access.Isolation;
import io.junction.ledger.access.Rights;
import io.junction.ledger.access.Role;
import io.junction.ledger.access.Subject;
import io.junction.ledger.db.Database;
import io.junction.ledger.index.CatalogEntry;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Datasets;
import io.junction.ledger.index.Index;
import io.junction.ledger.index.SchemaEntry;
import io.junction.ledger.index.Schemas;
import io.junction.ledger.index.SharedIndex;
import io.junction.ledger.index.Workspaces;
import io.junction.postgres.TestPostgres;
import io.junction.protocol.Action;
import io.junction.protocol.Claim;
import io.junction.protocol.Plan;
import io.junction.protocol.WriteRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A transaction's entries, private index and landing on real PostgreSQL, without an upstream. */
class TransactionsTest {
  private static final Proof PROOF = new Proof(Proof.Kind.CATALOG, "A test.");
  private static final AffectedRows ONE = new AffectedRows(1, 0, 0);

  @AutoClose private static final TestPostgres POSTGRES = new TestPostgres();
  private static final Database db = POSTGRES.ledger();
  private static Injector parts;

  private final Ledger ledger = parts.getInstance(Ledger.class);
  private final Operations operations = parts.getInstance(Operations.class);
  private final StagedChanges staged = parts.getInstance(StagedChanges.class);
  private final Transactions transactions = parts.getInstance(Transactions.class);
  private final History history = parts.getInstance(History.class);
  private final Datasets datasets = parts.getInstance(Datasets.class);
  private final Index shared = parts.getInstance(SharedIndex.class);

  private Subject ana;
  private CatalogEntry main;
  private SchemaEntry home;
  private Dataset orders;
  private Dataset prices;
  private UUID transaction;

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
  void begin() {
    Workspaces workspaces = parts.getInstance(Workspaces.class);
    String name = UUID.randomUUID().toString();
    workspaces.create(name);
    ana = new Subject(workspaces.named(name), "ana");
    main = parts.getInstance(Schemas.class).findCatalog(ana.workspace().id(), "main").orElseThrow();
    home = shared.findSchema(main, "default").orElseThrow();
    orders = table("orders");
    prices = table("prices");
    transaction = begin("Nightly");
    transactions.fixMoment(
        transactions.get(transaction), operations.nextMoment(ana.workspace().id()));
  }

  @Test
  void editsAreSeenInsideAtOnceAndOutsideOnlyOnceLanded() {
    edit(index -> index.createSchema(main, "mart", Map.of("owner", "ana")));
    edit(index -> index.rename(orders, index.findSchema(main, "mart").orElseThrow(), "old"));
    edit(index -> index.rename(prices, home, "orders"));
    edit(index -> index.createView(home, UUID.randomUUID(), "prices", "first", "ana"));
    edit(
        index -> index.redefineView(index.find(main, "default", "prices").orElseThrow(), "second"));
    Index inside = parts.getInstance(Indexes.class).of(new Isolation(transaction, null, null));
    List<String> swapped =
        List.of("default.orders=prices", "default.prices=second", "mart.old=orders");
    assertThat(contents(inside)).isEqualTo(swapped);
    assertThat(contents(shared)).containsExactly("default.orders=orders", "default.prices=prices");

    store(commit(), orders);
    assertThat(contents(shared)).containsExactly("default.orders=orders", "default.prices=prices");
    ledger.apply(transaction, new Event.Landed(1, PROOF));

    assertThat(contents(shared)).isEqualTo(swapped);
    assertThat(history.brief(transaction).statements())
        .hasSize(5)
        .allMatch(part -> part.state() == State.SUCCEEDED);
    assertThat(history.brief(transaction).tables())
        .map(Statement.Table::table)
        .containsExactly("main.mart.old", "main.default.orders");
    assertThat(historyOf(prices)).containsExactly(transaction);
  }

  @Test
  void theEditsOfAnAttemptThatDidNotSucceedDoNotCount() {
    Caller.Attempt failed = statement();
    db.inTransaction(h -> parts.getInstance(Indexes.class).of(failed).drop(orders));
    ledger.apply(failed.op().id(), new Event.Revoked(1));
    Claim again = ledger.claim(failed.op().id());
    ledger.apply(again.operationId(), new Event.Started(2));
    ledger.apply(again.operationId(), new Event.Staged(2, ONE));

    assertThat(staged.edits(new Isolation(transaction, null, null))).isEmpty();
  }

  @Test
  void aNameThatWasTakenMeanwhileStopsTheIntent() {
    edit(index -> index.rename(orders, home, "archive"));
    table("archive");

    assertConflict(() -> store(commit(), prices), "main.default.archive");
    assertThat(ledger.get(transaction).committing()).isFalse();
  }

  @Test
  void noOtherNameChangesWhileItsIntentIsUnresolved() {
    edit(index -> index.rename(orders, home, "archive"));
    store(commit(), prices);

    assertThatThrownBy(() -> table("archive"))
        .isInstanceOfSatisfying(
            JunctionException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.UNAVAILABLE));
    ledger.apply(transaction, new Event.Lost(1, false));
    assertThat(table("archive").name()).isEqualTo("archive");
  }

  @Test
  void aDropDoesNotHideAWriteThatItHasNotSeen() {
    edit(index -> index.drop(orders));
    UUID other = otherEngine(orders);
    ledger.apply(other, new Event.Landed(1, PROOF));

    assertConflict(() -> store(commit(), prices), other.toString());
  }

  @Test
  void aTableTakesNoCommitWhileItsDropIsLanding() {
    edit(index -> index.drop(orders));
    store(commit(), prices);

    assertThatThrownBy(() -> otherEngine(orders)).hasMessageContaining("drops main.default.orders");
  }

  @Test
  void aRollbackCancelsItsStatementsAndFreesItsName() {
    edit(index -> index.createSchema(main, "mart", Map.of()));
    assertConflict(() -> begin("NIGHTLY"), "NIGHTLY");

    ledger.apply(
        transaction, new Event.Ended(0, StatementError.of(ErrorCode.CANCELLED, "A test."), PROOF));
    staged.tidied(transaction);

    assertThat(history.brief(transaction).statements())
        .map(Statement.Part::state)
        .containsExactly(State.CANCELLED);
    assertThat(db.one(Long.class, "SELECT count(*) FROM schemas WHERE catalog_id = ?", main.id()))
        .isEqualTo(1);
    assertConflict(this::statement, "takes no more statements");
    UUID next = begin("nightly");
    assertThat(transactions.find(ana.workspace().id(), "Nightly").orElseThrow().id())
        .isEqualTo(next);
  }

  @Test
  void statementsQueueOnTheirTransactionAndOnNoTable() {
    UUID first = statement().op().id();
    UUID second = open(StatementRequest.of("UPDATE"), planOn(orders).inTransaction(transaction));
    UUID outside = open(StatementRequest.of("UPDATE"), planOn(orders));

    assertThat(ledger.claim(second).waiting().blockedBy()).isEqualTo(first);
    assertThat(ledger.claim(outside).live()).isTrue();
    ledger.apply(first, new Event.Staged(1, ONE));
    assertThat(ledger.claim(second).live()).isTrue();
  }

  @Test
  void aMomentComesAfterEveryStoredIntentAndBeforeEveryLaterOne() {
    otherEngine(orders);
    long moment = operations.nextMoment(ana.workspace().id());
    otherEngine(prices);

    assertThat(operations.movesAfter(orders, moment)).isEmpty();
    assertThat(operations.movesAfter(prices, moment)).containsExactly(new Move(6, 7, null));
    assertThat(datasets.namedAfter(List.of(orders, table("newer")), moment))
        .map(Dataset::name)
        .contains("newer");
  }

  @Test
  void theStatementsOfADryRunInsideItDoNotCount() {
    UUID script =
        open(
            StatementRequest.script("…").withDryRun(true),
            Plan.ofTransaction(Statement.TRANSACTION, List.of()).inTransaction(transaction));
    stageDropIn(script, transaction);
    assertThat(staged.edits(new Isolation(transaction, null, null))).hasSize(1);

    ledger.apply(script, new Event.Ended(0, null, PROOF));

    assertThat(staged.edits(new Isolation(transaction, null, null))).isEmpty();
    assertThat(history.brief(transaction).tables()).isEmpty();
    assertThat(history.brief(script).tables()).hasSize(1);
  }

  @Test
  void aScriptCanStartOverAgainAndAgain() {
    UUID script =
        open(StatementRequest.script("…"), Plan.ofTransaction(Statement.TRANSACTION, List.of()));
    for (int run = 1; run < 4; run++) {
      stageDropIn(script, script);
      Event restart = new Event.Restarted(ledger.get(script).attempt());

      assertThat(ledger.apply(script, restart)).isTrue();
      assertThat(ledger.apply(script, restart)).isFalse();
      assertThat(transactions.get(script).run()).isEqualTo(run);
      assertThat(staged.edits(new Isolation(script, null, null))).isEmpty();
    }
  }

  @Test
  void aCommitQueuesOnlyBehindAWriteThatWasOvertakenBefore() {
    edit(index -> index.drop(orders));
    UUID earlier = open(StatementRequest.of("UPDATE"), planOn(orders));
    ledger.apply(transaction, new Event.CommitRequested());
    transactions.takeTurns(transaction);
    assertThat(ledger.turnOf(ledger.get(transaction))).isEmpty();

    ledger.apply(earlier, new Event.Overtaken());
    transactions.takeTurns(transaction);
    UUID later = open(StatementRequest.of("UPDATE"), planOn(orders));
    transactions.takeTurns(transaction);

    assertThat(ledger.claim(transaction).waiting().blockedBy()).isEqualTo(earlier);
    ledger.apply(earlier, new Event.Ended(0, null, PROOF));
    assertThat(ledger.claim(transaction).live()).isTrue();
    assertThat(ledger.claim(later).waiting().blockedBy()).isEqualTo(transaction);
  }

  @Test
  void anOwnerOfOneTableSeesOnlyWhatHasLandedThere() {
    var owner = new Rights.HeldGrant(orders.id(), null, null, null, Role.OWNER);
    Caller bob =
        new Caller.Token(new Rights(new Subject(ana.workspace(), "bob"), List.of(owner)), null);
    edit(index -> index.rename(orders, home, "a"));
    edit(index -> index.rename(prices, home, "secret"));
    UUID statement = history.brief(transaction).statements().get(0).id();
    store(commit(), orders);
    assertThat(history.find(bob, transaction)).isEmpty();
    assertThat(history.find(bob, statement)).isEmpty();

    ledger.apply(transaction, new Event.Landed(1, PROOF));

    Statement shown = history.find(bob, transaction).orElseThrow();
    assertThat(shown.sql()).isNull();
    assertThat(shown.tables()).map(Statement.Table::table).containsExactly("main.default.a");
    assertThat(history.find(new Caller.Admin(), transaction).orElseThrow().tables()).hasSize(2);
    assertThat(matchedIn(bob, "main.default.a", orders)).containsExactly("main.default.a TABLE");
    assertThat(historyOf(bob, "main.default.secret", prices)).isEmpty();

    // Another engine's commit to several tables has the first as its own.
    db.update(
        """
        UPDATE operations SET target = 'main.default.secret', target_key = 'main.default.secret', dataset_id = ?,
          snapshot_id = 7, affected_rows = '{"inserted": 9, "updated": 0, "deleted": 0}' WHERE id = ?
        """,
        prices.id(),
        transaction);
    assertThat(historyOf(bob, "main.default.secret", prices)).isEmpty();
    assertThat(history.find(bob, transaction).orElseThrow())
        .extracting(Statement::table, Statement::snapshotId, Statement::affectedRows)
        .containsOnlyNulls();
    assertThat(history.brief(transaction).table()).isEqualTo("main.default.secret");
  }

  @Test
  void aTablesHistoryMarksItsPartOfATransactionWhateverItIsCalledNow() {
    edit(index -> index.rename(orders, home, "a"));
    edit(index -> index.rename(prices, home, "b"));
    store(commit(), orders);
    ledger.apply(transaction, new Event.Landed(1, PROOF));
    Caller admin = new Caller.Admin();

    assertThat(matchedIn(admin, "main.default.c", orders)).containsExactly("main.default.a TABLE");
    assertThat(matchedIn(admin, "main.default.a", prices))
        .containsExactly("main.default.a NAME", "main.default.b TABLE");
    assertThat(matchedIn(admin, "main.default.b", null)).containsExactly("main.default.b NAME");
  }

  /** The transaction, if it is in the history of the table that has this name now. */
  private List<Statement> historyOf(Caller caller, String name, @Nullable Dataset now) {
    var filter =
        new History.Filter(null, name, now == null ? null : now.id(), null, null, null, null);
    return history.list(caller, filter, Long.MAX_VALUE, 50).stream()
        .map(History.Numbered::statement)
        .filter(entry -> entry.id().equals(transaction))
        .toList();
  }

  private List<String> matchedIn(Caller caller, String name, @Nullable Dataset now) {
    return historyOf(caller, name, now).get(0).tables().stream()
        .filter(part -> part.matched() != null)
        .map(part -> part.table() + " " + part.matched().name())
        .toList();
  }

  private void stageDropIn(UUID script, UUID root) {
    WriteRequest request =
        new WriteRequest(UUID.randomUUID(), ana.actor(), null, StatementRequest.of("DROP"), "api");
    parts
        .getInstance(Openings.class)
        .openInScript(
            ana, request, planOn(orders).inTransaction(root), "Spark", transactions.get(script));
    Caller.Attempt attempt =
        parts
            .getInstance(Attempts.class)
            .bindLocal(ledger.claim(request.operationId()), ana)
            .orElseThrow();
    parts.getInstance(Indexes.class).of(attempt).drop(orders);
    ledger.apply(request.operationId(), new Event.Staged(1, AffectedRows.NONE));
  }

  private Dataset table(String name) {
    datasets.adopt(home, name, List.of(home.id().toString()), name, "file:/" + name);
    return shared.find(main, "default", name).orElseThrow();
  }

  private UUID begin(String name) {
    return open(StatementRequest.begin(name), Plan.ofTransaction(Statement.TRANSACTION, List.of()));
  }

  private UUID open(StatementRequest request, Plan plan) {
    return parts
        .getInstance(Openings.class)
        .open(
            ana,
            new WriteRequest(UUID.randomUUID(), ana.actor(), null, request, "api"),
            plan,
            "Spark",
            Instant.now());
  }

  private static Plan planOn(Dataset table) {
    return new Plan(
        "UPDATE", Action.WRITE_DATA, table.fullName(), table.id(), table.id(), false, List.of());
  }

  private Caller.Attempt statement() {
    UUID id = open(StatementRequest.of("UPDATE"), planOn(orders).inTransaction(transaction));
    return parts.getInstance(Attempts.class).bindLocal(ledger.claim(id), ana).orElseThrow();
  }

  private void edit(Predicate<Index> change) {
    Caller.Attempt attempt = statement();
    assertThat(change.test(parts.getInstance(Indexes.class).of(attempt))).isTrue();
    ledger.apply(attempt.op().id(), new Event.Staged(1, AffectedRows.NONE));
  }

  private UUID commit() {
    ledger.apply(transaction, new Event.CommitRequested());
    ledger.apply(transaction, new Event.Started(ledger.claim(transaction).attempt()));
    return transaction;
  }

  private UUID otherEngine(Dataset table) {
    Caller engine = new Caller.Token(new Rights(ana, List.of()), null);
    UUID id =
        operations
            .open(
                Opening.of(
                    engine,
                    "COMMIT",
                    Action.WRITE_DATA,
                    table.fullName(),
                    table.id(),
                    Duration.ofMinutes(1)))
            .id();
    store(id, table);
    return id;
  }

  private void store(UUID id, Dataset table) {
    var request =
        new Intents.Request(
            table, new Intent(table.id(), 7L, List.of(), ONE), 1, "{}", new Move(6, 7, null));
    assertThat(
            parts
                .getInstance(Intents.class)
                .store(List.of(new Intents.Part(id, 1, List.of(request))))
                .stored())
        .isEqualTo(Intents.Stored.YES);
  }

  /** Each name, with its physical table or its view's text. */
  private List<String> contents(Index index) {
    return index.schemas(main).stream()
        .flatMap(schema -> index.list(schema).stream())
        .map(
            d ->
                d.schema()
                    + "."
                    + d.name()
                    + "="
                    + (d.isView() ? index.viewMetadata(d).orElseThrow() : d.upstreamName()))
        .toList();
  }

  private List<UUID> historyOf(Dataset table) {
    var filter =
        new History.Filter(
            ana.workspace().id(), "main.default.other", table.id(), null, null, null, null);
    return history
        .list(new Caller.Token(new Rights(ana, List.of()), null), filter, Long.MAX_VALUE, 10)
        .stream()
        .map(entry -> entry.statement().id())
        .toList();
  }

  private static void assertConflict(Runnable call, String naming) {
    assertThatThrownBy(call::run)
        .hasMessageContaining(naming)
        .isInstanceOfSatisfying(
            JunctionException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.CONFLICT));
  }
}
