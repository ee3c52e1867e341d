package io.junction.commit;

import io.junction.commit.CommitFiles.NewSnapshot;
import io.junction.commit.rules.CallerRules;
import io.junction.commit.rules.CommitRules;
import io.junction.contract.AffectedRows;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.StatementError;
import io.junction.ledger.access.Caller;
import io.junction.ledger.access.Privilege;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.operation.Intents;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.Operations;
import io.junction.protocol.Action;
import jakarta.inject.Inject;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.UpdateRequirement;

/**
 * Takes appends to one table past the fence as one commit, with a signed snapshot for each. Each
 * try writes snapshots under new ids, so nothing of a lost group can pass for a later one.
 */
public final class GroupCommits {
  /** One attempt's data files. */
  public record Append(Caller.Attempt attempt, List<DataFile> files) {
    AffectedRows rows() {
      return new AffectedRows(files.stream().mapToLong(DataFile::recordCount).sum(), 0, 0);
    }

    Map<String, String> summary() {
      return RowCounts.summaryOf(rows());
    }
  }

  private final Operations operations;
  private final RowLimits rowLimits;
  private final CommitFiles files;
  private final Fence fence;
  private final IntentResolver resolver;
  private final Committer committer;

  @Inject
  GroupCommits(
      Operations operations,
      RowLimits rowLimits,
      CommitFiles files,
      Fence fence,
      IntentResolver resolver,
      Committer committer) {
    this.operations = operations;
    this.rowLimits = rowLimits;
    this.files = files;
    this.fence = fence;
    this.resolver = resolver;
    this.committer = committer;
  }

  /** Throws the first reason why a plain append may not join a group. */
  public void admit(Dataset table, Append append) {
    Caller.Attempt attempt = append.attempt();
    CallerRules.requireWriter(attempt);
    CallerRules.requireOpenedFor(attempt, Action.WRITE_DATA, table.fullName(), table.id());
    attempt.rights().require(Privilege.TABLE_WRITE_DATA, table);
    if (rowLimits.stops(attempt.op(), attempt.number(), append.rows())) {
      throw RowLimits.stopped();
    }
    files.syncIfLarge(append.files());
  }

  /**
   * Lands admitted appends on this head, all or none. After a conflict each may try again, unless
   * it is revoked. A refusal of several may be due to any one of them.
   *
   * @param more is asked for another member whenever one's snapshot is written
   * @throws RuntimeException after a fault, which says nothing about the outcome
   */
  public CommitResult land(
      Dataset table, TableMetadata base, Append first, Supplier<Optional<Append>> more) {
    List<NewSnapshot> written = new ArrayList<>();
    CommitResult result = forward(table, base, first, more, written);
    discardIfLost(written, result);
    return result;
  }

  /** For an append that is staged in a transaction, or may land only on this very head. */
  public CommitResult commitAlone(Dataset table, TableMetadata base, Append append) {
    NewSnapshot written = files.append(base, append.files(), append.summary());
    Commit commit = Commit.to(base).addingToMain(base, written.snapshot());
    CommitResult result =
        committer.commit(
            append.attempt(), ChangeSet.of(table, List.of(ChangeSet.headOf(base)), commit));
    discardIfLost(List.of(written), result);
    return result;
  }

  private void discardIfLost(List<NewSnapshot> written, CommitResult result) {
    if (result.isOver()) {
      written.forEach(files::discard);
    }
  }

  private CommitResult forward(
      Dataset table,
      TableMetadata base,
      Append first,
      Supplier<Optional<Append>> more,
      List<NewSnapshot> written) {
    List<Append> appends = new ArrayList<>(List.of(first));
    List<Fence.Part> parts;
    try {
      List<Commit> links = chain(base, appends, more, written);
      parts = sign(table, appends, links);
    } catch (RuntimeException e) {
      // One member's files must not fail the others.
      return appends.size() > 1 ? new CommitResult.Refused(e) : Refusals.resultOf(e);
    }
    Fence.Forwarded sent;
    try {
      sent = fence.forward(parts, () -> {});
    } catch (JunctionException e) {
      // The fence refuses only before an intent is stored.
      return Refusals.resultOf(e);
    }
    if (sent.receipt().stored() == Intents.Stored.DATASET_GONE) {
      return new CommitResult.Refused(
          new JunctionException(
              ErrorCode.UNRESOLVED_TABLE, table.fullName() + " was dropped before the commit."));
    }
    return sent.receipt().stored() == Intents.Stored.YES
        ? outcomeOf(sent, written)
        : new CommitResult.Conflict(Refusals.conflict());
  }

  /** Each commit is made on the table as the one before leaves it, which gives rows their ids. */
  private List<Commit> chain(
      TableMetadata base,
      List<Append> appends,
      Supplier<Optional<Append>> more,
      List<NewSnapshot> written) {
    List<Commit> links = new ArrayList<>();
    TableMetadata before = base;
    while (links.size() < appends.size()) {
      Append append = appends.get(links.size());
      if (!links.isEmpty()) {
        before = links.get(links.size() - 1).applyTo(before);
      }
      NewSnapshot next = files.append(before, append.files(), append.summary());
      written.add(next);
      links.add(
          Commit.to(base)
              .asserting(new UpdateRequirement.AssertCurrentSchemaID(base.currentSchemaId()))
              .addingToMain(before, next.snapshot()));
      more.get().ifPresent(appends::add);
    }
    // It would only add assertions that the first link has.
    var unused = CommitRules.check(Commit.inOrder(links), base, base.location());
    return links;
  }

  /**
   * Iceberg logs only a commit's last snapshot. They all get its time, so that the table as of a
   * member's time has that member's rows.
   */
  private static List<Fence.Part> sign(Dataset table, List<Append> appends, List<Commit> links) {
    long now = System.currentTimeMillis();
    List<Fence.Part> parts = new ArrayList<>();
    for (int i = 0; i < appends.size(); i++) {
      Caller.Attempt attempt = appends.get(i).attempt();
      Commit signed = Signature.of(attempt.op()).sign(links.get(i).madeAt(now));
      parts.add(
          new Fence.Part(
              attempt.op(),
              attempt.number(),
              List.of(new SignedCommit(table, signed, appends.get(i).rows()))));
    }
    return parts;
  }

  private CommitResult outcomeOf(Fence.Forwarded sent, List<NewSnapshot> written) {
    IntentResolver.Resolution resolution = resolver.resolveAsSender(sent);
    Operation op = resolution.op();
    if (op.committed() && op.state().intentSerial() == sent.receipt().serialOf(op.id())) {
      return new CommitResult.Landed(resolver.tablesOf(resolution));
    } else if (written.stream().anyMatch(this::hasIntent)) {
      return new CommitResult.Unknown(
          resolution.waiting() == null
              ? "The commit is not settled yet."
              : resolution.waiting().detail());
    }
    StatementError refusal = written.size() > 1 ? sent.refusal() : op.state().upstreamRefusal();
    return refusal == null
        ? new CommitResult.Conflict(Refusals.conflict())
        : new CommitResult.Refused(new JunctionException(refusal.code(), refusal.message()));
  }

  /** An intent is deleted only once it is lost. */
  private boolean hasIntent(NewSnapshot member) {
    return !operations.withSnapshot(member.snapshot().snapshotId()).isEmpty();
  }
}
