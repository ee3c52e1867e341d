package io.junction.face;

import static org.assertj.core.api.Assertions.assertThat;

import io.junction.commit.Commit;
import io.junction.commit.CommitFiles;
import io.junction.commit.CommitResult;
import io.junction.commit.Draft;
import io.junction.commit.MaintenanceEntries;
import io.junction.commit.MaintenanceEntry;
import io.junction.commit.storage.Storage;
import io.junction.commit.upstream.UpstreamCommits;
import io.junction.contract.Outcome;
import io.junction.ledger.access.Grants;
import io.junction.ledger.access.Role;
import io.junction.ledger.access.Tokens;
import io.junction.ledger.db.Database;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Datasets;
import io.junction.ledger.index.Schemas;
import io.junction.ledger.operation.Ledger;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.StreamSupport;
import org.apache.commons.io.function.Uncheck;
import org.apache.iceberg.BaseTransaction;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.catalog.TableCommit;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequestParser;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Upkeep's commits beside those of other engines, which take no turn. */
class UpkeepBesideEnginesTest {
  private static final TableIdentifier NAME = TableIdentifier.of("default", "t");
  private static final Schema COLUMNS =
      new Schema(Types.NestedField.optional(1, "id", Types.IntegerType.get()));

  @RegisterExtension final Kit kit = new Kit();

  private Table table;
  private Dataset dataset;
  private MaintenanceEntries entries;

  @BeforeEach
  void createTable() {
    table = kit.catalog().buildTable(NAME, COLUMNS).withProperty("format-version", "3").create();
    append("a");
    append("b");
    var main = kit.get(Schemas.class).findCatalog(kit.workspace().id(), "main").orElseThrow();
    dataset = kit.get(Datasets.class).find(main, "default", "t").orElseThrow();
    entries = kit.get(MaintenanceEntries.class);
  }

  @Test
  void anAppendThatOnlyCompactionsOvertookLandsOnceWithItsSummary() throws Exception {
    String stale = request(t -> t.newAppend().appendFile(data("c")).set("epoch", "7").commit());
    UUID first = land(base -> mergeInto("ab", base));
    land(base -> mergeInto("again", base));

    assertThat(List.of(send(stale), send(stale))).containsOnly(200);

    assertThat(files()).containsExactlyInAnyOrder("again", "c");
    assertThat(table.currentSnapshot().summary()).containsEntry("epoch", "7");
    assertThat(table.snapshots())
        .map(snapshot -> snapshot.summary().get("carbon.operation-id"))
        .hasSize(5)
        .contains(first.toString());
    assertThat(table.currentSnapshot().addedDataFiles(table.io()))
        .map(DataFile::firstRowId)
        .containsExactly(table.currentSnapshot().firstRowId());
  }

  @Test
  void anAppendThatAUserOvertookAndAnyOtherChangeOfRowsGetTheirConflict() throws Exception {
    String append = request(t -> t.newAppend().appendFile(data("c")).commit());
    append("d");
    String delete = request(t -> t.newDelete().deleteFile(data("a")).commit());
    land(base -> mergeInto("abd", base));

    assertThat(List.of(send(append), send(delete))).containsOnly(409);

    assertThat(files()).containsExactly("abd");
  }

  @Test
  void anAppendThatWasVoidedStaysLost() throws Exception {
    String stalled = request(t -> t.newAppend().appendFile(data("c")).commit());
    try (MaintenanceEntry filler = entries.open(dataset, "junction", "VOID")) {
      filler
          .commit(
              base -> kit.get(CommitFiles.class).withEmptySnapshot(Commit.to(base), base),
              () -> true)
          .orThrow();
    }
    land(base -> mergeInto("ab", base));

    assertThat(send(stalled)).isEqualTo(409);

    assertThat(files()).containsExactly("ab");
  }

  @Test
  void aCompactionWaitsForABranchThatMainMayBeMovedTo() {
    table.newAppend().appendFile(data("c")).toBranch("audit").commit();
    assertThat(whyWait(true).orElseThrow()).contains("audit");

    append("d");
    assertThat(whyWait(true)).isEmpty();
  }

  @Test
  void anObjectionAtTheLastMomentStopsIt() {
    try (MaintenanceEntry entry = entries.open(dataset, "ana", "COMPACT")) {
      CommitResult result =
          entry.commit(base -> mergeInto("ab", base), () -> true, () -> Optional.of("Claimed."));
      assertThat(result).isInstanceOf(CommitResult.Conflict.class);
    }
    assertThat(files()).containsExactlyInAnyOrder("a", "b");
  }

