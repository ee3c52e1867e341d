package io.junction.commit.append;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.junction.commit.ChangeSet;
import io.junction.commit.Commit;
import io.junction.commit.CommitResult;
import io.junction.commit.Committer;
import io.junction.commit.Draft;
import io.junction.commit.GroupCommits;
import io.junction.commit.IntentResolver;
import io.junction.commit.Refusals;
import io.junction.commit.Signature;
import io.junction.commit.recovery.RestorableLake;
import io.junction.commit.upstream.Upstream;
import io.junction.commit.upstream.UpstreamGateway;
import io.junction.ledger.access.Caller;
import io.junction.ledger.db.Database;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.operation.CommitQueue;
import io.junction.ledger.operation.Event;
import io.junction.ledger.operation.Ledger;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.Operations;
import io.junction.postgres.TestPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Group commit on PostgreSQL and the default catalog. */
class AppendsTest {
  @AutoClose private static final TestPostgres POSTGRES = new TestPostgres();
  private static final Database db = POSTGRES.ledger();

  @TempDir Path warehouse;
  private final List<UpdateTableRequest> sent = new CopyOnWriteArrayList<>();
  private RestorableLake lake;
  private Dataset orders;
  private Appends appends;

  /** How long it seems to take to write a snapshot. */
  private volatile long snapshotMillis;

  @BeforeEach
  void createTable() {
    lake = new RestorableLake(db, warehouse, true);
    orders = lake.create("create", "shop", "orders");
    AtomicLong clock = new AtomicLong();
    Waiter waiter =
        new Waiter() {
          @Override
          public void await(CompletableFuture<?> signal, Duration limit) {
            new Waiter.Blocking().await(signal, limit);
          }

          @Override
          public long millis() {
            return clock.addAndGet(snapshotMillis);
          }
        };
    appends =
        new Appends(
            lake.get(GroupCommits.class),
            lake.get(Refusals.class),
            lake.get(Operations.class),
            lake.get(CommitQueue.class),
            lake.get(UpstreamGateway.class),
            waiter,
            lake.get(GroupSizes.class));
  }

  @AfterEach
  void closeLake() {
    lake.close();
  }

  @Test
  void appendsThatWaitLandAsOneCommitAndEachKeepsItsSnapshotRowIdsAndKey() {
    alter(new MetadataUpdate.UpgradeFormatVersion(3));
    lake.backUp();
    List<Caller.Attempt> members = begin(4);

    List<CommitResult> results = together(members, () -> {}, any -> true);

    assertThat(results).hasOnlyElementsOfType(CommitResult.Landed.class);
    assertThat(sizesSent()).containsExactly(4);
    TableMetadata table = lake.load(orders);
    for (Caller.Attempt member : members) {
      Snapshot own = table.snapshot(entryOf(member).intents().get(0).snapshotId());
      assertThat(entryOf(member).committed()).isTrue();
      assertThat(Signature.operationOf(own)).contains(member.op().id().toString());
      assertThat(own.summary()).containsEntry("added-records", "2");
      assertThat(own.timestampMillis()).isEqualTo(table.currentSnapshot().timestampMillis());
    }
    assertThat(table.currentSnapshot().summary()).containsEntry("total-records", "10");
    assertThat(new Draft(table, lake.storage.io()).table().newScan().planFiles())
        .extracting(task -> task.file().firstRowId())
        .containsExactlyInAnyOrder(0L, 2L, 4L, 6L, 8L);

    lake.restore();
    assertThat(lake.catchUp()).isTrue();
    for (int i = 0; i < members.size(); i++) {
      assertThat(lake.holderOf("member " + i)).contains(members.get(i).op().id());
    }
  }

  @Test
  void onSlowStorageAGroupTakesOnlyWhatItCanWriteInASecond() {
    snapshotMillis = 400;
    List<Caller.Attempt> members = begin(5);

    together(members, () -> {}, any -> true);

    assertThat(sizesSent()).containsExactly(3, 2);
    assertLanded(members.toArray(Caller.Attempt[]::new));
  }

  @Test
  void aGroupThatIsStuckIsOvertaken() {
    List<Caller.Attempt> members = begin(1);

    together(members, () -> awaitThat(() -> entryOf(members.get(0)).committed()), any -> true);

    assertLanded(members.get(0));
  }

  @Test
  void aMemberThatIsCancelledWhileItWaitsIsLeftOut() throws IOException {
    List<Caller.Attempt> members = begin(3);

    List<CommitResult> results = together(members, () -> cancel(members.get(1)), any -> true);

    assertThat(results.get(1)).isInstanceOf(CommitResult.Refused.class);
    assertThat(entryOf(members.get(1)).state().intentSerial()).isZero();
    assertLanded(members.get(0), members.get(2));
    assertNoMetadataIsLeftOver();
  }

