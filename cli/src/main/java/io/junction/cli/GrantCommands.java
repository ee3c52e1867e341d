package io.junction.cli;

import io.junction.contract.Tenancy.Grant;
import io.junction.contract.Tenancy.GrantList;
import java.util.Locale;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The commands grant, revoke and grants. */
final class GrantCommands {
  private GrantCommands() {}

  /** What is granted, and on what. */
  static final class Right {
    @CommandLine.Parameters(
        paramLabel = "RIGHT",
        description =
            "A role (owner, editor, reader, member) or a privilege (TABLE_LIST, TABLE_READ_DATA, TABLE_WRITE_DATA, TABLE_ALTER, TABLE_CREATE, TABLE_DROP, CATALOG_MANAGE_CONTENT).")
    String right;

    @Option(
        names = "--on",
        required = true,
        paramLabel = "OBJECT",
        description = "catalog, catalog.schema, catalog.schema.table, or '*' for the workspace.")
    String on;

    /** Every privilege has an underscore and no role has. The server knows which exist. */
    Grant of(String principal) {
      return right.contains("_")
          ? new Grant(principal, right.toUpperCase(Locale.ROOT), null, on)
          : new Grant(principal, null, right.toLowerCase(Locale.ROOT), on);
    }
  }

  @Command(
      name = "grant",
      description = "Grant a role or a privilege.",
      footer = "%nExample: junction grant reader --on main.default --to ana")
  static final class Give extends ClientCommand {
    @Mixin Right right;

    @Option(
        names = "--to",
        required = true,
        paramLabel = "PRINCIPAL",
        description = "A user or service.")
    String principal;

    @Override
    int run() {
      return show(
          client().access().grant(right.of(principal)),
          g -> out().line("Granted " + right(g) + " on " + g.on() + " to " + g.principal()));
    }
  }

  @Command(
      name = "revoke",
      description = "Take back a role or a privilege.",
      footer = "%nExample: junction revoke reader --on main.default --from ana")
  static final class Revoke extends ClientCommand {
    @Mixin Right right;

    @Option(
        names = "--from",
        required = true,
        paramLabel = "PRINCIPAL",
        description = "A user or service.")
    String principal;

    @Override
    int run() {
      return show(
          client().access().revoke(right.of(principal)),
          g -> out().line("Revoked " + right(g) + " on " + g.on() + " from " + g.principal()));
    }
  }

  @Command(name = "grants", description = "List the workspace's grants.")
  static final class ListAll extends ClientCommand {
    @Override
    int run() {
      return show(new GrantList(client().access().grants()), this::print);
    }

    private void print(GrantList list) {
      TextTable table = new TextTable(out(), "principal", "right", "on");
      list.grants().forEach(g -> table.row(g.principal(), right(g), g.on()));
      table.finishOr("No grants.");
    }
  }

  private static String right(Grant grant) {
    return Output.words(grant.role() == null ? grant.privilege() : grant.role());
  }
}
