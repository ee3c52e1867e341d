package io.junction.cli;

import io.junction.client.WorkspacesApi;
import io.junction.contract.RowCap;
import io.junction.contract.Tenancy.WorkspaceChange;
import io.junction.contract.Tenancy.WorkspaceInfo;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "workspace",
    description = "Create, show or change a workspace.",
    subcommands = {
      WorkspaceCommands.Create.class,
      WorkspaceCommands.Show.class,
      WorkspaceCommands.Change.class
    })
final class WorkspaceCommands {
  @Command(
      name = "create",
      description = "Create a workspace, with the schema main.default. Admin.")
  static final class Create extends ClientCommand {
    @CommandLine.Parameters(paramLabel = "NAME", description = "Its name.")
    String name;

    @Override
    int run() {
      return show(
          admin().workspaces().create(name), info -> print(out(), "Created workspace ", info));
    }
  }

  @Command(name = "show", description = "Show a workspace.")
  static final class Show extends ClientCommand {
    @CommandLine.Parameters(
        arity = "0..1",
        paramLabel = "NAME",
        description = "Default: the token's own.")
    @Nullable String name;

    @Override
    int run() {
      return show(
          name == null ? client().workspaces().current() : admin().workspaces().get(name),
          info -> print(out(), "Workspace ", info));
    }
  }

  @Command(name = "set", description = "Change a workspace's settings.")
  static final class Change extends ClientCommand {
    @CommandLine.Parameters(
        arity = "0..1",
        paramLabel = "NAME",
        description = "Default: the token's own.")
    @Nullable String name;

    @Option(
        names = "--default-namespace",
        paramLabel = "CATALOG.SCHEMA",
        description = "Where short table names are looked up.")
    @Nullable String namespace;

    @Option(
        names = "--read-only",
        negatable = true,
        description = "Refuse writes, or allow them again.")
    @Nullable Boolean readOnly;

    @Option(
        names = "--max-affected-rows",
        paramLabel = "N|none",
        description = "The cap of a write that names none.")
    @Nullable String cap;

    @Override
    int run() {
      if (namespace == null && readOnly == null && cap == null) {
        throw usage(
            "Give --default-namespace, --max-affected-rows, --read-only or --no-read-only.");
      } else if (cap != null && !cap.matches("none|[0-9]{1,18}")) {
        throw usage("--max-affected-rows takes a whole number or none, not '" + cap + "'.");
      }
      RowCap rowCap =
          cap == null ? null : cap.equals("none") ? RowCap.NONE : new RowCap(Long.valueOf(cap));
      WorkspacesApi api = (name == null ? client() : admin()).workspaces();
      String workspace = name == null ? api.current().name() : name;
      return show(
          api.change(workspace, new WorkspaceChange(namespace, readOnly, rowCap)),
          info -> print(out(), "Changed workspace ", info));
    }
  }

  private static void print(Output out, String lead, WorkspaceInfo info) {
    out.line(lead + info.name());
    out.field("namespace", info.defaultNamespace());
    out.field("catalogs", String.join(", ", info.catalogs()));
    out.field("read-only", info.readOnly());
    out.field("row cap", info.maxAffectedRows());
  }
}
