package io.junction.commit.recovery;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.junction.commit.Commit;
import io.junction.commit.MaintenanceEntries;
import io.junction.commit.Settlement;
import io.junction.commit.Signature;
import io.junction.commit.upstream.Upstream;
import io.junction.commit.upstream.UpstreamGateway;
import io.junction.contract.AffectedRows;
import io.junction.contract.ErrorCode;
import io.junction.contract.Json;
import io.junction.contract.Outcome;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.contract.StatementError;
import io.junction.contract.StatementRequest;
import io.junction.ledger.access.Caller;
import io.junction.ledger.db.Database;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Datasets;
import io.junction.ledger.index.Dropped;
import io.junction.ledger.operation.History;
import io.junction.ledger.operation.Ledger;
import io.junction.ledger.operation.Openings;
import io.junction.postgres.TestPostgres;
import io.junction.protocol.Plan;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.TableMetadata;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A ledger that is restored from a backup older than the lake, with either kind of catalog. */
class RecoveryTest {
  private static final StatementError GONE = StatementError.of(ErrorCode.ABANDONED, "It is gone.");

  @AutoClose private static final TestPostgres POSTGRES = new TestPostgres();
  private static final Database db = POSTGRES.ledger();

  @TempDir Path warehouse;
  private RestorableLake lake;
  private Dataset orders;

