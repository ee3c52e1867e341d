package io.junction.ledger.operation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.google.inject.Guice;
import com.google.inject.Injector;
import io.junction.contract.ErrorCode;
import io.junction.contract.Proof;
import io.junction.contract.StatementError;
import io.junction.contract.StatementRequest;
import io.junction.ledger.Lifetimes;
import io.junction.ledger.access.Secret;
import io.junction.ledger.access.Subject;
import io.junction.ledger.crash.EngineLosses;
import io.junction.ledger.crash.Loss;
import io.junction.ledger.db.Database;
import io.junction.ledger.index.CatalogEntry;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Datasets;
import io.junction.ledger.index.Schemas;
import io.junction.ledger.index.Workspaces;
import io.junction.postgres.TestPostgres;
import io.junction.protocol.Action;
import io.junction.protocol.Claim;
import io.junction.protocol.Plan;
import io.junction.protocol.WriteRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The ledger's compare-and-sets on real PostgreSQL, in the orders that stalled workers produce. */
class CompareAndSetTest {
  private static final Proof PROOF = new Proof(Proof.Kind.FENCE, "A test.");
  private static final StatementError FAILURE = StatementError.of(ErrorCode.SQL_ERROR, "A test.");
  private static final StatementRequest REQUEST = StatementRequest.of("UPDATE t SET v = 1");
  private static final long SEQUENCE_NUMBER = 5;

  @AutoClose private static final TestPostgres POSTGRES = new TestPostgres();
  private static final Database db = POSTGRES.ledger();
  private static Injector parts;

  private final Workspaces workspaces = parts.getInstance(Workspaces.class);
  private final Schemas schemas = parts.getInstance(Schemas.class);
  private final Datasets datasets = parts.getInstance(Datasets.class);
  private final Ledger ledger = parts.getInstance(Ledger.class);
  private final Openings openings = parts.getInstance(Openings.class);
  private final Attempts attempts = parts.getInstance(Attempts.class);
  private final Intents intents = parts.getInstance(Intents.class);
  private final Turns turns = parts.getInstance(Turns.class);

  private Subject ana;
  private Dataset table;

  @BeforeAll
  static void wire() {
    parts =
        Guice.createInjector(
            binder -> {
              binder.bind(Database.class).toInstance(db);
              binder.bind(Ledger.Waker.class).toInstance(workflowId -> {});
              binder
                  .bind(Lifetimes.class)
                  .toInstance(new Lifetimes(Duration.ofDays(30), Duration.ZERO, Duration.ZERO));
            });
  }

  @BeforeEach
  void createTable() {
    String name = UUID.randomUUID().toString();
    workspaces.create(name);
    ana = new Subject(workspaces.named(name), "ana");
    CatalogEntry main = schemas.findCatalog(ana.workspace().id(), "main").orElseThrow();
    datasets.adopt(schemas.find(main, "default").orElseThrow(), "t", List.of(name), "t", "file:/t");
    table = datasets.find(main, "default", "t").orElseThrow();
  }

  @Test
  void anAttemptIsBoundOnceAndNeverAfterItsRevocation() {
    Claim first = ledger.claim(open(null));
    assertThat(ledger.claim(first.operationId()).attempt()).isEqualTo(first.attempt());
    assertThat(bind(first)).isTrue();
    assertThat(bind(first)).isFalse();

    Claim second = ledger.claim(first.operationId());
    revoke(second);

    assertThat(bind(second)).isFalse();
  }

  @Test
  void onlyTheLiveAttemptStoresAnIntentAndOnlyOne() {
    Claim first = running();
    Claim second = ledger.claim(first.operationId());
    bind(second);
    revoke(first);

    assertThat(storeIntent(first)).isEqualTo(Intents.Stored.FENCED);
    assertThat(storeIntent(second)).isEqualTo(Intents.Stored.YES);
    assertThat(storeIntent(second)).isEqualTo(Intents.Stored.FENCED);
    assertThat(ledger.claim(first.operationId()).live()).isFalse();
  }

