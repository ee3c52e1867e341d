package io.junction.face;

import static java.util.Objects.requireNonNull;

import io.junction.commit.ChangeSet;
import io.junction.commit.PendingCommits;
import io.junction.commit.PrivateViews;
import io.junction.commit.ViewDefinitions;
import io.junction.commit.past.Pasts;
import io.junction.commit.rules.CallerRules;
import io.junction.commit.upstream.UpstreamGateway;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.ledger.access.Caller;
import io.junction.ledger.access.Isolation;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Datasets;
import io.junction.ledger.operation.Event;
import io.junction.ledger.operation.Intent;
import io.junction.ledger.operation.Ledger;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.Turns;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.List;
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

  private static final int LONG_HISTORY = 10;

  private final UpstreamGateway upstream;
  private final Datasets datasets;
  private final Turns turns;
  private final Lookups lookups;
  private final AppendQueue appends;
  private final PendingCommits pending;
  private final PrivateViews views;
  private final Ledger ledger;
  private final Pasts pasts;

  @Inject
  TableReads(
      UpstreamGateway upstream,
      Datasets datasets,
      Turns turns,
      Lookups lookups,
      AppendQueue appends,
      PendingCommits pending,
      PrivateViews views,
      Ledger ledger,
      Pasts pasts) {
    this.pasts = pasts;
    this.ledger = ledger;
    this.views = views;
    this.upstream = upstream;
    this.datasets = datasets;
    this.turns = turns;
    this.lookups = lookups;
    this.appends = appends;
    this.pending = pending;
  }

  TableMetadata load(Caller.Member caller, Lookups.Address at) {

    Optional<TimeTravel> travel = TimeTravel.in(at).filter(asked -> caller.gated());
    if (travel.isPresent()) {
      return loadPast(caller, travel.get());
    }
    pending.settle(caller, at.fullName());
    if (caller instanceof Caller.Attempt attempt && attempt.targets(at.fullName())) {
      Optional<Intent> sent =
          attempt.op().intents().stream().filter(intent -> intent.snapshotId() != null).findFirst();
      if (sent.isPresent()) {
        return loadAroundCommit(attempt.op(), sent.get());
      }
    }
    CallerRules.requireLive(caller);
    Dataset table = lookups.loadable(caller, at, Dataset.Kind.TABLE);
    Isolation view = caller.isolation();
    if (view.moment() != null && datasets.namedAfter(List.of(table), view.moment()).isPresent()) {
      throw new JunctionException(
          ErrorCode.UNAVAILABLE,
          table.fullName() + " was created or renamed just now. Send the statement again.");
    } else if (view.transactionId() != null) {
      TableMetadata seen = views.load(view, table, () -> current(caller, table));
      return caller instanceof Caller.Attempt attempt && attempt.op().targets().contains(table.id())
          ? shown(attempt, table, seen)
          : seen;
    } else if (caller instanceof Caller.Attempt attempt
        && caller.gated()
        && attempt.op().targets().contains(table.id())) {
      return loadTarget(attempt, table);
    }
    return views.asOf(view, table, current(caller, table));
  }

  /** The plugin has loaded the table itself before, and found that it lacks the snapshot. */
  private TableMetadata loadPast(Caller.Member caller, TimeTravel travel) {
    CallerRules.requireLive(caller);
    Dataset table = lookups.loadable(caller, travel.table(), Dataset.Kind.TABLE);
    TableMetadata seen = views.load(caller.isolation(), table, () -> current(caller, table));
    return travel.of(table, pasts.of(table, seen));
  }

  private TableMetadata current(Caller.Member caller, Dataset table) {
    if (caller instanceof Caller.Query query) {
      return upstream.loadForQuery(query.id(), table);
    }
    return caller instanceof Caller.Attempt attempt && caller.gated()
        ? upstream.loadFor(attempt.op().id(), attempt.number(), table)
        : upstream.load(table);
  }

  private TableMetadata loadTarget(Caller.Attempt attempt, Dataset table) {
    Operation op = attempt.op();
    if (op.sharesTurn()) {
      appends.beforeLoad(AppendQueue.Append.of(attempt), table.id());
    }
    // What was prefetched for an attempt is older than its reservation.
    TableMetadata metadata =
        op.state().reservesTarget()
            ? upstream.load(table)
            : upstream.loadFor(op.id(), attempt.number(), table);
    // It can land only on the head, and its sources are read as of its moment.
    if (op.readsTarget()
        && ChangeSet.headOf(views.asOf(attempt.isolation(), table, metadata))
            != ChangeSet.headOf(metadata)) {
      ledger.apply(op.id(), new Event.Stopped(attempt.number(), Operation.OVERTAKEN, null));
      throw CallerRules.fenced();
    }
    return shown(attempt, table, metadata);
  }

  /** Also in a transaction a head can move under an attempt, by a writer that bypasses the face. */
  private TableMetadata shown(Caller.Attempt attempt, Dataset target, TableMetadata metadata) {
    if (attempt.op().readsTarget()) {
      turns.recordRead(attempt.op().id(), attempt.number(), target, ChangeSet.headOf(metadata));
    }
    return trimmed(attempt.op(), Optional.empty(), metadata);
  }

  /**
   * What an operation is shown of its target. A plain append reads only the head, and afterwards
   * looks for its own snapshot, so it is spared a history that takes ever longer to send and parse.
   * A commit holds only its own changes, so none of this reaches the table.
   */
  static TableMetadata trimmed(Operation op, Optional<Long> ownSnapshot, TableMetadata table) {
    boolean needsOnlyHead =
        op.sharesTurn()
            && table.snapshots().size() >= LONG_HISTORY
            && ownSnapshot.map(own -> own == ChangeSet.headOf(table)).orElse(true);
    return needsOnlyHead ? withoutHistory(table) : table;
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

  ListTablesResponse list(Exchange x, Dataset.Kind kind) {
    Namespace namespace = x.namespace();
    Page page = x.query().page().of(names(x, kind));
    return ListTablesResponse.builder()
        .nextPageToken(page.nextToken())
        .addAll(page.names().stream().map(name -> TableIdentifier.of(namespace, name)).toList())
        .build();
  }

  private Stream<String> names(Exchange x, Dataset.Kind kind) {
    if (InformationSchema.is(x.namespace())) {
      return ViewDefinitions.INFORMATION_SCHEMA.stream().filter(name -> kind == Dataset.Kind.VIEW);
    }
    return lookups.index(x.caller()).list(lookups.schema(x)).stream()
        .filter(d -> d.kind() == kind && x.caller().rights().sees(d))
        .map(Dataset::name);
  }

  /**
   * A refusal here would make the client delete the files of a commit that landed or still may. So
   * the answer is the table or a 500, whatever was revoked, dropped or renamed since.
   */
  private TableMetadata loadAroundCommit(Operation op, Intent sent) {
    Optional<Dataset> table = datasets.find(sent.datasetId());
    if (table.isEmpty() || pastGrace(op)) {
      throw new JunctionException(
          ErrorCode.UNAVAILABLE, "Operation " + op.id() + " is over. Ask for its outcome.");
    }
    long own = requireNonNull(sent.snapshotId());
    return trimmed(
        op, Optional.of(own), upstream.loadUnless(seen -> seen.snapshot(own) != null, table.get()));
  }

  static boolean pastGrace(Operation op) {
    return op.readAt().isAfter(op.state().deadline().plus(GRACE));
  }
}
