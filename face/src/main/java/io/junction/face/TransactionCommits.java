package io.junction.face;

import static java.util.Comparator.comparing;

import com.google.inject.Inject;
import io.javalin.http.Context;
import io.junction.commit.ChangeSet;
import io.junction.commit.ChangeSet.TableChange;
import io.junction.commit.Commit;
import io.junction.commit.CommitResult;
import io.junction.commit.Committer;
import io.junction.commit.Refusals;
import io.junction.contract.JunctionException;
import io.junction.contract.Text;
import io.junction.ledger.access.Caller;
import io.junction.ledger.index.Dataset;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.requests.CommitTransactionRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequest;

/** Turns another engine's commit to several tables into one change set. */
final class TransactionCommits {
  private static final int MAX_TABLES = 100;

  private final TableCommits tables;
  private final Lookups lookups;
  private final Committer committer;
  private final Refusals refusals;

  @Inject
  TransactionCommits(TableCommits tables, Lookups lookups, Committer committer, Refusals refusals) {
    this.tables = tables;
    this.lookups = lookups;
    this.committer = committer;
    this.refusals = refusals;
  }

  void commit(Context http) {
    List<UpdateTableRequest> requests =
        Exchange.body(http, CommitTransactionRequest.class).tableChanges();
    // Like a body that is too large, it cannot have a copy past the fence.
    if (requests.size() > MAX_TABLES) {
      throw JunctionException.invalid(
          "A transaction commits to at most %s tables, and this one has %s."
              .formatted(MAX_TABLES, requests.size()));
    }
    List<Commit> commits = requests.stream().map(Commit::of).toList();
    tables.serve(
        http,
        commits,
        // Some engines send every commit this way.
        exchange ->
            requests.size() == 1
                ? tables.commit(
                    exchange, () -> addressOf(exchange, requests.get(0)), commits.get(0))
                : commitAll(exchange, requests, commits));
    http.status(204);
  }

  private CommitResult commitAll(
      Exchange exchange, List<UpdateTableRequest> requests, List<Commit> commits) {
    Caller.Member caller = exchange.caller();
    try {
      if (!(caller instanceof Caller.Token)) {
        throw JunctionException.invalid(
            "A commit to several tables needs a token. A claim's credential is for one table.");
      }
      Set<UUID> named = new HashSet<>();
      // The fence takes its locks in this order.
      List<TableChange> sorted =
          requests.stream()
              .map(request -> changeOf(exchange, request))
              .sorted(comparing(change -> change.table().id()))
              .toList();
      for (TableChange change : sorted) {
        if (!named.add(change.table().id())) {
          throw JunctionException.invalid(
              "The transaction names %s twice. Put all its updates in one change."
                  .formatted(change.table().fullName()));
        }
      }
      ChangeSet changes = new ChangeSet(sorted, List.of());
      return exchange.wasHeld()
          ? committer.judgeHeld(caller, changes)
          : committer.commit(caller, changes);
    } catch (RuntimeException e) {
      return refusals.refuse(caller, commits, e);
    }
  }

  private TableChange changeOf(Exchange exchange, UpdateTableRequest request) {
    Lookups.Address at = addressOf(exchange, request);
    Commit commit = Commit.of(request);
    if (commit.creates()) {
      throw JunctionException.invalid(
          "A commit to several tables cannot create %s. Create it first, in a commit of its own."
              .formatted(at.fullName()));
    }
    return new TableChange(
        lookups.dataset(exchange.caller(), at, Dataset.Kind.TABLE), List.of(), commit);
  }

  private static Lookups.Address addressOf(Exchange exchange, UpdateTableRequest request) {
    TableIdentifier table = request.identifier();
    return new Lookups.Address(exchange.catalog(), table.namespace(), Text.storable(table.name()));
  }
}