  @Test
  void anEntryWithAnIntentCannotBeAbortedAndAnAbortedOneTakesNoIntent() {
    Claim claim = running();
    UUID id = claim.operationId();
    storeIntent(claim);
    assertThat(ledger.apply(id, new Event.Ended(claim.attempt(), FAILURE, PROOF))).isFalse();
    assertThat(ledger.apply(id, new Event.Ended(claim.attempt(), null, PROOF))).isFalse();
    assertThat(ledger.apply(id, new Event.IndexChanged(claim.attempt(), PROOF))).isFalse();

    lose(ledger.get(id));

    assertThat(ledger.apply(id, new Event.Ended(claim.attempt() - 1, FAILURE, PROOF))).isFalse();
    assertThat(ledger.apply(id, new Event.Ended(claim.attempt(), FAILURE, PROOF))).isTrue();
    assertThat(storeIntent(claim)).isEqualTo(Intents.Stored.FENCED);
  }

  @Test
  void aVerdictOnAnOlderIntentLeavesTheNewerOneAlone() {
    Claim claim = running();
    storeIntent(claim);
    Operation older = ledger.get(claim.operationId());
    lose(older);
    storeIntent(claim);

    lose(older);
    ledger.apply(older.id(), new Event.Landed(older.state().intentSerial(), PROOF));

    assertThat(ledger.get(claim.operationId()).committing()).isTrue();
  }

  @Test
  void anExpiryAndAnIntentExcludeEachOther() {
    Claim claim = running();
    storeIntent(claim);
    assertThat(intents.allowExpiry(table, SEQUENCE_NUMBER)).isFalse();
    lose(ledger.get(claim.operationId()));

    assertThat(intents.allowExpiry(table, SEQUENCE_NUMBER)).isTrue();
    assertThat(storeIntent(claim)).isEqualTo(Intents.Stored.NUMBER_USED);
  }

  @Test
  void aKeyLastsThirtyDaysAfterItsWriteEnds() {
    UUID first = open("k");
    ledger.apply(first, new Event.Ended(0, null, PROOF));
    age(first, 29);
    assertThat(open("k")).isEqualTo(first);

    age(first, 31);

    assertThat(open("k")).isNotEqualTo(first);
  }

  @Test
  void aRequestThatStalledWhileItsTwinFailedDoesNotRun() {
    Instant acceptedAt = Instant.now();
    UUID twin = open("k");
    ledger.apply(twin, new Event.Ended(0, FAILURE, PROOF));

    assertThat(open("k", acceptedAt)).isEqualTo(twin);
    assertThat(openings.countOpen(ana.workspace().id())).isZero();
    assertThat(open("k")).isNotEqualTo(twin);
  }

  @Test
  void aFaultCountsOnceAndAStopOfSparkNotAtAll() {
    Claim first = running();
    assertThat(ledger.countFault(first)).isEqualTo(1);
    assertThat(ledger.countFault(first)).isEqualTo(1);

    revoke(first);
    Claim second = ledger.claim(first.operationId());
    new EngineLosses(db).record(second.operationId(), ana, "stop", Duration.ZERO);

    assertThat(second.attempt()).isEqualTo(2);
    assertThat(ledger.countFault(second)).isEqualTo(1);
  }

  @Test
  void unexpectedExceptionsAreCountedApartFromFaults() {
    Claim first = running();
    ledger.countFault(first);
    Claim second = runningAfter(first);

    assertThat(ledger.countUnexpected(second)).isEqualTo(1);
    assertThat(ledger.countUnexpected(second)).isEqualTo(1);
    assertThat(ledger.countUnexpected(runningAfter(second))).isEqualTo(2);
  }

