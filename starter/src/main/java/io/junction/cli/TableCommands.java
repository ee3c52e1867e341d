package io.junction.cli;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "table",
    description = "Make a table read-only, or writable again.",
    subcommands = TableCommands.Change.class)
final class TableCommands {
  @Command(name = "set", description = "Change a table's settings.")
  static final class Change extends ClientCommand {
    @CommandLine.Parameters(paramLabel = "TABLE", description = "Its name.")
    String name;

    @Option(
        names = "--read-only",
        negatable = true,
        description = "Refuse writes, or allow them again.")
    @Nullable Boolean readOnly;

    @Override
    int run() {
      if (readOnly == null) {
        throw usage("Give --read-only or --no-read-only.");
      }
      return show(
          client().workspaces().setTableReadOnly(name, readOnly),
          now ->
              out().line("Table " + name + " is " + (now.readOnly() ? "read-only" : "writable")));
    }
  }
}