  @Test
  void theUpstreamsRefusalOfOneMemberEndsNoOther() throws IOException {
    List<Caller.Attempt> members = begin(3);
    String refused = members.get(1).op().id().toString();

    List<CommitResult> results =
        together(
            members,
            () -> {},
            request -> {
              if (signersOf(Commit.of(request).snapshots()).contains(refused)) {
                throw new BadRequestException("It is too large");
              }
              return true;
            });

    assertThat(sizesSent().get(0)).isEqualTo(3);
    assertThatThrownBy(results.get(1)::orThrow).hasMessageContaining("It is too large");
    assertLanded(members.get(0), members.get(2));
    assertNoMetadataIsLeftOver();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anyMemberResolvesAGroupWhoseSenderIsGone(boolean oneIsCancelled) {
    List<Caller.Attempt> members = begin(3);
    List<CommitResult> results =
        together(members, () -> {}, request -> !lake.failing.add(Upstream.nameOf(orders)));
    assertThat(results).hasOnlyElementsOfType(CommitResult.Unknown.class);
    lake.failing.clear();
    lake.delivers = any -> true;
    if (oneIsCancelled) {
      cancel(members.get(1));
    }

    lake.get(IntentResolver.class).resolve(members.get(2).op().id());

    assertThat(members).noneMatch(member -> entryOf(member).committing());
    assertThatThrownBy(() -> lake.bypass.commit(Upstream.nameOf(orders), sent.get(0)))
        .isInstanceOf(CommitFailedException.class);
    assertLanded(oneIsCancelled ? new Caller.Attempt[0] : members.toArray(Caller.Attempt[]::new));
    assertThat(members).allMatch(member -> entryOf(member).committed() != oneIsCancelled);
  }

  @Test
  void anAppendIsMadeAgainOnANewHeadUnlessItsColumnsAreGone() throws IOException {
    TableMetadata seen = lake.get(UpstreamGateway.class).load(orders);
    List<Caller.Attempt> members = begin(2);
    lake.bypass.commit(Upstream.nameOf(orders), lake.append(orders).request());

    assertThat(append(members.get(0), seen)).isInstanceOf(CommitResult.Landed.class);
    alter(
        new MetadataUpdate.AddSchema(
            new Schema(Types.NestedField.optional(2, "other", Types.IntegerType.get()))),
        new MetadataUpdate.SetCurrentSchema(-1));

    assertThat(append(members.get(1), seen)).isInstanceOf(CommitResult.Conflict.class);
    assertThat(lake.rows(orders)).isEqualTo(2);
    assertNoMetadataIsLeftOver();
  }

  @Test
  void manifestsAreMergedAndTheCatalogKnowsWhatItsFileHolds() throws IOException {
    alter(new MetadataUpdate.SetProperties(Map.of("commit.manifest.min-count-to-merge", "5")));

    for (Caller.Attempt attempt : begin(20)) {
      TableMetadata after = append(attempt, lake.load(orders)).orThrow().tables().get(0);

      assertThat(after.currentSnapshot().allManifests(lake.storage.io())).hasSizeLessThan(5);
      assertThat(TableMetadataParser.toJson(after))
          .isEqualTo(
              TableMetadataParser.toJson(
                  TableMetadataParser.read(lake.storage.io(), after.metadataFileLocation())));
    }

    assertThat(lake.rows(orders)).isEqualTo(20);
    assertNoMetadataIsLeftOver();
  }

  @Test
  void appendsWaitForTheNextTryOfAnEngineThatHasLost() {
    List<Caller.Attempt> members = begin(2);
    Caller engine = new Caller.Token(members.get(0).rights(), null);
    Committer committer = lake.get(Committer.class);
    ChangeSet overtaken = ChangeSet.of(orders, List.of(), lake.append(orders));
    append(members.get(0), lake.load(orders)).orThrow();
    ChangeSet again = ChangeSet.of(orders, List.of(), lake.append(orders));
    assertThat(committer.commit(engine, overtaken)).isInstanceOf(CommitResult.Conflict.class);

    Running next = start(members.get(1));
    awaitThat(() -> next.isIn("pause") || next.result().isDone());

    assertThat(committer.commit(engine, again)).isInstanceOf(CommitResult.Landed.class);
    assertThat(next.result().join()).isInstanceOf(CommitResult.Landed.class);
    assertThat(lake.rows(orders)).isEqualTo(3);
    assertThat(lake.get(CommitQueue.class).isEmpty(orders)).isTrue();
  }

  @Test
  void aWorkerHasAPlaceInTheQueueOnlyFromALossUntilItLands() {
    List<Boolean> queueWasEmpty = new CopyOnWriteArrayList<>();
    lake.delivers =
        request -> {
          queueWasEmpty.add(lake.get(CommitQueue.class).isEmpty(orders));
          if (queueWasEmpty.size() == 1) {
            lake.bypass.commit(Upstream.nameOf(orders), lake.append(orders).request());
          }
          return true;
        };

    begin(2).forEach(member -> append(member, lake.load(orders)).orThrow());

    assertThat(queueWasEmpty).containsExactly(true, false, true);
    assertThat(lake.rows(orders)).isEqualTo(3);
  }

  private record Running(Thread thread, CompletableFuture<CommitResult> result) {
    boolean isIn(String method) {
      return Stream.of(thread.getStackTrace())
          .anyMatch(
              at ->
                  at.getClassName().startsWith("io.junction") && at.getMethodName().equals(method));
    }
  }

  /**
   * Holds an append's commit until the members wait behind it. The catalog gets the later commits
   * that pass the test.
   */
  private List<CommitResult> together(
      List<Caller.Attempt> members, Runnable whileWaiting, Predicate<UpdateTableRequest> delivers) {
    CompletableFuture<Boolean> held = new CompletableFuture<>();
    CompletableFuture<Boolean> released = new CompletableFuture<>();
    lake.delivers =
        request ->
            held.complete(true) ? released.join() : sent.add(request) && delivers.test(request);
    Running first = start(lake.beginInsert("first", orders));
    awaitThat(held::isDone);
    List<Running> waiting = members.stream().map(this::start).toList();
    awaitThat(() -> waiting.stream().allMatch(member -> member.isIn("await")));
    whileWaiting.run();
    released.complete(true);
    first.result().join().orThrow();
    return waiting.stream().map(member -> member.result().join()).toList();
  }

  private static void awaitThat(Callable<Boolean> condition) {
    await().pollInterval(Duration.ofMillis(5)).atMost(Duration.ofSeconds(30)).until(condition);
  }

  private Running start(Caller.Attempt attempt) {
    TableMetadata seen = lake.load(orders);
    CompletableFuture<CommitResult> result = new CompletableFuture<>();
    Thread thread = new Thread(() -> result.complete(append(attempt, seen)));
    thread.setUncaughtExceptionHandler((any, e) -> result.completeExceptionally(e));
    thread.start();
    return new Running(thread, result);
  }

  private CommitResult append(Caller.Attempt attempt, TableMetadata seen) {
    DataFile file =
        DataFiles.builder(seen.spec())
            .withPath(seen.location() + "/data/" + UUID.randomUUID() + ".parquet")
            .withFileSizeInBytes(1)
            .withRecordCount(2)
            .build();
    return appends.commit(attempt, orders, seen, List.of(file));
  }

  private List<Caller.Attempt> begin(int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> lake.beginInsert("member " + i, orders))
        .toList();
  }

