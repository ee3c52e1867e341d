package io.junction.face;

import io.javalin.http.Context;
import io.junction.commit.Commit;
import io.junction.commit.Lake;
import io.junction.ledger.access.Secret;
import io.junction.ledger.index.Dataset;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.rest.requests.UpdateTableRequest;

/**
 * The last word on every table commit. Whatever refuses it, be it authentication, a name or a rule,
 * the refusal goes out only after a look at whether that same snapshot has passed the fence.
 */
final class CommitGuard {
  private final Lake lake;
  private final Callers callers;
  private final Passage passage;
  private final TableCommits commits;
  private final TableCreates creates;
  private final AppendQueue appends;

  CommitGuard(
      Lake lake,
      Callers callers,
      Passage passage,
      TableCommits commits,
      TableCreates creates,
      AppendQueue appends) {
    this.appends = appends;
    this.lake = lake;
    this.callers = callers;
    this.passage = passage;
    this.commits = commits;
    this.creates = creates;
  }

  TableMetadata commit(Context http) {
    Commit commit = Commit.of(Exchange.body(http, UpdateTableRequest.class));
    try {
      return callers.serve(
          http,
          exchange ->
              passage.repeated(exchange.caller(), commit).orElseGet(() -> fresh(exchange, commit)));
    } catch (RuntimeException e) {
      if (!FaceErrors.isRefusal(e)) {
        throw e;
      }
      String authorization = http.header("Authorization");
      if (authorization != null && !(e instanceof CommitFailedException)) {
        commit
            .lastSnapshot()
            .ifPresent(snapshot -> shutOut(Secret.bearer(authorization), snapshot.snapshotId()));
      }
      if (passage.passedBefore(commit)) {
        throw Passage.unknown(
            "An earlier request brought this snapshot; load the table to see it.");
      }
      lake.metrics()
          .counter(
              "junction.fence.refusals",
              "kind",
              e instanceof CommitFailedException ? "conflict" : "refused")
          .increment();
      throw e;
    }
  }

  private void shutOut(Secret token, long snapshotId) {
    lake.store()
        .tokens()
        .workspaceOf(token)
        .ifPresent(workspaceId -> lake.store().intents().shutOut(workspaceId, snapshotId));
  }

  private TableMetadata fresh(Exchange exchange, Commit commit) {
    Caller caller = exchange.caller();
    Caller.Attempting attempt = caller.attempt();
    Lookups.Address at = exchange.address(Dataset.Kind.TABLE);
    try {
      return commit.creates()
          ? creates.commit(caller, at, commit)
          : commits.commit(caller, at, commit, exchange.wasHeld());
    } catch (RuntimeException e) {
      if (!FaceErrors.isRefusal(e)) {
        throw e;
      }

      if (attempt != null && !(e instanceof CommitFailedException)) {
        // A copy of this request may be stalled before the fence. It must not pass after the 4xx.
        callers.refuse(attempt, e);
      }
      return passage.repeated(caller, commit).orElseThrow(() -> e);
    } finally {
      if (attempt != null) {
        appends.afterCommit(AppendQueue.Append.of(attempt));
      }
    }
  }
}