  @Test
  void aTrimSparesASnapshotThatIsTaggedUnderIt() {
    long oldest = table.currentSnapshot().parentId();
    AtomicInteger tries = new AtomicInteger();

    UUID id =
        land(
            base -> {
              if (tries.incrementAndGet() == 1) {
                table.manageSnapshots().createTag("audited", oldest).commit();
              }
              return base.ref("audited") != null
                  ? Commit.to(base)
                  : Commit.to(base).updating(new MetadataUpdate.RemoveSnapshots(Set.of(oldest)));
            });

    table.refresh();
    assertThat(table.refs()).containsKey("audited");
    assertThat(kit.get(Ledger.class).get(id).outcome()).isEqualTo(Outcome.NO_OP);
  }

  @Test
  void aCompactionIsMadeAgainOnAnAppendThatGotThereFirst() {
    AtomicInteger tries = new AtomicInteger();

    land(
        base -> {
          if (tries.incrementAndGet() == 1) {
            append("c");
          }
          return mergeInto("try" + tries, base);
        });

    assertThat(files()).containsExactly("try2");
  }

  @Test
  void anEntryThatRatifyMayHaveTakenOverLandsNothing() {
    try (MaintenanceEntry entry = entries.open(dataset, "ana", "COMPACT")) {
      assertThat(entry.renew()).isTrue();
      kit.get(Database.class)
          .update("UPDATE operations SET deadline = now() WHERE id = ?", entry.id());

      assertThat(entry.renew()).isFalse();
      assertThat(entry.commit(base -> mergeInto("ab", base), () -> true))
          .isInstanceOf(CommitResult.Refused.class);
    }
    assertThat(files()).containsExactlyInAnyOrder("a", "b");
  }

  @Test
  void theScheduleWaitsForAnEngineThatMayBeRewritingFiles() {
    kit.get(Grants.class).grant("bo", Role.READER, kit.workspace());
    String reader = kit.get(Tokens.class).create(kit.workspace(), "bo", false).token();
    kit.open("bo", Map.of("header.Authorization", "Bearer " + reader)).loadTable(NAME);
    assertThat(whyWait(false)).isEmpty();

    kit.get(Database.class)
        .update(
            "UPDATE engine_reads SET last_at = last_at - interval '3 seconds' WHERE dataset_id = ?",
            dataset.id());
    assertThat(whyWait(false)).isEmpty();
    table.refresh();
    assertThat(whyWait(false)).isPresent();
    assertThat(whyWait(true)).isEmpty();

    append("c");
    assertThat(whyWait(false)).isEmpty();

    table.newDelete().deleteFile(data("a")).commit();
    append("d");
    assertThat(whyWait(false)).isPresent();
    kit.get(Database.class)
        .update(
            "UPDATE engine_reads SET first_at = now() - interval '61 minutes' WHERE dataset_id = ?",
            dataset.id());
    assertThat(whyWait(false)).isEmpty();
  }

  private UUID land(Function<TableMetadata, Commit> onHead) {
    try (MaintenanceEntry entry = entries.open(dataset, "ana", "COMPACT")) {
      entry.commit(onHead, () -> true).orThrow();
      return entry.id();
    }
  }

  private Commit mergeInto(String name, TableMetadata base) {
    Table draft = new Draft(base, kit.get(Storage.class).io()).table();
    RewriteFiles rewrite = draft.newRewrite().addFile(data(name));
    draft.newScan().planFiles().forEach(task -> rewrite.deleteFile(task.file()));
    return Commit.to(base).addingToMain(base, rewrite.apply());
  }

  /** As from an engine that does not load the table again before it commits. */
  private String request(Consumer<Transaction> change) {
    BaseTransaction transaction = (BaseTransaction) table.newTransaction();
    change.accept(transaction);
    TableCommit commit =
        TableCommit.create(NAME, transaction.startMetadata(), transaction.currentMetadata());
    return UpdateTableRequestParser.toJson(
        UpdateTableRequest.create(NAME, commit.requirements(), commit.updates()));
  }

  private int send(String request) throws Exception {
    return kit.send("POST", "/v1/main/namespaces/default/tables/t", request, true).statusCode();
  }

  private void append(String name) {
    table.newAppend().appendFile(data(name)).commit();
  }

  private List<String> files() {
    table.refresh();
    return StreamSupport.stream(table.newScan().planFiles().spliterator(), false)
        .map(FileScanTask::file)
        .map(file -> file.location().replaceAll(".*/|\\.parquet", ""))
        .toList();
  }

  private DataFile data(String name) {
    String location = table.location() + "/data/" + name + ".parquet";
    if (!table.io().newInputFile(location).exists()) {
      Uncheck.run(() -> table.io().newOutputFile(location).create().close());
    }
    return DataFiles.builder(PartitionSpec.unpartitioned())
        .withPath(location)
        .withFileSizeInBytes(1)
        .withRecordCount(1)
        .build();
  }

  private Optional<String> whyWait(boolean onDemand) {
    return entries.whyWait(dataset, kit.get(UpstreamCommits.class).load(dataset), onDemand);
  }
}
