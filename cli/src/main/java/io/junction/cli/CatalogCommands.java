package io.junction.cli;

import picocli.CommandLine;
import picocli.CommandLine.Command;

@Command(
    name = "catalog",
    description = "Create a catalog.",
    subcommands = CatalogCommands.Create.class)
final class CatalogCommands {
  @Command(name = "create", description = "Create a catalog in the token's workspace.")
  static final class Create extends ClientCommand {
    @CommandLine.Parameters(paramLabel = "NAME", description = "Its name.")
    String name;

    @Override
    int run() {
      return show(
          client().workspaces().createCatalog(name),
          made -> out().line("Created catalog " + made.name()));
    }
  }
}
