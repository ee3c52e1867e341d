package io.junction.ledger.operation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.junction.contract.ErrorCode;
import io.junction.contract.Proof;
import io.junction.contract.StatementError;
import io.junction.contract.StatementRequest;
import io.junction.ledger.Store;
import io.junction.ledger.access.Secret;
import io.junction.ledger.access.Subject;
import io.junction.ledger.crash.EngineLosses;
import io.junction.ledger.crash.Loss;
import io.junction.ledger.db.Database;
import io.junction.ledger.db.PostgresAddress;
import io.junction.ledger.index.CatalogEntry;
import io.junction.ledger.index.Dataset;
import io.junction.protocol.Action;
import io.junction.protocol.Claim;
import io.junction.protocol.Plan;
import io.junction.protocol.WriteRequest;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The ledger's compare-and-sets on real PostgreSQL, in the orders that stalled workers produce. */
class CompareAndSetTest {
  private static final Proof PROOF = new Proof(Proof.Kind.FENCE, "A test.");
  private static final StatementError FAILURE = StatementError.of(ErrorCode.SQL_ERROR, "A test.");
  private static final StatementRequest REQUEST = StatementRequest.of("UPDATE t SET v = 1");
  private static final Intents.Intent INTENT = new Intents.Intent("{}", 7L, 5, null, List.of());

  private static EmbeddedPostgres postgres;
  private static Store store;

  private Subject ana;
  private Dataset table;

  @BeforeAll
  static void startPostgres() throws IOException {
    postgres = EmbeddedPostgres.builder().setServerConfig("listen_addresses", "127.0.0.1").start();
    Database db =
        new Database(
            PostgresAddress.parse(
                "postgresql://postgres:unused@127.0.0.1:" + postgres.getPort() + "/postgres"));
    db.migrate();
    store = Store.on(db, Duration.ofDays(30), Duration.ofHours(1));
  }

  @AfterAll
  static void stopPostgres() throws IOException {
    store.db().close();
    postgres.close();
  }

  @BeforeEach
  void createTable() {
    String name = UUID.randomUUID().toString();
    store.workspaces().create(name);
    ana = new Subject(store.workspaces().named(name), "ana");
    CatalogEntry main = store.schemas().findCatalog(ana.workspace().id(), "main").orElseThrow();
    store
        .datasets()
        .adopt(
            store.schemas().find(main, "default").orElseThrow(),
            "t",
            List.of(name),
            "t",
            "file:/t");
    table = store.datasets().find(main, "default", "t").orElseThrow();
  }

  @Test
  void anAttemptIsBoundOnceAndNeverAfterItsRevocation() {
    Claim first = store.attempts().claim(open(null));
    assertThat(store.attempts().claim(first.operationId()).attempt()).isEqualTo(first.attempt());
    assertThat(bind(first)).isTrue();
    assertThat(bind(first)).isFalse();

    Claim second = store.attempts().claim(first.operationId());
    store.attempts().revoke(second.operationId(), second.attempt());

    assertThat(bind(second)).isFalse();
  }

  @Test
  void onlyTheLiveAttemptStoresAnIntentAndOnlyOne() {
    Claim first = running();
    Claim second = store.attempts().claim(first.operationId());
    bind(second);
    store.attempts().revoke(first.operationId(), first.attempt());

    assertThat(storeIntent(first)).isEqualTo(Intents.Stored.FENCED);
    assertThat(storeIntent(second)).isEqualTo(Intents.Stored.YES);
    assertThat(storeIntent(second)).isEqualTo(Intents.Stored.FENCED);
    assertThat(store.attempts().claim(first.operationId()).live()).isFalse();
  }

  @Test
  void anEntryWithAnIntentCannotBeAbortedAndAnAbortedOneTakesNoIntent() {
    Claim claim = running();
    UUID id = claim.operationId();
    storeIntent(claim);
    assertThat(store.closings().aborted(id, claim.attempt(), FAILURE, PROOF)).isFalse();
    assertThat(store.closings().noOp(id, claim.attempt(), PROOF)).isFalse();
    assertThat(store.closings().committed(id, PROOF)).isFalse();

    store.intents().lose(store.ledger().get(id));

    assertThat(store.closings().aborted(id, claim.attempt() - 1, FAILURE, PROOF)).isFalse();
    assertThat(store.closings().aborted(id, claim.attempt(), FAILURE, PROOF)).isTrue();
    assertThat(storeIntent(claim)).isEqualTo(Intents.Stored.FENCED);
  }

