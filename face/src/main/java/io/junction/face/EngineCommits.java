package io.junction.face;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import io.junction.commit.Commit;
import io.junction.commit.Lake;
import io.junction.commit.Signature;
import io.junction.commit.rules.CommitRules;
import io.junction.contract.Json;
import io.junction.ledger.Store;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.OutsideEntries;
import io.junction.protocol.Action;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.MetadataUpdateParser;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ForbiddenException;

/** Gives the checked commit of an ordinary token its entry, and takes it through the fence. */
final class EngineCommits {
  private static final int MAX_TRIES = 8;

  private final Lake lake;
  private final Store store;
  private final Passage passage;

  EngineCommits(Lake lake, Passage passage) {
    this.lake = lake;
    this.store = lake.store();
    this.passage = passage;
  }

  TableMetadata pass(Caller caller, Dataset table, Commit commit, TableMetadata base) {
    if (commit.updates().isEmpty()) {
      return base;
    }
    return commit.snapshots().isEmpty()
        ? passMetadata(caller, table, commit, base)
        : passSnapshots(caller, table, commit);
  }

  /** A claim identifies a commit only when it is the only one: a wrong signature reads as proof. */
  private TableMetadata passSnapshots(Caller caller, Dataset table, Commit commit) {
    String principal = caller.subject().principal();
    List<Operation> claims =
        store.outside().liveClaims(table, principal).stream()
            .filter(
                claim ->
                    claim.intent() == Operation.IntentState.NONE
                        || passage.known(claim.id()).op().intent() == Operation.IntentState.NONE)
            .toList();
    if (claims.size() == 1) {
      try {
        return passage.pass(
            claims.get(0), OutsideEntries.ATTEMPT, table, Signature.of(claims.get(0)).sign(commit));
      } catch (ForbiddenException claimGone) {
        // Another commit took the claim, or it ended. The client's retry goes unclaimed.
        throw Passage.conflict();
      }
    }
    Operation op = open(caller, "COMMIT", Action.WRITE_DATA, table);
    return passOrAbort(
        op, table, new Signature(op.id(), principal, !claims.isEmpty()).sign(commit));
  }

  /**
   * The fence ties such a commit to the head of main. Its client did not ask for that and may not
   * try again, so a commit that only lost to a new head is tried again here.
   */
  private TableMetadata passMetadata(
      Caller caller, Dataset table, Commit commit, TableMetadata first) {
    TableMetadata base = first;
    for (int tries = 1; ; tries++) {
      Operation op = open(caller, verbOf(commit), Action.ALTER_TABLE, table);
      store.outside().describe(op.id(), describe(commit));
      Set<UUID> unresolved =
          store.intents().unresolvedOn(table).stream().map(Operation::id).collect(toSet());
      try {
        return passOrAbort(op, table, Signature.of(op).mark(commit, base, unresolved));
      } catch (CommitFailedException lost) {
        base = lake.upstream().load(table);
        if (tries == MAX_TRIES || lake.fence().endsInVoid(base)) {
          throw lost;
        }
        commit.checkAssertions(base);
        CommitRules.check(commit, base, base.location());
      }
    }
  }

  private Operation open(Caller caller, String verb, Action action, Dataset table) {
    return store
        .outside()
        .open(
            caller.writer(),
            verb,
            action,
            table.fullName(),
            table.id(),
            TableCommits.ENTRY_LIFETIME);
  }

  private TableMetadata passOrAbort(Operation op, Dataset table, Commit signed) {
    try {
      return passage.pass(op, OutsideEntries.ATTEMPT, table, signed);
    } catch (RuntimeException e) {
      passage.giveUpIfRefused(op, e);
      throw e;
    }
  }

  private static String verbOf(Commit commit) {
    if (!commit.updatesOf(MetadataUpdate.SetSnapshotRef.class).isEmpty()) {
      return "SET REF";
    } else if (!commit.updatesOf(MetadataUpdate.RemoveSnapshots.class).isEmpty()) {
      return "EXPIRE SNAPSHOTS";
    }
    return commit.updatesOf(MetadataUpdate.RemoveSnapshotRef.class).isEmpty()
        ? "ALTER TABLE"
        : "DROP REF";
  }

  /** What the ledger shows in place of SQL. It has no property's value, which may be a secret. */
  private static String describe(Commit commit) {
    return commit.updates().stream()
        .map(
            update ->
                Json.read(MetadataUpdateParser.toJson(update), JsonNode.class)
                        .path("action")
                        .asText()
                    + subjectOf(update))
        .distinct()
        .collect(joining(", ", "-- ", ""));
  }

  private static String subjectOf(MetadataUpdate update) {
    if (update instanceof MetadataUpdate.SetSnapshotRef ref) {
      return " " + ref.name() + " to " + ref.snapshotId();
    } else if (update instanceof MetadataUpdate.RemoveSnapshotRef ref) {
      return " " + ref.name();
    } else if (update instanceof MetadataUpdate.SetProperties set) {
      return " " + new TreeSet<>(set.updated().keySet());
    } else if (update instanceof MetadataUpdate.RemoveProperties remove) {
      return " " + new TreeSet<>(remove.removed());
    }
    return "";
  }
}
