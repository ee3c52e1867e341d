package io.junction.commit;

import static java.util.stream.Collectors.toSet;

import io.junction.commit.Looks.Look;
import io.junction.commit.rules.CallerRules;
import io.junction.commit.upstream.UpstreamCommits;
import io.junction.contract.JunctionException;
import io.junction.contract.StatementError;
import io.junction.contract.Waiting;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.operation.Event;
import io.junction.ledger.operation.Intent;
import io.junction.ledger.operation.Ledger;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.Operations;
import io.junction.ledger.operation.TableIndex;
import jakarta.inject.Inject;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Finds out what became of a change set that has passed the {@link Fence}, and sends it again or
 * voids it while that is undecided. A group of appends is resolved as one.
 */
public final class IntentResolver {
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

  private static final String NOT_ANSWERING = "the upstream catalog is not answering.";
  private static final int MAX_RESENDS = 2;

  private final Fence fence;
  private final Ledger ledger;
  private final Operations operations;
  private final TableIndex index;
  private final UpstreamCommits upstream;
  private final Voids voids;
  private final Looks looker;

  @Inject
  IntentResolver(
      Fence fence,
      Ledger ledger,
      Operations operations,
      TableIndex index,
      UpstreamCommits upstream,
      Voids voids,
      Looks looker) {
    this.fence = fence;
    this.ledger = ledger;
    this.operations = operations;
    this.index = index;
    this.upstream = upstream;
    this.voids = voids;
    this.looker = looker;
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
    return resolve(new Resolution(op, List.of(), null), false);
  }

  /** The same for the request that has just forwarded them, and has yet to be answered. */
  Resolution resolveAsSender(Fence.Forwarded sent) {
    Resolution resolution = resolve(firstLook(sent), true);
    Operation op = resolution.op();
    if (op.senderWaits()) {
      ledger.apply(op.id(), new Event.SenderDismissed(op.state().intentSerial()));
    }
    return resolution;
  }

  /** Most commits have landed by now, and their sender need not read them back to see that. */
  private Resolution firstLook(Fence.Forwarded sent) {
    List<Look> looks;
    try {
      looks = looker.at(sent.chains());
    } catch (JunctionException unavailable) {
      return unresolved(sent.op(), Waiting.Reason.CATALOG, NOT_ANSWERING);
    }
    return evidenceOf(looks) == Evidence.LANDED
        ? landed(sent.op(), sent.receipt().serials(), looks)
        : reread(sent.op(), List.of());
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
    return evidenceOf(looker.atIntentsOf(looker.membersWith(op)));
  }

  private static Evidence evidenceOf(List<Look> looks) {
    return Evidence.of(looks.stream().map(Look::evidence));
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
    index.lockShared(table);
    operations.committingTo(table).stream()
        .filter(MaintenanceEntries::isTask)
        .forEach(op -> resolve(op.id()));
  }

  Set<UUID> unresolvedOn(Dataset table) {
    return operations.committingTo(table).stream().map(Operation::id).collect(toSet());
  }

  private Resolution resolve(Resolution first, boolean sender) {
    Resolution last = first;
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
    List<Operation> members = looker.membersWith(op);
    List<Look> looks;
    try {
      looks = looker.atIntentsOf(members);
    } catch (JunctionException unavailable) {
      return unresolved(op, Waiting.Reason.CATALOG, NOT_ANSWERING);
    }
    if (looks.isEmpty()) {
      Operation now = ledger.get(op.id());
      if (now.committing() && now.state().intentSerial() == op.state().intentSerial()) {
        throw new IllegalStateException("An intent of " + op.id() + " has no request or dataset");
      }
      return new Resolution(now, List.of(), null);
    }

    Map<UUID, Integer> serials = new LinkedHashMap<>();
    members.forEach(member -> serials.put(member.id(), member.state().intentSerial()));
    StatementError refusal = members.get(0).state().upstreamRefusal();
    switch (evidenceOf(looks)) {
      case LANDED -> {
        return landed(op, serials, looks);
      }
      case LOST -> {
        // The refusal of a group may be meant for any member, so it ends none.
        boolean givenUp =
            refusal != null && members.size() == 1 && looks.stream().anyMatch(this::wasVoided);
        fence.recordAll(serials, (member, serial) -> new Event.Lost(serial, givenUp));
      }
      case UNVERIFIABLE -> {
        return unresolved(
            op,
            Waiting.Reason.UNVERIFIABLE,
            "the history that would show it was removed from the upstream catalog. An admin must close this entry.");
      }
      case UNDECIDED -> {
        boolean resend =
            (round == 0 || refusal == null)
                && members.stream()
                    .allMatch(
                        member -> looks.stream().allMatch(look -> mayResend(member, look, sender)));
        if (round > MAX_RESENDS
            || (resend && round == MAX_RESENDS)
            || (!resend && !giveUp(op, looks))) {
          return unresolved(
              op,
              Waiting.Reason.CATALOG,
              "the upstream catalog has not taken it yet."
                  + (refusal == null ? "" : " " + refusal.message()));
        } else if (resend) {
          fence.send(serials, looks.stream().map(look -> look.chain().update()).toList(), refusal);
        }
      }
    }
    return reread(op, List.of());
  }

  private Resolution landed(Operation op, Map<UUID, Integer> serials, List<Look> looks) {
    fence.recordAll(serials, (member, serial) -> new Event.Landed(serial, Proofs.landed(member)));
    // One table may have been loaded before the commit, and the next after it.
    return reread(
        op,
        looks.stream().allMatch(look -> look.evidence() == Evidence.LANDED)
            ? looks.stream().map(look -> look.found().orElseThrow()).toList()
            : List.of());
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
    Dataset table = voidable.get().chain().table();
    TableMetadata base = voidable.get().found().orElseThrow();
    // While the upstream takes nothing, one empty snapshot is sent again and no more are made.
    Optional<Operation> underWay = voids.underWayFor(op, table);
    if (underWay.isPresent()) {
      return resolve(underWay.get().id()).waiting() == null;
    } else if (Voids.isVoid(op) && voidable.get().commit().holdsFor(base)) {
      return false;
    }
    Voids.Filler filler = voids.open(table, base);
    fence.forward(filler.op(), filler.op().attempt(), List.of(filler.commit()), () -> {});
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
