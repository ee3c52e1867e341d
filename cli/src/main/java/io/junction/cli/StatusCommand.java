package io.junction.cli;

import io.junction.client.JunctionClient;
import io.junction.contract.QueryResult;
import io.junction.contract.Statement;
import java.time.Duration;
import java.util.UUID;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "status",
    description = {
      "Show where a statement stands.",
      "The exit status is that of the statement: 3 while it runs."
    })
final class StatusCommand extends ClientCommand {
  @CommandLine.Parameters(paramLabel = "ID", description = "The statement's id.")
  UUID id;

  @Option(names = "--wait", description = "Wait until it has ended. Ctrl-C leaves it running.")
  boolean wait;

  @Override
  int run() {
    JunctionClient client = client();
    Statement statement = client.get(id, Duration.ZERO);
    if (wait) {
      try (Follower follower = new Follower(shell(), client)) {
        statement = follower.follow(statement);
      }
    }
    int exit = showStatement(client, statement, shown -> StatementView.full(out(), shown));
    QueryResult result = statement.result();
    if (result != null && result.truncated() && !json()) {
      out().line("The query has more rows, which its max_rows left out.");
    }
    return exit;
  }

  /** Status 1 would read as "the statement failed". */
  @Override
  int exitWithoutAnswer(boolean neverConnected) {
    return Exit.UNKNOWN;
  }
}
