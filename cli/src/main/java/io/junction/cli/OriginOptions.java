package io.junction.cli;

import io.junction.contract.Origin;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say where data came from. */
final class OriginOptions {
  @Option(
      names = "--origin",
      paramLabel = "ID",
      description = "Your id of where the data came from.")
  @Nullable String origin;

  @Option(names = "--counterparty", paramLabel = "ID", description = "Of who provided it.")
  @Nullable String counterparty;

  @Option(names = "--transfer", paramLabel = "ID", description = "Of the transfer that brought it.")
  @Nullable String transfer;

  @Option(
      names = "--agreement",
      paramLabel = "ID",
      description = "Of the agreement that covers it.")
  @Nullable String agreement;

  Origin ids() {
    return new Origin(origin, counterparty, transfer, agreement);
  }
}
