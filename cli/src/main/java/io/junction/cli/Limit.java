package io.junction.cli;

import io.junction.contract.JunctionException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of a listing that could be long. */
final class Limit {
  @Option(names = "--limit", paramLabel = "N", description = "List at most N. Default: 50.")
  int limit = 50;

  @Option(names = "--all", description = "List them all.")
  boolean all;

  /** Null for no limit. */
  @Nullable Integer max() {
    if (limit < 1) {
      throw JunctionException.invalid("--limit is at least 1, not " + limit + ".");
    }
    return all ? null : limit;
  }

  void mention(Output out, long listed) {
    if (!all && listed == limit) {
      out.line("These are the newest " + limit + ". Use --limit or --all for more.");
    }
  }
}
