package io.junction.service.read;

import io.junction.contract.State;
import io.junction.ledger.access.Caller;
import io.junction.ledger.index.Workspace;
import io.junction.ledger.operation.History;
import io.junction.ledger.query.Queries;
import jakarta.inject.Inject;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Lists the queries that {@link Results#find} would give a caller, without their rows. */
public final class QueryHistory {
  private final Queries queries;

  @Inject
  QueryHistory(Queries queries) {
    this.queries = queries;
  }

  /** Newest first. Only an admin lists a workspace other than the caller's own. */
  public List<History.Numbered> list(
      Caller caller,
      @Nullable Workspace workspace,
      @Nullable String principal,
      @Nullable State state,
      long beforeSeq,
      int limit) {
    UUID workspaceId = workspace == null ? null : workspace.id();
    String whose = principal;
    if (caller instanceof Caller.Member member) {
      Workspace own = member.subject().workspace();
      workspaceId = own.id();
      if (!member.rights().owns(own)) {
        whose = member.subject().principal();
      }
    } else if (!(caller instanceof Caller.Admin)) {
      return List.of();
    }
    if ((principal != null && !principal.equals(whose))
        || (workspace != null && !workspace.id().equals(workspaceId))) {
      return List.of();
    }
    return queries.list(new Queries.Filter(workspaceId, whose, state), beforeSeq, limit).stream()
        .map(query -> new History.Numbered(query.seq(), Results.statement(query, null)))
        .toList();
  }
}
