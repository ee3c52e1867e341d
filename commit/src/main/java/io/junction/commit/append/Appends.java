package io.junction.commit.append;

import io.junction.commit.Commit;
import io.junction.commit.CommitResult;
import io.junction.commit.GroupCommits;
import io.junction.commit.Refusals;
import io.junction.commit.rules.CallerRules;
import io.junction.commit.upstream.UpstreamCommits;
import io.junction.ledger.access.Caller;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.operation.CommitQueue;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.Operations;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.CommitFailedException;

/**
 * Lands data files that this worker has written. Appends that arrive while their table has a commit
 * under way go upstream together in the next, so one that is alone waits for nothing.
 */
@Singleton
public final class Appends {
  private static final int MAX_TRIES = 20;

  /** These bound a request's size, and how long a group on slow storage keeps others waiting. */
  private static final int MAX_GROUP = 64;

  private static final Duration MAX_BUILD = Duration.ofSeconds(1);

  /** A group that takes longer than this is stuck, and the next one races it. */
  private static final Duration MAX_WAIT = Duration.ofSeconds(3);

  /** How often a group pauses for other workers and engines: as long as a place lasts. */
  private static final int MAX_PAUSES = 100;

  private final WaitingAppends waiting = new WaitingAppends();
  private final String worker = "worker " + UUID.randomUUID();
  private final GroupCommits groups;
  private final Refusals refusals;
  private final Operations operations;
  private final CommitQueue queue;
  private final UpstreamCommits upstream;
  private final Waiter waiter;
  private final GroupSizes sizes;

  @Inject
  Appends(
      GroupCommits groups,
      Refusals refusals,
      Operations operations,
      CommitQueue queue,
      UpstreamCommits upstream,
      Waiter waiter,
      GroupSizes sizes) {
    this.groups = groups;
    this.refusals = refusals;
    this.operations = operations;
    this.queue = queue;
    this.upstream = upstream;
    this.waiter = waiter;
    this.sizes = sizes;
  }

  /**
   * Adds the files to the table, on whatever head it has by then, or stages them in the attempt's
   * transaction. It syncs them, and never deletes them. After a conflict the attempt must run
   * again.
   *
   * @param writtenFor the table as the attempt saw it
   * @throws RuntimeException after a fault, which says nothing about the outcome
   */
  public CommitResult commit(
      Caller.Attempt attempt, Dataset table, TableMetadata writtenFor, List<DataFile> files) {
    Operation op = attempt.op();
    GroupCommits.Append append = new GroupCommits.Append(attempt, files);
    if (op.inTransaction() || !op.sharesTurn() || op.readsTarget()) {
      return groups.commitAlone(table, writtenFor, append);
    }
    try {
      groups.admit(table, append);
    } catch (RuntimeException e) {
      return refusals.refuse(attempt, List.of(Commit.to(writtenFor)), e);
    }
    CommitResult result = untilNotLost(table, writtenFor, append);
    return result instanceof CommitResult.Refused refused
        ? refusals.refuse(attempt, List.of(Commit.to(writtenFor)), refused.reason())
        : result;
  }

  private CommitResult untilNotLost(
      Dataset table, TableMetadata writtenFor, GroupCommits.Append append) {
    Caller.Attempt attempt = append.attempt();
    boolean alone = false;
    for (int tries = 0; tries < MAX_TRIES; tries++) {
      Ticket.Answer answer = tryOnce(new Ticket(table, writtenFor, append, tries > 0, alone));
      if (answer instanceof Ticket.Ended ended) {
        return ended.result();
      } else if (answer instanceof Ticket.Fault fault) {
        throw fault.cause();
      } else if (!operations.get(attempt.op().id()).mayCommit(attempt.number())) {
        return new CommitResult.Refused(CallerRules.fenced());
      }
      alone = alone || ((Ticket.Lost) answer).refused();
    }
    return new CommitResult.Conflict(Refusals.conflict());
  }