  @Test
  void aVerdictOnAnOlderIntentLeavesTheNewerOneAlone() {
    Claim claim = running();
    storeIntent(claim);
    Operation older = store.ledger().get(claim.operationId());
    store.intents().lose(older);
    storeIntent(claim);

    store.intents().lose(older);
    store.intents().land(older);

    assertThat(store.ledger().get(claim.operationId()).intent())
        .isEqualTo(Operation.IntentState.UNRESOLVED);
  }

  @Test
  void anExpiryAndAnIntentExcludeEachOther() {
    Claim claim = running();
    storeIntent(claim);
    assertThat(store.intents().allowExpiry(table, INTENT.sequenceNumber())).isFalse();
    store.intents().lose(store.ledger().get(claim.operationId()));

    assertThat(store.intents().allowExpiry(table, INTENT.sequenceNumber())).isTrue();
    assertThat(storeIntent(claim)).isEqualTo(Intents.Stored.NUMBER_USED);
  }

  @Test
  void aKeyLastsThirtyDaysAfterItsWriteEnds() {
    UUID first = open("k");
    store.closings().noOp(first, 0, PROOF);
    age(first, 29);
    assertThat(open("k")).isEqualTo(first);

    age(first, 31);

    assertThat(open("k")).isNotEqualTo(first);
  }

  @Test
  void aRequestThatStalledWhileItsTwinFailedDoesNotRun() {
    Instant acceptedAt = Instant.now();
    UUID twin = open("k");
    store.closings().aborted(twin, 0, FAILURE, PROOF);

    assertThat(open("k", acceptedAt)).isEqualTo(twin);
    assertThat(store.ledger().countOpen(ana.workspace().id())).isZero();
    assertThat(open("k")).isNotEqualTo(twin);
  }

  @Test
  void aFaultCountsOnceAndAStopOfSparkNotAtAll() {
    Claim first = running();
    assertThat(store.attempts().countFault(first)).isEqualTo(1);
    assertThat(store.attempts().countFault(first)).isEqualTo(1);

    store.attempts().revoke(first.operationId(), first.attempt());
    Claim second = store.attempts().claim(first.operationId());
    new EngineLosses(store.db()).record(second.operationId(), ana, "stop", Duration.ZERO);

    assertThat(second.attempt()).isEqualTo(2);
    assertThat(store.attempts().countFault(second)).isEqualTo(1);
  }

  @Test
  void unexpectedExceptionsAreCountedApartFromFaults() {
    Claim first = running();
    store.attempts().countFault(first);
    Claim second = runningAfter(first);

    assertThat(store.attempts().countUnexpected(second)).isEqualTo(1);
    assertThat(store.attempts().countUnexpected(second)).isEqualTo(1);
    assertThat(store.attempts().countUnexpected(runningAfter(second))).isEqualTo(2);
  }

  @Test
  void onlyAWriteThatWasOvertakenReservesItsTable() {
    Claim second = runningAfter(running());
    assertThat(store.targetReads().reserved(table)).isFalse();

    store.targetReads().reserve(second.operationId());
    runningAfter(second);
    assertThat(store.targetReads().reserved(table)).isTrue();
  }

  @Test
  void aStopTakesInWhatSparkWasLatelyLeftWithAndOutlastsAHarmlessRun() {
    EngineLosses losses = new EngineLosses(store.db());
    UUID early = UUID.randomUUID();
    UUID late = UUID.randomUUID();
    UUID lost = UUID.randomUUID();
    losses.recordUnconfirmed(early, ana, "first", Duration.ZERO);
    losses.recordUnconfirmed(late, ana, "first", Duration.ZERO);
    store
        .db()
        .run(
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
    EngineLosses losses = new EngineLosses(store.db());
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
    return store
        .openings()
        .open(
            ana,
            new WriteRequest(UUID.randomUUID(), ana.actor(), key, REQUEST, "api"),
            plan,
            "Spark",
            acceptedAt);
  }

  private Claim running() {
    Claim claim = store.attempts().claim(open(null));
    bind(claim);
    return claim;
  }

  private static Claim runningAfter(Claim last) {
    store.attempts().revoke(last.operationId(), last.attempt());
    Claim next = store.attempts().claim(last.operationId());
    bind(next);
    return next;
  }

  private static boolean bind(Claim claim) {
    return store
        .attempts()
        .bind(claim, Secret.mint(Secret.Kind.ATTEMPT), UUID.randomUUID(), List.of());
  }

  private Intents.Stored storeIntent(Claim claim) {
    return store.intents().store(claim.operationId(), claim.attempt(), table, INTENT);
  }

  private static void age(UUID id, int days) {
    store
        .db()
        .run(
            h ->
                h.execute(
                    "UPDATE operations SET closed_at = now() - make_interval(days => ?) WHERE id = ?",
                    days,
                    id));
  }
}
