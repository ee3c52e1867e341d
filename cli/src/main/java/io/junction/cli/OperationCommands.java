package io.junction.cli;

import io.junction.client.JunctionClient;
import io.junction.contract.OperationRequests;
import io.junction.contract.Outcome;
import io.junction.contract.Statement;
import java.time.Duration;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "operation",
    description = "Open, renew or close another engine's write.",
    subcommands = {
      OperationCommands.Open.class,
      OperationCommands.Renew.class,
      OperationCommands.Close.class
    })
final class OperationCommands {
  @Command(name = "open", description = "Open a ledger entry and claim a table for it.")
  static final class Open extends ClientCommand {
    @CommandLine.Parameters(paramLabel = "TABLE", description = "The table to be written.")
    String table;

    @Option(
        names = "--not-attributable",
        description = "The writer commits around Junction's catalog.")
    boolean notAttributable;

    @Option(
        names = "--claim",
        paramLabel = "TIME",
        description = "How long the claim, and each renewal, lasts. Default: 5m.")
    @Nullable Duration claim;

    @Override
    int run() {
      Integer seconds = claim == null ? null : Math.toIntExact(claim.toSeconds());
      Statement opened =
          client().operations().open(new OperationRequests.Open(table, !notAttributable, seconds));
      return show(opened, s -> print(out(), "Opened", s));
    }
  }

  @Command(name = "renew", description = "Extend an operation's claim.")
  static final class Renew extends ClientCommand {
    @CommandLine.Parameters(paramLabel = "ID", description = "The operation's id.")
    UUID id;

    @Override
    int run() {
      return show(client().operations().renew(id), s -> print(out(), "Renewed", s));
    }
  }

  @Command(name = "close", description = "Close an operation with its outcome.")
  static final class Close extends ClientCommand {
    @CommandLine.Parameters(paramLabel = "ID", description = "The operation's id.")
    UUID id;

    @Option(
        names = "--outcome",
        required = true,
        paramLabel = "OUTCOME",
        description = "committed or no_op; for an unverifiable commit, committed or aborted.")
    Outcome outcome;

    @Option(
        names = "--snapshot",
        paramLabel = "ID",
        description = "The snapshot that was committed.")
    @Nullable Long snapshot;

    @Option(
        names = "--reason",
        paramLabel = "TEXT",
        description = "Close it as an admin, for this reason.")
    @Nullable String reason;

    @Override
    int run() {
      JunctionClient client = reason == null ? client() : admin();
      Statement closed =
          client.operations().close(id, new OperationRequests.Close(outcome, snapshot, reason));
      showOutcome(closed, s -> print(out(), s.ended() ? "Closed" : "Could not yet close", s));
      return closed.ended() ? Exit.SUCCESS : Exit.UNKNOWN;
    }
  }

  private static void print(Output out, String done, Statement operation) {
    out.line(done + " operation " + operation.id());
    out.field("table", operation.table());
    out.field("outcome", operation.outcome());
    out.field("snapshot", operation.snapshotId());
    out.field("credential", operation.credential());
  }
}