  private void alter(MetadataUpdate... updates) {
    lake.bypass.commit(
        Upstream.nameOf(orders), new UpdateTableRequest(List.of(), List.of(updates)));
  }

  private void cancel(Caller.Attempt attempt) {
    lake.get(Ledger.class).apply(attempt.op().id(), new Event.CancelRequested());
  }

  private Operation entryOf(Caller.Attempt attempt) {
    return lake.get(Ledger.class).get(attempt.op().id());
  }

  private List<Integer> sizesSent() {
    return sent.stream().map(request -> Commit.of(request).snapshots().size()).toList();
  }

  private static List<String> signersOf(List<Snapshot> snapshots) {
    return snapshots.stream().flatMap(one -> Signature.operationOf(one).stream()).toList();
  }

  /** The table has the file of the append that was held, and one of each of these. */
  private void assertLanded(Caller.Attempt... members) {
    assertThat(lake.rows(orders)).isEqualTo(1 + members.length);
    for (Caller.Attempt member : members) {
      assertThat(signersOf(lake.load(orders).snapshots()))
          .containsOnlyOnce(member.op().id().toString());
      assertThat(entryOf(member).committed()).isTrue();
    }
  }

  private void assertNoMetadataIsLeftOver() throws IOException {
    Set<String> named = new HashSet<>();
    for (Snapshot snapshot : lake.load(orders).snapshots()) {
      named.add(nameOf(snapshot.manifestListLocation()));
      snapshot.allManifests(lake.storage.io()).forEach(one -> named.add(nameOf(one.path())));
    }
    try (Stream<Path> files = Files.walk(warehouse)) {
      assertThat(files.map(file -> nameOf(file.toString())).filter(name -> name.endsWith(".avro")))
          .containsExactlyInAnyOrderElementsOf(named);
    }
  }

  private static String nameOf(String location) {
    return location.substring(location.lastIndexOf('/') + 1);
  }
}
