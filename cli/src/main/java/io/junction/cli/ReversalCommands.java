package io.junction.cli;

import static java.util.Objects.requireNonNull;

import io.junction.contract.StatementRequest;
import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

final class ReversalCommands {
  private ReversalCommands() {}

  @Command(
      name = "undo",
      description = {"Reverse a write or a transaction.", "It is a new write; later ones stay."})
  static final class Undo extends WriteCommand {
    @CommandLine.Parameters(paramLabel = "ID", description = "The write's id, as history lists it.")
    UUID id;

    @Mixin RowOptions rows;

    @Override
    Submission submission() {
      return submission(orUsageError(() -> rows.applyTo(StatementRequest.undo(id))));
    }
  }

  @Command(
      name = "restore",
      description = {
        "Put a table's rows back as they were.",
        "It is a new write, and can be undone."
      })
  static final class Restore extends WriteCommand {
    @CommandLine.Parameters(paramLabel = "TABLE", description = "The table.")
    String table;

    @Option(names = "--snapshot", paramLabel = "ID", description = "As in this snapshot.")
    @Nullable Long snapshot;

    @Option(
        names = "--at",
        paramLabel = "TIME",
        description = "As at this time: 2026-01-31T10:00:00Z.")
    @Nullable Instant at;

    @Mixin RowOptions rows;

    @Override
    Submission submission() {
      if ((snapshot == null) == (at == null)) {
        throw usage("Give either --snapshot or --at.");
      }
      StatementRequest request =
          snapshot != null
              ? StatementRequest.restore(table, snapshot)
              : StatementRequest.restore(table, requireNonNull(at));
      return submission(orUsageError(() -> rows.applyTo(request)));
    }
  }

  @Command(name = "undrop", description = "Restore a dropped table with its rows and grants.")
  static final class Undrop extends WriteCommand {
    @CommandLine.Parameters(paramLabel = "TABLE", description = "The name that it had.")
    String table;

    @Option(
        names = "--dropped-by",
        paramLabel = "ID",
        description = "The DROP TABLE whose table is meant. Default: the last.")
    @Nullable UUID droppedBy;

    @Override
    Submission submission() {
      return submission(StatementRequest.undrop(table, droppedBy));
    }
  }
}