  @AfterEach
  void closeLake() {
    lake.close();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theFirstCommitFindsTheLostWritesAndAResendThatHadOpenedNeverLands(boolean ownCatalog) {
    start(ownCatalog);
    lake.backUp();
    UUID lost = lake.insert("lost", orders);
    long snapshot = lake.load(orders).currentSnapshot().snapshotId();
    lake.restore();
    // As an attempt does. The worker would else judge by what it saw before the restore.
    lake.get(UpstreamGateway.class).load(orders);
    Caller.Attempt resend = lake.beginInsert("lost", orders);

    assertThatThrownBy(() -> lake.land(resend, orders)).isNotNull();

    assertThat(lake.rows(orders)).isEqualTo(1);
    assertThat(lake.get(Ledger.class).get(resend.op().id()).mayRun()).isFalse();
    assertThat(lake.holderOf("lost")).contains(lost);
    Statement entry = entry(lost);
    assertThat(entry.state()).isEqualTo(State.SUCCEEDED);
    assertThat(entry.table()).isEqualTo("main.default.orders");
    assertThat(entry.snapshotId()).isEqualTo(snapshot);
    assertThat(entry.affectedRows()).isEqualTo(new AffectedRows(1, 0, 0));
    assertThatThrownBy(
            () -> lake.get(Openings.class).holderOfKey(lake.ana, "lost", StatementRequest.of("x")))
        .hasMessageContaining("different request");
    assertThat(lake.get(Recovery.class).heldSince(orders)).isPresent();
    assertThat(lake.catchUp()).isFalse();
    lake.insert("next", orders);
    assertThat(lake.rows(orders)).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void entriesThatWereOpenInTheBackupAreNotGivenUpIfTheyLanded(boolean ownCatalog) {
    start(ownCatalog);
    Caller.Attempt insert = lake.beginInsert("insert", orders);
    Caller.Attempt idle = lake.beginInsert("idle", orders);
    Caller.Attempt create = lake.beginCreate("create", "default", "fresh");
    Dataset fresh = lake.stage(create, "default", "fresh");
    lake.backUp();
    lake.land(insert, orders);
    lake.create(create, fresh);
    lake.restore();

    Stream.of(create, insert, idle).forEach(a -> lake.get(Settlement.class).giveUp(a.op(), GONE));

    assertThat(Stream.of(create, insert, idle).map(a -> entry(a.op().id()).outcome()))
        .containsExactly(Outcome.COMMITTED, Outcome.COMMITTED, Outcome.ABORTED);
    assertThat(lake.rows(orders)).isEqualTo(1);
    assertThat(lake.rows(lake.named("default", "fresh").orElseThrow())).isZero();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void lostTablesGetTheirNamesUnlessTheBackupHasGivenThemAway(boolean ownCatalog) {
    start(ownCatalog);
    lake.backUp();
    Dataset teas = lake.create("teas", "sales", "teas");
    UUID insert = lake.insert("insert", teas);
    lake.get(Datasets.class).drop(orders);
    Dataset second = lake.create("second", "default", "orders");
    lake.restore();

    lake.catchUp();

    assertThat(lake.named("sales", "teas").map(Dataset::id)).contains(teas.id());
    assertThat(lake.rows(teas)).isEqualTo(1);
    assertThat(lake.holderOf("teas")).contains(teas.operationId());
    assertThat(lake.holderOf("insert")).contains(insert);
    assertThat(lake.named("default", "orders").map(Dataset::id)).contains(orders.id());
    String given = lake.get(Datasets.class).find(second.id()).orElseThrow().name();
    assertThat(given).startsWith("orders_recovered_");
    assertThat(entry(second.operationId()).warnings()).anyMatch(text -> text.contains(given));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void keysOutliveTheirSnapshotsAndTheOldMetadataFile(boolean ownCatalog) {
    start(ownCatalog);
    lake.backUp();
    String backedUp = lake.load(orders).metadataFileLocation();
    UUID trimmed = lake.insert("trimmed", orders);
    long snapshot = lake.load(orders).currentSnapshot().snapshotId();
    lake.insert("kept", orders);
    try (var trim = lake.get(MaintenanceEntries.class).open(orders, "junction", "TRIM")) {
      trim.commit(
              head ->
                  Commit.to(head).updating(new MetadataUpdate.RemoveSnapshots(Set.of(snapshot))),
              () -> true)
          .orThrow();
    }
    lake.storage.io().deleteFile(backedUp);
    lake.restore();

    lake.catchUp();

    assertThat(lake.load(orders).snapshots()).hasSize(1);
    assertThat(lake.rows(orders)).isEqualTo(2);
    assertThat(lake.holderOf("trimmed")).contains(trimmed);
    Path saved = warehouse.resolve("signatures/" + lake.ana.workspace().id());
    lake.get(RemovedSeals.class).prune(RestorableLake.KEYS, () -> {});
    assertThat(saved).isNotEmptyDirectory();
    lake.get(RemovedSeals.class).prune(Duration.ZERO, () -> {});
    assertThat(saved).isEmptyDirectory();
  }

  @Test
  void aKeyThatWasPrunedAndUsedAgainGoesToItsLastWrite() {
    start(false);
    UUID first = lake.insert("key", orders);
    lake.backUp();
    db.update("UPDATE operations SET holds_key = false WHERE id = ?", first);
    UUID second = lake.insert("key", orders);
    lake.restore();

    lake.catchUp();

    assertThat(lake.holderOf("key")).contains(second);
    assertThat(lake.rows(orders)).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aChangeSetIsRecoveredWholeOrNotAtAll(boolean workerDiedHalfWay) {
    start(false);
    Dataset prices = lake.create("prices", "default", "prices");
    lake.backUp();
    UUID script =
        lake.land(
            lake.begin("script", Plan.ofTransaction(Statement.TRANSACTION, List.of())),
            orders,
            prices);
    if (workerDiedHalfWay) {
      lake.storage.io().deleteFile(lake.load(prices).metadataFileLocation());
    }
    lake.restore();

    lake.catchUp();

    assertThat(List.of(lake.rows(orders), lake.rows(prices)))
        .containsOnly(workerDiedHalfWay ? 0L : 1L);
    assertThat(lake.holderOf("script").orElse(null)).isEqualTo(workerDiedHalfWay ? null : script);
  }

  @Test
  void aTableThatItsOperationGaveUpStaysWithoutAName() {
    start(false);
    Caller.Attempt create = lake.beginCreate("create", "default", "late");
    Dataset late = lake.stage(create, "default", "late");
    db.update("UPDATE operations SET intent_serial = 1 WHERE id = ?", create.op().id());
    lake.backUp();
    db.update("UPDATE operations SET intent_serial = 0 WHERE id = ?", create.op().id());
    lake.create(create, late);
    lake.restore();

    lake.catchUp();

    assertThat(lake.named("default", "late")).isEmpty();
    assertThat(entry(create.op().id()).outcome()).isEqualTo(Outcome.OPEN);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aSealHidesItsKeyAndOpensNowhereElse(boolean ownCatalog) {
    start(ownCatalog);
    lake.backUp();
    UUID real = lake.insert("a-secret-key", orders);
    String seal = lake.load(orders).currentSnapshot().summary().get(Signature.SEAL);
    assertThat(new String(Base64.getUrlDecoder().decode(seal), ISO_8859_1))
        .doesNotContain("a-secret-key");
    UUID forged = UUID.randomUUID();
    commitPastTheFace(forged, seal);
    commitPastTheFace(real, "not a seal");
    lake.restore();

    lake.catchUp();

    assertThat(lake.get(History.class).findBrief(forged)).isEmpty();
    assertThat(lake.holderOf("a-secret-key")).contains(real);
    // The default catalog cannot tell whether the other writer's files were ever committed.
    assertThat(lake.rows(orders)).isEqualTo(ownCatalog ? 3 : 1);
  }

  @Test
  void aTableThatCannotBeReadStopsOnlyItsOwnWrites() {
    start(true);
    Dataset prices = lake.create("prices", "default", "prices");
    lake.backUp();
    UUID lost = lake.insert("lost", orders);
    lake.restore();
    lake.failing.add(Upstream.nameOf(orders));

    lake.insert("other", prices);
    assertThat(lake.get(Recovery.class).heldSince(orders)).isPresent();
    lake.failing.clear();
    assertThatThrownBy(() -> lake.insert("lost", orders)).isNotNull();

    assertThat(lake.rows(orders)).isEqualTo(1);
    assertThat(lake.holderOf("lost")).contains(lost);
  }

  @Test
  void aTableThatWasUndroppedAndWrittenComesBackAndNoOtherIsPurgedAtOnce() {
    start(false);
    Dataset prices = lake.create("prices", "default", "prices");
    String stage =
        "UPDATE datasets SET state = ?, dropped_at = now() - interval '1 year' WHERE id IN (?, ?)";
    db.update(stage, "dropped", orders.id(), prices.id());
    lake.backUp();
    db.update(stage, "live", orders.id(), prices.id());
    lake.insert("lost", orders);
    lake.restore();

    lake.catchUp();

    assertThat(lake.rows(lake.named("default", "orders").orElseThrow())).isEqualTo(1);
    assertThat(lake.get(Dropped.class).markForPurge(Duration.ofDays(7)))
        .doesNotContain(orders.id(), prices.id());
  }

  @Test
  void aLedgerThatLacksNothingIsLeftAsItIs() {
    start(false);
    UUID insert = lake.insert("insert", orders);
    String file = lake.load(orders).metadataFileLocation();
    lake.backUp();
    lake.restore();

    assertThat(lake.catchUp()).isTrue();

    assertThat(lake.load(orders).metadataFileLocation()).isEqualTo(file);
    assertThat(entry(insert).warnings()).isEmpty();
    assertThat(lake.get(Recovery.class).heldSince(orders)).isEmpty();
  }

  private void start(boolean ownCatalog) {
    lake = new RestorableLake(db, warehouse, ownCatalog);
    orders = lake.create("orders", "default", "orders");
  }

  private Statement entry(UUID id) {
    return lake.get(History.class).brief(id);
  }

  private void commitPastTheFace(UUID operationId, String seal) {
    TableMetadata base = lake.load(orders);
    Snapshot plain = lake.append(orders).snapshots().get(0);
    ObjectNode json = Json.read(SnapshotParser.toJson(plain), ObjectNode.class);
    Map.of(
            Signature.OPERATION_ID,
            operationId.toString(),
            Signature.PRINCIPAL,
            "ana",
            Signature.SEAL,
            seal)
        .forEach(json.withObjectProperty("summary")::put);
    Commit commit = Commit.to(base).addingToMain(base, SnapshotParser.fromJson(json.toString()));
    lake.bypass.commit(Upstream.nameOf(orders), commit.request());
  }
}
