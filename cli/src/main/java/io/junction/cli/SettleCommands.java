package io.junction.cli;

import io.junction.contract.Upkeep;
import java.util.UUID;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The commands that close entries which were left open. */
final class SettleCommands {
  static final String PREVIEW =
      "This was a preview, and nothing changed. Add --apply to carry it out.";

  private SettleCommands() {}

  @Command(name = "ratify", description = "Settle open writes that nobody drives any more. Admin.")
  static final class Ratify extends ClientCommand {
    @Option(names = "--apply", description = "Close the entries. Without it, only preview.")
    boolean apply;

    @Override
    int run() {
      return show(admin().upkeep().ratify(apply), this::print);
    }

    private void print(Upkeep.RatifyReport report) {
      TextTable table =
          new TextTable(out(), "id", "workspace", "table", "verdict", "closed", "detail");
      for (Upkeep.Ruling r : report.verdicts()) {
        table.row(r.id(), r.workspace(), r.table(), r.verdict(), r.applied(), r.detail());
      }
      table.finishOr("No entries need settling.");
      if (report.swept() > 0) {
        out().line("Swept " + Output.count(report.swept(), "location") + " of failed creates.");
      }
      if (report.breakerTripped()) {
        out().line("The breaker has tripped: aborts that rest on absence wait for ratify --apply.");
      }
      if (!report.applied() && !report.verdicts().isEmpty()) {
        out().line(PREVIEW);
      }
    }
  }

  @Command(name = "reconcile", description = "Examine one entry that ratify cannot verify. Admin.")
  static final class Reconcile extends ClientCommand {
    @CommandLine.Parameters(paramLabel = "ID", description = "The entry's id.")
    UUID id;

    @Option(
        names = "--apply",
        description = "Close the entry if the evidence allows. Without it, only preview.")
    boolean apply;

    @Override
    int run() {
      Upkeep.Ruling ruling = admin().upkeep().reconcile(id, apply);
      show(ruling, this::print);
      return apply && staysOpen(ruling) ? Exit.UNKNOWN : Exit.SUCCESS;
    }

    private void print(Upkeep.Ruling ruling) {
      out().line("Verdict: " + ruling.verdict().code());
      out().field("statement", ruling.id());
      out().field("workspace", ruling.workspace());
      out().field("table", ruling.table());
      out().field("detail", ruling.detail());
      if (staysOpen(ruling)) {
        out().line("The entry stays open.");
      } else if (ruling.applied()) {
        out().line("The entry is closed.");
      } else if (!apply) {
        out().line(PREVIEW);
      }
    }

    private static boolean staysOpen(Upkeep.Ruling ruling) {
      return ruling.verdict() == Upkeep.Finding.UNVERIFIABLE
          || ruling.verdict() == Upkeep.Finding.UNREACHABLE;
    }
  }
}
