package io.junction.client;

import io.junction.contract.JunctionException;
import io.junction.contract.Outcome;
import org.jspecify.annotations.Nullable;

/**
 * Which ledger entries to list. A field that is null matches all.
 *
 * @param workspace for an admin
 * @param limit the most entries to list
 */
public record HistoryFilter(
    @Nullable String table,
    @Nullable String principal,
    @Nullable Outcome outcome,
    @Nullable String key,
    @Nullable String workspace,
    @Nullable Integer limit,
    @Nullable Long snapshotId) {
  public static final HistoryFilter ALL =
      new HistoryFilter(null, null, null, null, null, null, null);

  public HistoryFilter {
    if (limit != null && limit < 1) {
      throw JunctionException.invalid("The limit is at least 1, not " + limit + ".");
    }
  }

  public HistoryFilter withTable(String name) {
    return new HistoryFilter(name, principal, outcome, key, workspace, limit, snapshotId);
  }

  public HistoryFilter withOutcome(Outcome value) {
    return new HistoryFilter(table, principal, value, key, workspace, limit, snapshotId);
  }

  public HistoryFilter withPrincipal(String name) {
    return new HistoryFilter(table, name, outcome, key, workspace, limit, snapshotId);
  }

  public HistoryFilter withKey(String value) {
    return new HistoryFilter(table, principal, outcome, value, workspace, limit, snapshotId);
  }

  public HistoryFilter withWorkspace(String name) {
    return new HistoryFilter(table, principal, outcome, key, name, limit, snapshotId);
  }

  public HistoryFilter withLimit(int max) {
    return new HistoryFilter(table, principal, outcome, key, workspace, max, snapshotId);
  }

  public HistoryFilter withSnapshot(long id) {
    return new HistoryFilter(table, principal, outcome, key, workspace, limit, id);
  }
}
