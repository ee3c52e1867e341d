package io.junction.cli;

import io.junction.contract.Audit;
import picocli.CommandLine;
import picocli.CommandLine.Command;

@Command(
    name = "auditor",
    description = "Show whether the gate and Spark agree on tables. Admin.",
    subcommands = AuditorCommand.Explain.class)
final class AuditorCommand extends ClientCommand {
  @Override
  int run() {
    return show(admin().upkeep().auditor(), this::print);
  }

  private void print(Audit.Report report) {
    Output out = out();
    out.line("The auditor's mode is " + report.mode());
    out.field("measuring", report.measuring());
    out.field("since", report.firstHeartbeat());
    out.field("heartbeat", report.lastHeartbeat());
    out.field("verdicts", report.verdicts());
    out.field("clean streak", report.cleanStreak());
    out.field("unmeasured", report.unmeasured());
    out.line(report.shadowMayEnd() ? "Shadow mode may end." : "Before shadow mode may end:");
    report.missing().forEach(missing -> out.line("  - " + missing));
    out.line("");
    TextTable table =
        new TextTable(
            out, "id", "time", "workspace", "statement", "table", "denied", "explanation");
    for (Audit.Disagreement d : report.disagreements()) {
      table.row(
          d.id(), d.at(), d.workspace(), d.statementId(), d.table(), d.denied(), d.explanation());
    }
    table.finishOr("No disagreements.");
  }

  @Command(name = "explain", description = "Record why a disagreement happened.")
  static final class Explain extends ClientCommand {
    @CommandLine.Parameters(index = "0", paramLabel = "ID", description = "The disagreement's id.")
    long id;

    @CommandLine.Parameters(index = "1", paramLabel = "TEXT", description = "The explanation.")
    String text;

    @Override
    int run() {
      return show(
          admin().upkeep().explain(id, text),
          d -> out().line("Explained disagreement " + d.id() + " about " + d.table()));
    }
  }
}
