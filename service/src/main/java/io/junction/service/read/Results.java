package io.junction.service.read;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.junction.contract.ErrorCode;
import io.junction.contract.Json;
import io.junction.contract.JunctionException;
import io.junction.contract.QueryResult;
import io.junction.contract.ResultValues;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.ledger.access.Caller;
import io.junction.ledger.access.Rights;
import io.junction.ledger.index.Workspace;
import io.junction.ledger.query.Queries;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Queries and their pages as callers see them. */
public final class Results {
  private static final String STATEMENTS = "/v1/statements/";
  private static final String PAGES = "/pages/";

  private final Queries queries;

  @Inject
  public Results(Queries queries) {
    this.queries = queries;
  }

  /** The query, for its own principal, an owner of its workspace, or an admin. */
  public Optional<Queries.Query> find(Caller caller, UUID id) {
    return queries.find(id).filter(query -> sees(caller, query));
  }

  /** The statement, with its first page for the principal that ran it. */
  public Statement statement(Caller caller, Queries.Query q) {
    QueryResult first =
        caller instanceof Caller.Member member
                && isOwn(member.rights(), q)
                && q.state() == State.SUCCEEDED
                && q.pages() > 0
            ? stored(q, 0)
            : null;
    return statement(q, first);
  }

  static Statement statement(Queries.Query q, @Nullable QueryResult first) {
    return Statement.withoutEntry(
            q.id(),
            q.state(),
            q.verb(),
            q.workspace(),
            q.principal(),
            q.sql(),
            q.createdAt(),
            q.closedAt(),
            q.error(),
            List.of())
        .withResult(first);
  }

  /** One page. Rows are only for the principal that ran the query. */
  public QueryResult page(Rights viewer, UUID id, int number) {
    Queries.Query query =
        queries.find(id).filter(q -> isOwn(viewer, q)).orElseThrow(() -> gone(id));
    if (query.state() == State.RUNNING) {
      throw noPage("The query is still running. Its pages come when it has succeeded.");
    } else if (query.state() != State.SUCCEEDED) {
      throw noPage("The query did not succeed, so it has no pages. Its statement says why.");
    } else if (query.pages() == 0) {
      throw noPage("The query's rows were sent as it ran, and are not stored.");
    } else if (number >= query.pages()) {
      throw noPage(
          "Page %s is past the end of the result. Pages count from 0, and the last is %s."
              .formatted(number, query.pages() - 1));
    }
    return stored(query, number);
  }

  /** The page that another's {@link QueryResult#next} names. */
  public QueryResult page(Rights viewer, String link) {
    int cut = link.indexOf(PAGES);
    UUID id = UUID.fromString(link.substring(STATEMENTS.length(), cut));
    return page(viewer, id, Integer.parseInt(link.substring(cut + PAGES.length())));
  }

  private QueryResult stored(Queries.Query query, int number) {
    UUID id = query.id();
    return page(query, number, queries.page(id, number).orElseThrow(() -> gone(id)));
  }

  static QueryResult page(Queries.Query query, int number, String json) {
    JsonNode rows = ResultValues.read(json);
    String next = STATEMENTS + query.id() + PAGES + (number + 1);
    return new QueryResult(
        List.of(Json.read(requireNonNull(query.columns()), QueryResult.Column[].class)),
        rows.valueStream().map(row -> row.valueStream().toList()).toList(),
        number + 1 < query.pages() ? next : null,
        query.totalRows(),
        query.truncated());
  }

  private static JunctionException gone(UUID id) {
    return noPage(
        "There is no query " + id + " for this principal. Check the id. " + Queries.EXPIRY);
  }

  private static JunctionException noPage(String why) {
    return new JunctionException(ErrorCode.NOT_FOUND, why);
  }

  private static boolean sees(Caller caller, Queries.Query query) {
    if (!(caller instanceof Caller.Member member)) {
      return caller instanceof Caller.Admin;
    }
    Workspace workspace = member.subject().workspace();
    return isOwn(member.rights(), query)
        || (query.workspaceId().equals(workspace.id()) && member.rights().owns(workspace));
  }

  private static boolean isOwn(Rights viewer, Queries.Query query) {
    return query.workspaceId().equals(viewer.subject().workspace().id())
        && query.principal().equals(viewer.subject().principal());
  }
}
