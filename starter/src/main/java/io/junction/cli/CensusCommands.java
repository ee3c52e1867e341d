package io.junction.cli;

import io.junction.client.UpkeepApi;
import io.junction.contract.Upkeep;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The commands that compare the index with the upstream catalog, and repair the index. */
final class CensusCommands {
  private CensusCommands() {}

  @Command(name = "census", description = "Compare the index with the upstream catalog. Admin.")
  static final class Census extends ClientCommand {
    @Override
    int run() {
      return show(admin().upkeep().census(), this::print);
    }

    private void print(Upkeep.CensusReport report) {
      out()
          .line(
              Output.count(report.matched(), "table")
                  + " matched, "
                  + Output.count(report.orphanCount(), "orphan")
                  + ", "
                  + Output.count(report.phantomCount(), "phantom"));
      if (report.orphanCount() > 0) {
        heading("Orphans are upstream tables without a name here. See ./junction adopt.");
        TextTable table = new TextTable(out(), "upstream");
        report.orphans().forEach(orphan -> table.row(orphan.upstream()));
        finish(table, report.orphanCount());
      }
      if (report.phantomCount() > 0) {
        heading("Phantoms are names here without an upstream table. See ./junction forget.");
        TextTable table = new TextTable(out(), "workspace", "name", "upstream");
        report.phantoms().forEach(p -> table.row(p.workspace(), p.name(), p.upstream()));
        finish(table, report.phantomCount());
      }
    }

    private void heading(String text) {
      out().line("");
      out().line(text);
    }

    private void finish(TextTable table, long total) {
      long more = total - table.finish();
      if (more > 0) {
        out().line("and " + more + " more");
      }
    }
  }

  /** A change to the index alone. It fails if any table is refused. */
  abstract static class Repair extends ClientCommand {
    @Option(
        names = "--workspace",
        required = true,
        paramLabel = "NAME",
        description = "The workspace whose index changes.")
    String workspace;

    @Option(names = "--apply", description = "Change the index. Without it, only preview.")
    boolean apply;

    abstract Upkeep.RepairReport repair(UpkeepApi upkeep);

    @Override
    final int run() {
      Upkeep.RepairReport report = repair(admin().upkeep());
      show(report, this::print);
      boolean refused = report.tables().stream().anyMatch(t -> t.effect() == Upkeep.Effect.REFUSED);
      return refused ? Exit.FAILED : Exit.SUCCESS;
    }

    private void print(Upkeep.RepairReport report) {
      TextTable table = new TextTable(out(), "name", "effect", "detail");
      report.tables().forEach(t -> table.row(t.name(), t.effect(), t.detail()));
      table.finish();
      if (!report.applied()) {
        out().line(SettleCommands.PREVIEW);
      }
    }
  }

  @Command(name = "adopt", description = "Give upstream tables names in a workspace. Admin.")
  static final class Adopt extends Repair {
    @CommandLine.Parameters(
        arity = "1..*",
        paramLabel = "UPSTREAM=NAME",
        description = "An orphan from census, and the name it is to have.")
    List<Upkeep.Adoption> tables;

    @Override
    Upkeep.RepairReport repair(UpkeepApi upkeep) {
      return upkeep.adopt(workspace, tables, apply);
    }
  }

  @Command(name = "forget", description = "Remove names whose upstream table is gone. Admin.")
  static final class Forget extends Repair {
    @CommandLine.Parameters(
        arity = "1..*",
        paramLabel = "NAME",
        description = "A phantom from census.")
    List<String> tables;

    @Override
    Upkeep.RepairReport repair(UpkeepApi upkeep) {
      return upkeep.forget(workspace, tables, apply);
    }
  }
}
