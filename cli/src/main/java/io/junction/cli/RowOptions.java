package io.junction.cli;

import io.junction.contract.RowCap;
import io.junction.contract.StatementRequest;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of a command that changes rows. */
final class RowOptions {
  @Option(names = "--dry-run", description = "Count the rows that would change, and write nothing.")
  boolean dryRun;

  @Option(
      names = "--max-affected-rows",
      paramLabel = "N",
      description = "Write nothing if more than N rows would change.")
  @Nullable Long cap;

  StatementRequest applyTo(StatementRequest request) {
    RowCap.check(cap);
    return request.withDryRun(dryRun).withMaxAffectedRows(cap);
  }
}
