package io.junction.service.download;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.QueryResult;
import io.junction.contract.ResultFormat;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.ledger.access.Caller;
import io.junction.ledger.query.Queries;
import io.junction.service.read.Results;
import io.junction.service.result.HeldPages;
import io.junction.service.result.StoredRows;
import io.junction.service.statement.StatementService;
import io.junction.service.statement.Wait;
import jakarta.inject.Inject;
import java.util.UUID;

/** Opens the result of a query, or of a script that ends in one, for the principal that ran it. */
public final class Downloads {
  private final StatementService statements;
  private final Results results;
  private final HeldPages held;

  @Inject
  Downloads(StatementService statements, Results results, HeldPages held) {
    this.statements = statements;
    this.results = results;
    this.held = held;
  }

  /** Each page is looked up anew, so a result that expires or is erased fails its download. */
  public Download open(Caller.Member caller, UUID id, ResultFormat format) {
    StoredRows.Source source =
        new StoredRows.Source() {
          @Override
          public QueryResult first() {
            return resultOf(statements.get(caller, id, Wait.ofSeconds(0, Runnable::run)).join());
          }

          @Override
          public QueryResult at(String link) {
            return results.page(caller.rights(), link);
          }
        };
    QueryResult first = source.first();
    return new Download(id, new StoredRows(first, source, held), first.truncated(), format);
  }

  private static QueryResult resultOf(Statement statement) {
    QueryResult first = statement.result();
    if (first != null) {
      return first;
    }
    String why;
    if (statement.state() == State.RUNNING) {
      why = "The statement is still running. Download its result when it has succeeded.";
    } else if (statement.state() != State.SUCCEEDED) {
      why = "The statement did not succeed, so it has no result. Its error says why.";
    } else {
      why =
          "The statement has no result for this principal. Only a query has one, for whoever ran it. "
              + Queries.EXPIRY;
    }
    throw new JunctionException(ErrorCode.NOT_FOUND, why);
  }
}