  @Test
  void onlyAWriteThatWasOvertakenReservesItsTable() {
    Claim second = runningAfter(running());
    assertThat(turns.reserved(table)).isFalse();

    ledger.apply(second.operationId(), new Event.Overtaken());
    runningAfter(second);
    assertThat(turns.reserved(table)).isTrue();
  }

  @Test
  void aStopTakesInWhatSparkWasLatelyLeftWithAndOutlastsAHarmlessRun() {
    EngineLosses losses = new EngineLosses(db);
    UUID early = UUID.randomUUID();
    UUID late = UUID.randomUUID();
    UUID lost = UUID.randomUUID();
    losses.recordUnconfirmed(early, ana, "first", Duration.ZERO);
    losses.recordUnconfirmed(late, ana, "first", Duration.ZERO);
    db.run(
        h ->
            h.execute(
                "UPDATE spark_losses SET lost_at = now() - interval '3 minutes' WHERE statement_id = ?",
                early));

    losses.record(lost, ana, "first", Duration.ZERO);
    losses.record(lost, ana, "second", Duration.ZERO);
    losses.clear(lost, "second");

    assertThat(losses.ifInvolving(new Subject(ana.workspace(), "bo")))
        .filteredOn(loss -> loss.workspaceId().equals(ana.workspace().id()))
        .extracting(Loss::statementId, Loss::unconfirmed, Loss::cleared)
        .containsExactly(tuple(late, false, false), tuple(lost, false, true));
  }

  @Test
  void oneSuspectIsOnTrialAtATime() {
    EngineLosses losses = new EngineLosses(db);
    UUID one = UUID.randomUUID();
    UUID other = UUID.randomUUID();
    Duration limit = Duration.ofHours(1);

    assertThat(losses.beginTrial(one, limit)).isTrue();
    losses.endTrial(other, Duration.ZERO);
    losses.endTrial(one, limit);
    assertThat(losses.beginTrial(other, limit)).isFalse();

    // A trial whose worker has died ends at its limit.
    assertThat(losses.beginTrial(one, Duration.ZERO)).isTrue();
    assertThat(losses.trialRuns()).isFalse();
    assertThat(losses.beginTrial(other, limit)).isTrue();
  }

  private UUID open(String key) {
    return open(key, Instant.now());
  }

  private UUID open(String key, Instant acceptedAt) {
    Plan plan =
        new Plan(
            "UPDATE",
            Action.WRITE_DATA,
            table.fullName(),
            table.id(),
            table.id(),
            false,
            List.of());
    return openings.open(
        ana,
        new WriteRequest(UUID.randomUUID(), ana.actor(), key, REQUEST, "api"),
        plan,
        "Spark",
        acceptedAt);
  }

  private Claim running() {
    Claim claim = ledger.claim(open(null));
    bind(claim);
    return claim;
  }

  private Claim runningAfter(Claim last) {
    revoke(last);
    Claim next = ledger.claim(last.operationId());
    bind(next);
    return next;
  }

  private boolean bind(Claim claim) {
    return attempts.bind(
        claim, Secret.mint(Secret.Kind.ATTEMPT), UUID.randomUUID(), List.of(), null, "Spark");
  }

  private Intents.Stored storeIntent(Claim claim) {
    Intent intent = new Intent(table.id(), 7L, List.of(), null);
    var requests = List.of(new Intents.Request(table, intent, SEQUENCE_NUMBER, "{}", null));
    return intents
        .store(List.of(new Intents.Part(claim.operationId(), claim.attempt(), requests)))
        .stored();
  }

  private void revoke(Claim claim) {
    ledger.apply(claim.operationId(), new Event.Revoked(claim.attempt()));
  }

  private void lose(Operation op) {
    ledger.apply(op.id(), new Event.Lost(op.state().intentSerial(), false));
  }

  private static void age(UUID id, int days) {
    db.run(
        h ->
            h.execute(
                "UPDATE operations SET closed_at = now() - make_interval(days => ?) WHERE id = ?",
                days,
                id));
  }
}
