package io.junction.face;

import static java.util.Objects.requireNonNull;

import io.junction.commit.Commit;
import io.junction.commit.Lake;
import io.junction.commit.ViewDefinitions;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.operation.Operation;
import java.time.Duration;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.responses.ListTablesResponse;

/** Loads and lists tables. */
final class TableReads {
  /** How long after its deadline an attempt may still load the table that it committed to. */
  private static final Duration GRACE = Duration.ofHours(1);

  private final Lake lake;
  private final Lookups lookups;
  private final AppendQueue appends;
  private final PendingCommits pending;

  TableReads(Lake lake, Lookups lookups, AppendQueue appends, PendingCommits pending) {
    this.pending = pending;
    this.appends = appends;
    this.lake = lake;
    this.lookups = lookups;
  }

  TableMetadata load(Caller caller, Lookups.Address at) {
    pending.settle(caller, at);
    Caller.Attempting attempt = caller.attempt();
    if (attempt != null && commitsTo(attempt, at)) {
      return AppendTarget.trimmed(attempt.op(), loadAroundCommit(attempt.op()));
    }
    caller.requireLive();
    Dataset table = lookups.loadable(caller, at, Dataset.Kind.TABLE);
    if (caller.queryId() != null) {
      return lake.upstream().loadForQuery(caller.queryId(), table);
    } else if (attempt == null || attempt.op().workflowId() == null) {
      return lake.upstream().load(table);
    }
    boolean target = table.id().equals(attempt.op().datasetId());
    if (target && attempt.op().sharesTurn()) {
      appends.beforeLoad(AppendQueue.Append.of(attempt), table.id());
    }
    // What was prefetched for an attempt is older than its reservation.
    TableMetadata metadata =
        target && attempt.op().reservesTarget()
            ? lake.upstream().load(table)
            : lake.upstream().loadFor(attempt.op().id(), attempt.number(), table);
    if (target && attempt.op().readsTarget()) {
      lake.store()
          .targetReads()
          .record(attempt.op().id(), attempt.number(), Commit.headOf(metadata));
    }
    return target ? AppendTarget.trimmed(attempt.op(), metadata) : metadata;
  }

  /** The table without the snapshots that no branch or tag names. */
  static TableMetadata withoutHistory(TableMetadata table) {
    return TableMetadata.buildFrom(table)
        .withMetadataLocation(table.metadataFileLocation())
        .setPreviousFileLocation(null)
        .suppressHistoricalSnapshots()
        .discardChanges()
        .build();
  }

  ListTablesResponse list(
      Caller caller, String catalog, Namespace namespace, Dataset.Kind kind, Page.Request wanted) {
    Stream<String> names =
        InformationSchema.is(namespace)
            ? (kind == Dataset.Kind.VIEW
                ? ViewDefinitions.INFORMATION_SCHEMA.stream()
                : Stream.empty())
            : lake.store().datasets().list(lookups.schema(caller, catalog, namespace)).stream()
                .filter(d -> d.kind() == kind && caller.rights().sees(d))
                .map(Dataset::name);
    Page page = wanted.of(names);
    return ListTablesResponse.builder()
        .nextPageToken(page.nextToken())
        .addAll(page.names().stream().map(name -> TableIdentifier.of(namespace, name)).toList())
        .build();
  }

  private static boolean commitsTo(Caller.Attempting attempt, Lookups.Address at) {
    Operation op = attempt.op();
    return op.intentSnapshotId() != null && attempt.targets(at.fullName());
  }

  /**
   * A refusal here would make Spark delete the files of a commit that landed or still may. So the
   * answer is the table or a 500, whatever was revoked, dropped or renamed since.
   */
  private TableMetadata loadAroundCommit(Operation op) {
    Optional<Dataset> table = lake.store().datasets().find(requireNonNull(op.datasetId()));
    if (table.isEmpty() || pastGrace(op)) {
      throw new JunctionException(
          ErrorCode.UNAVAILABLE, "Operation " + op.id() + " is over. Ask for its outcome.");
    }
    return lake.upstream()
        .loadUnless(
            seen -> seen.snapshot(requireNonNull(op.intentSnapshotId())) != null, table.get());
  }

  static boolean pastGrace(Operation op) {
    return op.readAt().isAfter(op.deadline().plus(GRACE));
  }
}
