package io.junction.cli;

import io.junction.client.JunctionClient;
import io.junction.client.TransactionsApi;
import io.junction.contract.BlockKeys;
import io.junction.contract.IdempotencyKeys;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import java.time.Duration;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

final class TransactionCommands {
  private TransactionCommands() {}

  @Command(
      name = "begin",
      description = {
        "Open a transaction, and print its id.",
        "Nobody else sees its writes until it commits."
      },
      footer = {
        "",
        "Example:",
        "  tx=$(junction begin --name nightly)",
        "  junction load orders orders.csv --transaction \"$tx\"",
        "  junction commit \"$tx\""
      })
  static final class Begin extends ClientCommand {
    @Option(
        names = "--name",
        paramLabel = "NAME",
        description = "A name that no open transaction has.")
    @Nullable String name;

    @Option(
        names = "--timeout",
        paramLabel = "TIME",
        description = "Roll it back after this long: 30m, 2d. Default: 1h; at most 7d.")
    Duration timeout = Duration.ofSeconds(StatementRequest.DEFAULT_TIMEOUT_SECONDS);

    @Option(
        names = "--key",
        paramLabel = "KEY",
        description =
            "An idempotency key. Sent again with it, begin finds the same transaction, and fails if that has statements.")
    @Nullable String key;

    @Override
    int run() {
      String usedKey = orUsageError(() -> IdempotencyKeys.orRandom(key));
      Statement begun;
      try (Follower follower = new Follower(shell(), client())) {
        StatementRequest request = StatementRequest.begin(name).withTimeout(timeout);
        begun = follower.client().transactions().begin(request, usedKey);
      }
      if (begun.ended()) {
        show(begun, ended -> StatementView.brief(err(), ended));
        err().message("error: The transaction has ended. To open another, use a new key.");
        return Exit.FAILED;
      }
      BlockKeys.requireUnused(begun);
      return show(begun, open -> out().line(open.id().toString()));
    }
  }

  /** Asks to end a transaction, and waits until it has ended. */
  abstract static class End extends ClientCommand {
    @CommandLine.Parameters(paramLabel = "ID|NAME", description = "The transaction.")
    String idOrName;

    @Option(
        names = "--no-wait",
        description = "Only ask, and exit with status 3 if it has not ended.")
    boolean noWait;

    abstract Statement ask(TransactionsApi transactions, Duration wait);

    abstract int report(Statement transaction);

    @Override
    final int run() {
      Statement transaction;
      try (Follower follower = new Follower(shell(), client())) {
        JunctionClient client = follower.client();
        transaction =
            noWait
                ? ask(client.transactions(), Duration.ZERO)
                : follower.follow(ask(client.transactions(), Follower.POLL));
      }
      return report(transaction);
    }

    /** An earlier command may have committed it. */
    @Override
    final int exitWithoutAnswer(boolean neverConnected) {
      return Exit.UNKNOWN;
    }
  }

  @Command(
      name = "commit",
      description = {
        "Land all that a transaction did.",
        "The exit status is 0 only if it has committed. It is safe to repeat."
      })
  static final class Commit extends End {
    @Override
    Statement ask(TransactionsApi transactions, Duration wait) {
      return transactions.commit(idOrName, wait);
    }

    @Override
    int report(Statement transaction) {
      Output view = transaction.error() == null ? out() : err();
      showOutcome(transaction, shown -> StatementView.brief(view, shown));
      return Exit.of(transaction);
    }
  }

  @Command(
      name = "rollback",
      description = {
        "Discard all that a transaction did.",
        "The exit status is 1 if it had committed. It is safe to repeat."
      })
  static final class Rollback extends End {
    @Override
    Statement ask(TransactionsApi transactions, Duration wait) {
      return transactions.rollback(idOrName, wait);
    }

    @Override
    int report(Statement transaction) {
      showOutcome(transaction, shown -> StatementView.brief(out(), shown));
      if (transaction.state() == State.SUCCEEDED) {
        err().message("The transaction committed before it could be rolled back.");
      }
      return Exit.ofStopped(transaction);
    }
  }

  @Command(name = "transactions", description = "List the open transactions.")
  static final class ListOpen extends ClientCommand {
    @Override
    int run() {
      Stream<Statement> open = client().transactions().list();
      if (json()) {
        out().jsonPage("statements", open);
      } else {
        TextTable list = new TextTable(out(), "id", "name", "created", "principal", "tables");
        out()
            .whileOpen(open)
            .forEachOrdered(
                s ->
                    list.row(
                        s.id(), s.name(), s.createdAt(), s.principal(), StatementView.tables(s)));
        list.finishOr("No transaction is open.");
      }
      return Exit.SUCCESS;
    }
  }
}
