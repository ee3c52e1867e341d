package io.junction.cli;

import io.junction.contract.MaintenanceTask;
import io.junction.contract.StatementRequest;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "maintain",
    description = {
      "Compact, trim and clean a table now.",
      "It changes no rows, and holds up no write."
    })
final class MaintainCommand extends WriteCommand {
  @CommandLine.Parameters(paramLabel = "TABLE", description = "The table.")
  String table;

  @Option(
      names = "--tasks",
      split = ",",
      paramLabel = "TASK",
      description = "Any of compact, trim and clean. Default: all.")
  List<String> tasks = new ArrayList<>();

  @Option(names = "--dry-run", description = "Show what each task would do, and change nothing.")
  boolean dryRun;

  @Override
  Submission submission() {
    MaintenanceTask[] named =
        orUsageError(
            () -> tasks.stream().map(MaintenanceTask::named).toArray(MaintenanceTask[]::new));
    return submission(StatementRequest.maintain(table, named).withDryRun(dryRun));
  }
}
