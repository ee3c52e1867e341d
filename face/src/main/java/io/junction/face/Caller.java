package io.junction.face;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.ledger.access.Rights;
import io.junction.ledger.access.Subject;
import io.junction.ledger.index.Names;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.OutsideEntries;
import io.junction.protocol.Action;
import java.util.List;
import java.util.UUID;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.jspecify.annotations.Nullable;

/**
 * Who is calling the face: the holder of a token, an operation's attempt, or a query.
 *
 * @param attempt set for an attempt credential
 * @param queryId set for a query's read-only credential
 * @param admitted the ids and revisions of the datasets that the gate admitted for the statement
 */
record Caller(
    Rights rights,
    @Nullable Attempting attempt,
    @Nullable UUID queryId,
    @Nullable List<UUID> admitted,
    @Nullable String userAgent) {

  /** One attempt, with its entry as it was when the call came. */
  record Attempting(Operation op, int number) {
    boolean live() {
      return op.live(number);
    }

    boolean targets(String fullName) {
      return Names.same(op.target(), fullName);
    }

    /** Refuses a change that is not the one its operation was opened for. */
    void requireFor(Action action, String fullName, @Nullable UUID datasetId) {
      if (op.action() != action
          || !(datasetId == null ? targets(fullName) : datasetId.equals(op.datasetId()))) {
        throw new JunctionException(
            ErrorCode.NOT_AUTHORIZED,
            "Operation "
                + op.id()
                + " is for "
                + op.verb()
                + " on "
                + op.target()
                + " as it was when the operation opened, and cannot make this change to "
                + fullName
                + ".");
      }
    }
  }

  Subject subject() {
    return rights.subject();
  }

  @Nullable UUID statementId() {
    return attempt != null ? attempt.op().id() : queryId;
  }

  /** The attempt's number, or that of the one attempt of another engine's entry. */
  int attemptNumber() {
    return attempt == null ? OutsideEntries.ATTEMPT : attempt.number();
  }

  OutsideEntries.Writer writer() {
    return OutsideEntries.Writer.engine(subject(), userAgent);
  }

  void requireLive() {
    if (attempt != null && !attempt.live()) {
      throw fenced();
    }
  }

  /** Refuses a caller that may change nothing. */
  void requireWriter() {
    requireLive();
    if (queryId != null) {
      throw new JunctionException(ErrorCode.NOT_AUTHORIZED, "A query's credential is read-only.");
    }
  }

  static ForbiddenException fenced() {
    return new ForbiddenException(
        "This attempt is revoked, or its operation has already made its one commit.");
  }
}
