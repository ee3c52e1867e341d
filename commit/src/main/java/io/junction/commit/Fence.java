package io.junction.commit;

import static java.util.stream.Collectors.toSet;

import io.junction.commit.recovery.Recovery;
import io.junction.commit.rules.CallerRules;
import io.junction.commit.upstream.Upstream;
import io.junction.commit.upstream.UpstreamCommits;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.StatementError;
import io.junction.contract.Waiting;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.operation.Event;
import io.junction.ledger.operation.Intent;
import io.junction.ledger.operation.Intents;
import io.junction.ledger.operation.Ledger;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.Operations;
import io.junction.ledger.operation.TableIndex;
import jakarta.inject.Inject;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Lets at most one change set of an operation reach the upstream catalog at a time, and finds out
 * what became of it.
 */
public final class Fence {
  /**
   * An entry as it was read again after an attempt to resolve its intents.
   *
   * @param tables the metadata in which this very look found them landed, or none
   * @param waiting why they are still unresolved, if they are
   */
  public record Resolution(Operation op, List<TableMetadata> tables, @Nullable Waiting waiting) {
    /** The entry, which has no unresolved intent. */
    Operation known() {
      if (waiting != null) {
        throw new Unresolved(waiting.detail());
      }
      return op;
    }
  }

  /** Ends the work on a commit whose answer can only be "unknown". */
  static final class Unresolved extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Unresolved(String why) {
      super(why, null, false, false);
    }
  }

  /** One stored commit, with its table as the upstream shows it. */
  private record Look(
      Dataset table, Commit commit, Optional<TableMetadata> found, Evidence evidence) {}

  private static final String REFUSES = "The upstream catalog refuses the commit: ";
  private static final int MAX_RESENDS = 2;

  private final Ledger ledger;
  private final Operations operations;
  private final Intents intents;
  private final TableIndex index;
  private final UpstreamCommits upstream;
  private final CommitFiles files;
  private final Recovery recovery;
  private final Voids voids;

  @Inject
  Fence(
      Ledger ledger,
      Operations operations,
      Intents intents,
      TableIndex index,
      UpstreamCommits upstream,
      CommitFiles files,
      Recovery recovery,
      Voids voids) {
    this.voids = voids;
    this.recovery = recovery;
    this.ledger = ledger;
    this.operations = operations;
    this.intents = intents;
    this.index = index;
    this.upstream = upstream;
    this.files = files;
  }

  /**
   * Stores signed commits as the operation's intents and, only if that worked, forwards them.
   *
   * @param check runs first in the transaction that stores them, and throws to stop that
   */
  Intents.Receipt forward(Operation op, int attempt, List<SignedCommit> signed, Runnable check) {
    List<SignedCommit> tables = recovery.seal(op, signed);
    tables.forEach(table -> files.sync(table.commit()));
    List<UpstreamCommits.Update> fenced =
        tables.stream()
            .filter(table -> isFenced(op, table.commit()))
            .map(SignedCommit::update)
            .toList();
    tables.stream().filter(table -> !isFenced(op, table.commit())).forEach(this::createAhead);
    List<Intents.Request> requests = tables.stream().map(SignedCommit::request).toList();
    Supplier<Intents.Receipt> checkAndStore =
        () -> {
          check.run();
          return store(op, attempt, requests, fenced.isEmpty());
        };
    Intents.Receipt receipt =
        files.unlessCleaned(op, fenced, () -> operations.transaction(checkAndStore));
    if (receipt.stored() == Intents.Stored.YES && !fenced.isEmpty()) {
      send(op, receipt.serial(), fenced);
    }
    return receipt;
  }

  /** With nothing to forward, a transaction lands as it is stored. */
  private Intents.Receipt store(
      Operation op, int attempt, List<Intents.Request> requests, boolean landed) {
    Intents.Receipt receipt = intents.store(op.id(), attempt, requests);
    if (landed && receipt.stored() == Intents.Stored.YES) {
      ledger.apply(op.id(), new Event.Landed(receipt.serial(), Proofs.indexChanged("")));
    }
    return receipt;
  }

  /**
   * A transaction's new tables are made first, since not every upstream creates one in a commit to
   * several. No name leads to them until the transaction lands.
   */
  private static boolean isFenced(Operation op, Commit commit) {
    return !op.isTransaction() || !commit.creates();
  }

  private void createAhead(SignedCommit table) {
    Optional<String> refusal = upstream.commit(List.of(table.update()));
    if (upstream.find(Upstream.nameOf(table.table())).isEmpty()) {
      throw refusal
          .map(words -> JunctionException.invalid(REFUSES + words))
          .orElseGet(
              () ->
                  new JunctionException(
                      ErrorCode.UNAVAILABLE,
                      "The upstream catalog has not created "
                          + table.table().fullName()
                          + " yet."));
    }
  }

  /**
   * Resolves the operation's intents if it has any. Ours are sent again while they are wanted.
   * Another engine's are left to their sender for as long as that waits, and are then voided: an
   * engine that was not told of success may have deleted the files, or written the rows again.
   */
  public Resolution resolve(UUID operationId) {
    Operation op = ledger.get(operationId);
    while (op.senderWaits() && !Thread.currentThread().isInterrupted()) {
      operations.pause();
      op = ledger.get(operationId);
    }
    return resolve(op, false);
  }

  /** The same for the request that has just forwarded them, and has yet to be answered. */
  Resolution resolveAsSender(UUID operationId) {
    Resolution resolution = resolve(ledger.get(operationId), true);
    if (resolution.op().senderWaits()) {
      ledger.apply(operationId, new Event.SenderDismissed(resolution.op().state().intentSerial()));
    }
    return resolution;
  }

  /** What became of the change set that an operation has taken past the fence. */
  public CommitResult outcomeOf(UUID operationId) {
    Resolution resolution = resolve(operationId);
    if (resolution.waiting() != null) {
      return new CommitResult.Unknown(resolution.waiting().detail());
    }
    return resolution.op().committed()
        ? new CommitResult.Landed(tablesOf(resolution))
        : new CommitResult.Refused(CallerRules.fenced());
  }

  /** What the catalog shows of unresolved intents, changing nothing. */
  public Evidence evidenceOn(Operation op) {
    return Evidence.of(look(op).stream().map(Look::evidence));
  }

  /** The tables of an operation that has landed. */
  List<TableMetadata> tablesOf(Resolution landed) {
    return landed.tables().isEmpty()
        ? landed.op().intents().stream().map(intent -> upstream.load(tableOf(intent))).toList()
        : landed.tables();
  }

  /** Resolves the intents on a table whose operations match, or throws {@link Unresolved}. */
  void settle(Dataset table, Predicate<Operation> which) {
    operations.committingTo(table).stream().filter(which).forEach(op -> resolve(op.id()).known());
  }

  /** Lets the commits of upkeep end that did not see what the caller has just stored. */
  public void awaitUpkeep(Dataset table) {
    // Upkeep holds the table's lock from its last look until its intent is stored.
    index.expiredSequence(table);
    operations.committingTo(table).stream()
        .filter(MaintenanceEntries::isTask)
        .forEach(op -> resolve(op.id()));
  }

  Set<UUID> unresolvedOn(Dataset table) {
    return operations.committingTo(table).stream().map(Operation::id).collect(toSet());
  }

  private Resolution resolve(Operation first, boolean sender) {
    Resolution last = new Resolution(first, List.of(), null);
    for (int round = 0; last.op().committing() && last.waiting() == null; round++) {
      last = resolveOnce(last.op(), round, sender);
    }
    Operation op = last.op();
    if (Voids.isVoid(op) && op.open() && !op.committing()) {
      ledger.apply(
          op.id(), new Event.Ended(op.attempt(), Operation.OVERTAKEN, Proofs.nothingLanded(op)));
    }
    return last;
  }

  private Resolution resolveOnce(Operation op, int round, boolean sender) {
    List<Look> looks;
    try {
      looks = look(op);
    } catch (JunctionException unavailable) {
      return unresolved(op, Waiting.Reason.CATALOG, "the upstream catalog is not answering.");
    }
    if (looks.isEmpty()) {
      Operation now = ledger.get(op.id());
      if (now.committing() && now.state().intentSerial() == op.state().intentSerial()) {
        throw new IllegalStateException("An intent of " + op.id() + " has no request or dataset");
      }
      return new Resolution(now, List.of(), null);
    }

    int serial = op.state().intentSerial();
    StatementError refusal = op.state().upstreamRefusal();
    switch (Evidence.of(looks.stream().map(Look::evidence))) {
      case LANDED -> {
        ledger.apply(op.id(), new Event.Landed(serial, Proofs.landed(op)));
        // One table may have been loaded before the commit, and the next after it.
        return reread(
            op,
            looks.stream().allMatch(look -> look.evidence() == Evidence.LANDED)
                ? looks.stream().map(look -> look.found().orElseThrow()).toList()
                : List.of());
      }
      case LOST ->
          ledger.apply(
              op.id(),
              new Event.Lost(serial, refusal != null && looks.stream().anyMatch(this::wasVoided)));
      case UNVERIFIABLE -> {
        return unresolved(
            op,
            Waiting.Reason.UNVERIFIABLE,
            "the history that would show it was removed from the upstream catalog. An admin must close this entry.");
      }
      case UNDECIDED -> {
        boolean resend =
            (round == 0 || refusal == null)
                && looks.stream().allMatch(look -> mayResend(op, look, sender));
        if (round > MAX_RESENDS
            || (resend && round == MAX_RESENDS)
            || (!resend && !giveUp(op, looks))) {
          return unresolved(
              op,
              Waiting.Reason.CATALOG,
              "the upstream catalog has not taken it yet."
                  + (refusal == null ? "" : " " + refusal.message()));
        } else if (resend) {
          send(
              op,
              serial,
              looks.stream()
                  .map(look -> new UpstreamCommits.Update(look.table(), look.commit().request()))
                  .toList());
        }
      }
    }
    return reread(op, List.of());
  }

  /** None if the intents were resolved since the entry was read. */
  private List<Look> look(Operation op) {
    List<String> requests = operations.requests(op);
    List<Look> looks = new ArrayList<>();
    for (int i = 0; i < requests.size(); i++) {
      Commit commit = Commit.fromJson(requests.get(i));
      if (!isFenced(op, commit)) {
        continue;
      }
      Optional<Dataset> table = index.find(op.intents().get(i).datasetId());
      if (table.isEmpty()) {
        // Only a create that was given up meanwhile loses its dataset.
        return List.of();
      }
      Optional<TableMetadata> found = upstream.find(Upstream.nameOf(table.get()));
      looks.add(new Look(table.get(), commit, found, Evidence.of(op.id(), commit, found)));
    }
    return looks;
  }

  /**
   * A change of metadata alone uses up no number, so a second copy could revert a newer change. A
   * trim's cannot, since a snapshot that is gone never comes back, and to void it would fail an
   * open transaction.
   */
  private static boolean mayResend(Operation op, Look look, boolean sender) {
    boolean wanted =
        op.driver().isOtherEngine()
            ? sender
                && op.senderWaits()
                && (look.commit().creates() || !look.commit().snapshots().isEmpty())
            : Voids.isVoid(op) || op.isTrim() || !op.unwanted();
    return wanted && look.found().map(look.commit()::holdsFor).orElse(true);
  }

  private void send(Operation op, int serial, List<UpstreamCommits.Update> updates) {
    StatementError refusal =
        upstream
            .commit(updates)
            .map(words -> StatementError.of(ErrorCode.INVALID_REQUEST, REFUSES + words))
            .orElse(null);
    if (refusal != null || op.state().upstreamRefusal() != null) {
      ledger.apply(op.id(), new Event.UpstreamReplied(serial, refusal));
    }
  }

  /**
   * Lands an empty snapshot in the place of one intent, which voids them all, unless they get there
   * first.
   *
   * @return false if the upstream has taken neither yet
   */
  private boolean giveUp(Operation op, List<Look> looks) {
    Optional<Look> voidable =
        looks.stream()
            .filter(look -> look.evidence() == Evidence.UNDECIDED && look.found().isPresent())
            .findFirst();
    if (voidable.isEmpty()) {
      // A create has no number to use up. Without its dataset, no name leads to a late copy.
      ledger.apply(op.id(), new Event.Lost(op.state().intentSerial(), true));
      return true;
    }
    Dataset table = voidable.get().table();
    TableMetadata base = voidable.get().found().orElseThrow();
    // While the upstream takes nothing, one empty snapshot is sent again and no more are made.
    Optional<Operation> underWay = voids.underWayFor(op, table);
    if (underWay.isPresent()) {
      return resolve(underWay.get().id()).waiting() == null;
    } else if (Voids.isVoid(op) && voidable.get().commit().holdsFor(base)) {
      return false;
    }
    Voids.Filler filler = voids.open(table, base);
    forward(filler.op(), filler.op().attempt(), List.of(filler.commit()), () -> {});
    return resolve(filler.op().id()).waiting() == null;
  }

  private boolean wasVoided(Look look) {
    return look.found().filter(table -> voids.displaced(look.commit(), table)).isPresent();
  }

  /**
   * Another resolver may have been faster, so answers come from the entry and not from the look.
   */
  private Resolution reread(Operation op, List<TableMetadata> tables) {
    return new Resolution(ledger.get(op.id()), tables, null);
  }

  private Resolution unresolved(Operation op, Waiting.Reason reason, String why) {
    Operation now = ledger.get(op.id());
    return new Resolution(
        now,
        List.of(),
        now.committing() ? Waiting.of(reason, "A commit was forwarded, and " + why) : null);
  }

  private Dataset tableOf(Intent intent) {
    return index.find(intent.datasetId()).orElseThrow();
  }
}
