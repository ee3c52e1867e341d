package io.junction.cli;

import io.junction.contract.EraseRequest;
import io.junction.contract.Parameters;
import io.junction.contract.RowCap;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "erase",
    description = {
      "Delete rows and forget their values, for good. Owner.",
      "A preview unless applied. It cannot be undone."
    },
    footer = {
      "",
      "Example:",
      "  junction erase people --where \"email = :email\" --param email=ana@example.com"
    })
final class EraseCommand extends WriteCommand {
  @CommandLine.Parameters(paramLabel = "TABLE", description = "The table.")
  String table;

  @Option(
      names = "--where",
      required = true,
      paramLabel = "CONDITION",
      description = "The rows, as in a DELETE.")
  String where;

  @Option(
      names = {"-p", "--param"},
      paramLabel = "NAME[:TYPE]=VALUE",
      description = "The value of a marker, as for sql.")
  List<String> parameters = new ArrayList<>();

  @Option(
      names = "--max-affected-rows",
      paramLabel = "N",
      description = "Erase nothing if more than N rows match.")
  @Nullable Long cap;

  @Option(
      names = "--apply",
      description = "Erase them. The table also loses all its earlier snapshots.")
  boolean apply;

  @Override
  Submission submission() {
    Parameters values = orUsageError(() -> ParameterOptions.parse(parameters));
    Long rows = orUsageError(() -> new RowCap(cap)).rows();
    var request =
        new EraseRequest(table, where, values, apply, Math.toIntExact(timeout.toSeconds()), rows);
    return (client, usedKey, wait) -> client.tables().startErase(request, usedKey, wait);
  }
}