  private Ticket.Answer tryOnce(Ticket ticket) {
    waiting.add(ticket);
    if (awaitLead(ticket)) {
      List<Ticket> group = new ArrayList<>(List.of(ticket));
      try {
        lead(ticket, group);
      } catch (RuntimeException e) {
        Ticket.Answer fault = Refusals.isRefusal(e) ? unknown() : new Ticket.Fault(e);
        group.forEach(member -> member.answer(fault));
      } finally {
        group.forEach(member -> member.answer(unknown()));
        waiting.callNext(ticket);
      }
    }
    return ticket.await(waiter);
  }

  /** False if another's group has taken it. */
  private boolean awaitLead(Ticket ticket) {
    for (var ahead = waiting.ahead(ticket); ahead.isPresent(); ahead = waiting.ahead(ticket)) {
      waiter.await(ticket.called, MAX_WAIT);
      if (waiting.lead(ticket, ahead.get())) {
        return true;
      }
    }
    return false;
  }

  /** Adds the appends that it takes to the group, so that each gets an answer whatever happens. */
  private void lead(Ticket leader, List<Ticket> group) {
    Dataset table = leader.table;
    boolean queued = !queue.isEmpty(table);
    int pauses = 0;
    while (queued && !queue.join(table, worker) && pauses++ < MAX_PAUSES) {
      operations.pause();
    }
    boolean moved = pauses > 0;
    TableMetadata base = upstream.loadUnless(seen -> !moved && mayUse(leader, seen), table);
    boolean lost = fitsOrEnds(leader, base) && land(leader, base, group);
    if (lost && !queued) {
      queue.join(table, worker);
    } else if (queued && !lost) {
      queue.leave(table, worker);
    }
  }

  /** True if it lost to another commit. */
  private boolean land(Ticket leader, TableMetadata base, List<Ticket> group) {
    long end = waiter.millis() + MAX_BUILD.toMillis();
    CommitResult result =
        groups.land(leader.table, base, leader.append, () -> takeNext(leader, base, group, end));
    boolean lost = result instanceof CommitResult.Conflict;
    boolean refusedTogether = result instanceof CommitResult.Refused && group.size() > 1;
    Ticket.Answer answer =
        lost || refusedTogether ? new Ticket.Lost(refusedTogether) : new Ticket.Ended(result);
    if (result instanceof CommitResult.Landed) {
      sizes.landed(group.size());
    }
    group.forEach(member -> member.answer(answer));
    return lost;
  }

  private Optional<GroupCommits.Append> takeNext(
      Ticket leader, TableMetadata base, List<Ticket> group, long endMillis) {
    // An interrupted thread would fail the others' commit.
    if (leader.alone
        || group.size() == MAX_GROUP
        || waiter.millis() > endMillis
        || Thread.currentThread().isInterrupted()) {
      return Optional.empty();
    }
    Optional<Ticket> next =
        waiting.takeFor(leader, other -> TableFit.misfit(other.writtenFor, base).isEmpty());
    next.ifPresent(group::add);
    return next.map(member -> member.append);
  }

  /** A head that has gone stale costs only a conflict. */
  private static boolean mayUse(Ticket member, TableMetadata seen) {
    return !member.retry
        && seen.lastSequenceNumber() >= member.writtenFor.lastSequenceNumber()
        && seen.formatVersion() == member.writtenFor.formatVersion()
        && seen.currentSchemaId() == member.writtenFor.currentSchemaId();
  }

  private static boolean fitsOrEnds(Ticket member, TableMetadata base) {
    Optional<String> misfit = TableFit.misfit(member.writtenFor, base);
    misfit
        .map(why -> new CommitFailedException("%s has changed: %s.", member.table.fullName(), why))
        .ifPresent(changed -> member.answer(new Ticket.Ended(new CommitResult.Conflict(changed))));
    return misfit.isEmpty();
  }

  private static Ticket.Answer unknown() {
    return new Ticket.Ended(new CommitResult.Unknown("The commit of its group did not end."));
  }
}
