package io.junction.commit;

import io.junction.commit.upstream.Upstream;
import io.junction.commit.upstream.UpstreamCommits;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.Operations;
import io.junction.ledger.operation.TableIndex;
import jakarta.inject.Inject;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.iceberg.TableMetadata;

/** Holds what has passed the fence against the tables, as the upstream shows them. */
final class Looks {
  /** One operation's commit to a table. */
  record Link(UUID operationId, Dataset table, Commit commit) {}

  /**
   * What goes upstream for one table: a link, or those of a group. Each of a group's snapshots is
   * the parent of the next, and they land whole or not at all, so what proves one landed or lost
   * proves it of all.
   */
  record Chain(List<Link> links, Commit commit) {
    private Chain(List<Link> links) {
      this(
          links,
          links.size() == 1
              ? links.get(0).commit()
              : Commit.inOrder(links.stream().map(Link::commit).toList()));
    }

    /** The chains of one operation's links, or the one chain of a group's. */
    static List<Chain> of(List<Link> links) {
      if (links.stream().map(Link::operationId).distinct().count() < 2) {
        return links.stream().map(link -> new Chain(List.of(link))).toList();
      }
      Comparator<Link> inOrder =
          Comparator.comparingLong(link -> link.commit().snapshots().get(0).sequenceNumber());
      return List.of(new Chain(links.stream().sorted(inOrder).toList()));
    }

    Dataset table() {
      return links.get(0).table();
    }

    UpstreamCommits.Update update() {
      return new UpstreamCommits.Update(table(), commit.request());
    }
  }

  /** A chain, with its table as the upstream shows it. */
  record Look(Chain chain, Optional<TableMetadata> found, Evidence evidence) {
    Commit commit() {
      return chain.commit();
    }
  }

  private final Operations operations;
  private final TableIndex index;
  private final UpstreamCommits upstream;

  @Inject
  Looks(Operations operations, TableIndex index, UpstreamCommits upstream) {
    this.operations = operations;
    this.index = index;
    this.upstream = upstream;
  }

  /**
   * A transaction's new tables are made first, since not every upstream creates one in a commit to
   * several. No name leads to them until the transaction lands.
   */
  static boolean isFenced(Operation op, Commit commit) {
    return !op.isTransaction() || !commit.creates();
  }

  /** The operations that are resolved together with this one: its group, or itself. */
  List<Operation> membersWith(Operation op) {
    List<Operation> group = op.sharesTurn() ? operations.groupOf(op) : List.of();
    return group.isEmpty() ? List.of(op) : group;
  }

  /** None if the intents were resolved since the entries were read. */
  List<Look> atIntentsOf(List<Operation> members) {
    List<Link> links = new ArrayList<>();
    for (Operation op : members) {
      List<String> requests = operations.requests(op);
      if (requests.isEmpty()) {
        return List.of();
      }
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
        links.add(new Link(op.id(), table.get(), commit));
      }
    }
    return at(Chain.of(links));
  }

  List<Look> at(List<Chain> chains) {
    return chains.stream().map(this::at).toList();
  }

  private Look at(Chain chain) {
    Optional<TableMetadata> found = upstream.find(Upstream.nameOf(chain.table()));
    return new Look(
        chain,
        found,
        Evidence.of(
            chain.links().stream()
                .map(link -> Evidence.of(link.operationId(), link.commit(), found))));
  }
}
