package io.junction.service.erase;

import io.junction.ledger.connection.StoredConnections;
import io.junction.ledger.erase.EntryTexts;
import io.junction.ledger.erase.EntryTexts.Entry;
import io.junction.ledger.erase.Erasures;
import io.junction.ledger.query.Queries;
import io.junction.service.erase.WorkflowHistories.Bystander;
import io.junction.service.erase.WorkflowHistories.Run;
import io.junction.service.erase.WorkflowHistories.Status;
import jakarta.inject.Inject;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;

/** Removes what statements on a table have left outside it: texts, views, histories and results. */
final class OldTexts {
  private final Erasures erasures;
  private final EntryTexts entries;
  private final WorkflowHistories histories;
  private final Queries queries;
  private final StoredConnections connections;

  @Inject
  OldTexts(
      Erasures erasures,
      EntryTexts entries,
      WorkflowHistories histories,
      Queries queries,
      StoredConnections connections) {
    this.connections = connections;
    this.erasures = erasures;
    this.entries = entries;
    this.histories = histories;
    this.queries = queries;
  }

  void remove(EraseRun run) {
    // First, since a statement takes the text of its temporary views into its entry.
    connections.eraseViews(run.table.workspaceId());
    while (connections.remembersErasedViews(run.table.workspaceId())) {
      run.pause();
    }
    entries.forEachPage(run.table, erasures.now().seq(), page -> remove(run, page));
    run.tally.entries = entries.removedBy(run.op.id());
    delete(run, bystanders(run));
    for (int deleted = 1; deleted > 0; run.requireWanted()) {
      deleted = queries.deleteSomeOn(run.table, run.barrier.at());
      run.tally.results += deleted;
    }
  }

  void preview(EraseRun run) {
    Set<Entry> found = new HashSet<>();
    entries.forEachPage(run.table, erasures.now().seq(), found::addAll);
    run.tally.entries = found.size();
    run.tally.results = queries.countOn(run.table);
  }

  /** The histories go first, since an entry without its text is not found again. */
  private void remove(EraseRun run, List<Entry> page) {
    run.requireWanted();
    List<String> workflows =
        page.stream().map(Entry::workflowId).filter(Objects::nonNull).distinct().toList();
    // One that had yet to end may have gone on in a new run.
    for (List<Run> left = histories.runsOf(workflows);
        !left.isEmpty();
        left = histories.runsOf(workflows)) {
      delete(run, left);
    }
    entries.remove(run.op.id(), page);
  }

  /** A write that was refused or replayed has no entry to tell which tables it named. */
  private List<Run> bystanders(EraseRun run) {
    List<Bystander> all = histories.bystanders(run.subject.workspace().name());
    Set<UUID> untouched = entries.withText(all.stream().map(Bystander::operationId).toList());
    return all.stream()
        .filter(bystander -> !untouched.contains(bystander.operationId()))
        .map(Bystander::run)
        .toList();
  }

  /** A workflow is left to end first, since its caller may be waiting for its result. */
  private void delete(EraseRun run, List<Run> runs) {
    List<Run> left = new ArrayList<>(runs);
    Set<Run> asked = new HashSet<>();
    while (!left.isEmpty()) {
      for (Run history : List.copyOf(left)) {
        Status status = histories.status(history);
        if (status == Status.GONE) {
          left.remove(history);
          run.tally.histories++;
        } else if (status == Status.ENDED && asked.add(history)) {
          histories.delete(history);
        }
      }
      run.pause();
    }
    run.save();
  }
}
