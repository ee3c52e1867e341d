package io.junction.service.erase;

import io.junction.commit.Settlement;
import io.junction.ledger.erase.Erasures;
import io.junction.ledger.erase.TableUsers;
import io.junction.ledger.erase.TableUsers.User;
import io.junction.protocol.WorkflowIds;
import io.junction.service.write.Cancellations;
import io.junction.service.write.Workflows;
import jakarta.inject.Inject;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;

/**
 * Waits for the operations that use an erasure's table. An open transaction could stay open for
 * days, so it is rolled back.
 */
final class Barriers {
  private final Erasures erasures;
  private final TableUsers users;
  private final Cancellations cancellations;
  private final Workflows workflows;
  private final Settlement settlement;

  @Inject
  Barriers(
      Erasures erasures,
      TableUsers users,
      Cancellations cancellations,
      Workflows workflows,
      Settlement settlement) {
    this.erasures = erasures;
    this.users = users;
    this.cancellations = cancellations;
    this.workflows = workflows;
    this.settlement = settlement;
  }

  List<UUID> openTransactions(EraseRun run) {
    return users.open(run.table, Long.MAX_VALUE).stream()
        .filter(User::openTransaction)
        .map(User::id)
        .toList();
  }

  void endTransactions(EraseRun run) {
    awaitEnd(run, erasures.now().seq(), User::openTransaction);
  }

  /** Sets the first barrier of a round. */
  void reset(EraseRun run) {
    run.barriers = 0;
    run.barrier = erasures.now();
  }

  /**
   * Waits for all that was open when the barrier was set. Passing the first sets the second. They
   * are stored, since on a busy table an erasure that set them anew in each attempt could never
   * end.
   */
  void pass(EraseRun run, int number) {
    if (run.barriers >= number) {
      return;
    }
    awaitEnd(run, run.barrier.seq(), user -> true);
    run.awaitNone(() -> untidy(run));
    run.barriers = number;
    if (number == 1) {
      run.barrier = erasures.now();
    }
    run.save();
  }

  private void awaitEnd(EraseRun run, long lastSeq, Predicate<User> which) {
    Set<UUID> told = new HashSet<>();
    run.awaitNone(
        () -> {
          List<User> open = users.open(run.table, lastSeq).stream().filter(which).toList();
          for (User user : open) {
            if (user.openTransaction() && told.add(user.id())) {
              rollBack(run, user.id());
            }
          }
          return open.stream().map(User::id).findFirst();
        });
  }

  private void rollBack(EraseRun run, UUID transaction) {
    run.tally.transactions.add(transaction);
    run.save();
    cancellations.record(transaction);
    workflows.cancel(WorkflowIds.of(transaction));
  }

  private Optional<UUID> untidy(EraseRun run) {
    users.untidy(run.table).forEach(settlement::compensate);
    return users.untidy(run.table).stream().findFirst();
  }
}
