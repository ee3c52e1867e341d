package io.junction.chaos;

import static java.util.stream.Collectors.toSet;

import io.junction.contract.ErrorCode;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.contract.StatementError;
import io.junction.lab.DatasetRow;
import io.junction.lab.Entry;
import io.junction.lab.Lake;
import io.junction.lab.Violation;
import io.junction.lab.Violation.Kind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeoutException;

/** Sends writes as open transactions, and finds what those that did not commit have left. */
final class TransactionClient {
  private static final Duration LIFETIME = Duration.ofMinutes(10);
  private static final Duration SHORT_LIFETIME = Duration.ofSeconds(10);

  private static final int MAX_CONFLICTS = 2;

  private final Lake lake;

  /** The statements that had succeeded when their transaction was given up. */
  private final Set<UUID> succeeded = ConcurrentHashMap.newKeySet();

  /** By the write's id. */
  private final Map<Integer, Integer> conflicts = new ConcurrentHashMap<>();

  TransactionClient(Lake lake) {
    this.lake = lake;
  }

  /**
   * An open transaction can lose to busy writers for ever. Its client then sends it as a script.
   */
  boolean keepsLosing(Write write) {
    return conflicts.getOrDefault(write.id(), 0) >= MAX_CONFLICTS;
  }

  /** One transaction, from its beginning to its end. */
  Answer send(Write write, Calls calls) throws InterruptedException, TimeoutException {
    boolean expires = write.way() == Write.Way.EXPIRE;
    OpenTransaction transaction =
        new OpenTransaction(calls, write.key(), expires ? SHORT_LIFETIME : LIFETIME);
    if (write.way() == Write.Way.COMMIT) {
      return commit(write, transaction);
    }
    transaction.run(write.statements());
    transaction.succeeded().forEach(statement -> succeeded.add(statement.id()));
    return Answer.of(write, expires ? transaction.awaitEnd() : transaction.rollback())
        .withRetry(false);
  }

  /** After a conflict, the client starts over in a new transaction. */
  private Answer commit(Write write, OpenTransaction transaction)
      throws InterruptedException, TimeoutException {
    if (!transaction.run(write.statements()) && !transaction.ended()) {
      transaction.rollback();
      return Answer.failure(write, transaction.failure());
    }
    Statement ended = transaction.commit();
    StatementError error = ended.error();
    if (error == null || error.code() != ErrorCode.CONFLICT) {
      return Answer.of(write, ended);
    }
    conflicts.merge(write.id(), 1, Integer::sum);
    return Answer.of(write, ended).withRetry(true);
  }

  List<Violation> leftovers(List<Write> sent, List<Answer> answers) {
    Map<Integer, Answer> verdicts = RowChecker.verdicts(answers);
    Set<String> made =
        sent.stream()
            .filter(
                write ->
                    verdicts.containsKey(write.id())
                        && verdicts.get(write.id()).state() == State.SUCCEEDED)
            .flatMap(write -> write.tables().stream())
            .collect(toSet());
    List<Entry> ledger = lake.inspector().entries();
    List<Violation> found = new ArrayList<>();
    for (DatasetRow table : lake.inspector().datasets()) {
      String name = table.name();
      if (name.startsWith("draft_") || (name.startsWith("made_") && !made.contains(name))) {
        found.add(new Violation(Kind.LEFT_BEHIND, "the index has " + name + ", " + table.state()));
      } else if (name.startsWith("witness_") && hadOneAttempt(table, ledger)) {
        lake.inspector()
            .unreferencedFiles(name)
            .forEach(file -> found.add(new Violation(Kind.LEFT_BEHIND, name + " has " + file)));
      }
    }
    return found;
  }

  /** An attempt that a fault interrupts may leave the files that it was writing. */
  private boolean hadOneAttempt(DatasetRow table, List<Entry> ledger) {
    List<Statement> updates =
        ledger.stream()
            .filter(entry -> table.id().equals(entry.datasetId()) && entry.verb().equals("UPDATE"))
            .map(entry -> lake.client().get(entry.id(), Duration.ZERO))
            .toList();
    return updates.size() == 1
        && updates.get(0).attempts() == 1
        && succeeded.contains(updates.get(0).id());
  }
}
