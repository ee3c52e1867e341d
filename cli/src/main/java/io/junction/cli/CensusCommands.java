package io.junction.cli;

import static java.util.stream.Collectors.joining;

import io.junction.contract.Coded;
import io.junction.contract.Upkeep;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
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
      String matched = Output.count(report.matched(), "table");
      String orphans = Output.count(report.orphanCount(), "orphan");
      String phantoms = Output.count(report.phantomCount(), "phantom");
      out().line(matched + " matched, " + orphans + ", " + phantoms);
      if (report.orphanCount() > 0) {
        heading("Orphans are upstream tables without a name here. See ./junction adopt.");
        TextTable table = new TextTable(out(), "upstream");
        report.orphans().forEach(orphan -> table.row(orphan.upstream()));
        finish(table, report.orphanCount());
      }
      if (report.phantomCount() > 0) {
        heading("Phantoms are names here without a readable table. See ./junction forget.");
        TextTable table = new TextTable(out(), "workspace", "name", "upstream", "detail");
        for (Upkeep.Phantom p : report.phantoms()) {
          table.row(p.workspace(), p.name(), p.upstream(), p.detail());
        }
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

    abstract Upkeep.RepairReport repair();

    @Override
    final int run() {
      Upkeep.RepairReport report = repair();
      show(report, this::print);
      boolean refused = report.tables().stream().anyMatch(t -> t.effect() == Upkeep.Effect.REFUSED);
      return refused ? Exit.FAILED : Exit.SUCCESS;
    }

    private void print(Upkeep.RepairReport report) {
      TextTable table = new TextTable(out(), "name", "effect", "detail");
      report.tables().forEach(t -> table.row(t.name(), t.effect(), t.detail()));
      table.finish();
      if (report.tables().size() != 1) {
        List<Upkeep.Effect> effects = report.tables().stream().map(Upkeep.Repair::effect).toList();
        Stream<String> totals =
            Coded.known(Upkeep.Effect.class)
                .map(effect -> Collections.frequency(effects, effect) + " " + effect.code());
        out().line(totals.collect(joining(", ")));
      }
      if (!report.applied()) {
        out().line(SettleCommands.PREVIEW);
      }
    }
  }

  @Command(name = "adopt", description = "Give upstream tables names in a workspace. Admin.")
  static final class Adopt extends Repair {
    @CommandLine.Parameters(
        arity = "0..*",
        paramLabel = "UPSTREAM=NAME",
        description = "An orphan from census, and the name it is to have.")
    List<String> tables = new ArrayList<>();

    @Option(
        names = "--namespace",
        paramLabel = "UPSTREAM[=SCHEMA]",
        description = "All tables of an upstream namespace, under their own names.")
    List<String> namespaces = new ArrayList<>();

    @Option(
        names = {"-f", "--file"},
        paramLabel = "FILE",
        description = "A CSV file with the columns upstream and name.")
    List<Path> files = new ArrayList<>();

    @Override
    Upkeep.RepairReport repair() {
      if (tables.isEmpty() && namespaces.isEmpty() && files.isEmpty()) {
        throw usage("Give UPSTREAM=NAME, --namespace or --file.");
      }
      List<Upkeep.Adoption> all = new ArrayList<>();
      tables.forEach(text -> all.add(table(text)));
      files.forEach(file -> all.addAll(orUsageError(() -> MappingFile.read(file))));
      List<Upkeep.Adoption> schemas = namespaces.stream().map(Adopt::pair).toList();
      return admin().upkeep().adopt(new Upkeep.AdoptRequest(workspace, all, schemas, apply));
    }

    private Upkeep.Adoption table(String text) {
      if (!text.matches(".+=[^=]+")) {
        throw usage(
            "expected UPSTREAM=NAME, such as sales.orders=main.default.orders, not '" + text + "'");
      }
      return pair(text);
    }

    private static Upkeep.Adoption pair(String text) {
      int split = text.lastIndexOf('=');
      return split < 0
          ? new Upkeep.Adoption(text, text)
          : new Upkeep.Adoption(text.substring(0, split), text.substring(split + 1));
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
    Upkeep.RepairReport repair() {
      return admin().upkeep().forget(workspace, tables, apply);
    }
  }
}
