package io.junction.cli;

import io.junction.contract.StatementRequest;
import java.util.UUID;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

final class ReversalCommands {
  private ReversalCommands() {}

  @Command(
      name = "undo",
      description = {
        "Reverse the rows that a write changed.",
        "It is a new write; later ones stay."
      })
  static final class Undo extends WriteCommand {
    @CommandLine.Parameters(paramLabel = "ID", description = "The write's id, as history lists it.")
    UUID id;

    @Mixin RowOptions rows;

    @Override
    Submission submission() {
      return submission(orUsageError(() -> rows.applyTo(StatementRequest.undo(id))));
    }
  }

  @Command(name = "undrop", description = "Restore a dropped table with its rows and grants.")
  static final class Undrop extends WriteCommand {
    @CommandLine.Parameters(paramLabel = "TABLE", description = "The name that it had.")
    String table;

    @Override
    Submission submission() {
      return submission(StatementRequest.undrop(table));
    }
  }
}
