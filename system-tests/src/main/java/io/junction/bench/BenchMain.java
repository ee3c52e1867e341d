package io.junction.bench;

import io.junction.contract.Json;
import io.junction.lab.Lab;
import io.junction.lab.LabCommand;
import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code junction bench}. */
@Command(
    name = "junction bench",
    sortOptions = false,
    description =
        "Times Junction against bare Spark on a throwaway stack, and holds the figures against their targets.")
public final class BenchMain extends LabCommand {
  /**
   * In the order in which they run. The soaks are first, since on two cores the JVMs take that long
   * to compile their code. Growth fills the ledger, so it is last.
   */
  enum Part {
    UPKEEP,
    SOAK,
    SMALL,
    LARGE,
    CONTENTION,
    LOAD,
    STREAM,
    CPU,
    SCRIPT,
    PORT,
    HISTORY,
    CLI,
    GROWTH
  }

  @Option(
      names = "--only",
      split = ",",
      paramLabel = "PART",
      description =
          "Some of upkeep, soak, small, large, contention, load, stream, cpu, script, port, history, cli and growth. Default: all.")
  List<Part> parts = List.of(Part.values());

  @Option(names = "--samples", paramLabel = "N", description = "Of each statement. Default: 30.")
  int samples = 30;

  @Option(
      names = "--warm-up",
      paramLabel = "N",
      description =
          "Rounds of all small statements on both sides before anything is timed. Default: 25.")
  int warmUp = 25;

  @Option(
      names = "--soak",
      paramLabel = "N",
      description = "Writes in a row, on Spark and in the worker each. Default: 3000.")
  int soak = 3000;

  @Option(
      names = "--upkeep-writes",
      paramLabel = "N",
      description = "Writes in a row to the one table that upkeep looks after. Default: 10000.")
  int upkeepWrites = 10_000;

  private volatile boolean finished;

  public static void main(String[] arguments) {
    runAndExit(new BenchMain(), arguments);
  }

  /** The exit status is 1 if a target is missed. */
  @Override
  public Integer call() throws IOException {
    checkUsage(
        samples >= 1 && warmUp >= 0 && soak >= 2,
        "--samples takes 1 or more, --warm-up 0 or more, and --soak 2 or more.");
    checkUsage(
        upkeepWrites > 0 && upkeepWrites % UpkeepSoak.STEP == 0,
        "--upkeep-writes takes a positive multiple of %s, not %s."
            .formatted(UpkeepSoak.STEP, upkeepWrites));
    Lab lab = throwawayLab("bench", () -> !finished);
    BenchReport report = new BenchReport(json ? System.err : System.out);
    if (parts.contains(Part.UPKEEP)) {
      new UpkeepSoak(lab, report, upkeepWrites, samples).run();
    }
    Set<Part> compared = EnumSet.copyOf(parts);
    compared.remove(Part.UPKEEP);
    if (!compared.isEmpty()) {
      try (Testbed testbed = new Testbed(lab)) {
        run(compared, testbed, report);
      }
    }
    if (json) {
      System.out.println(Json.write(report.summary()));
    }
    finished = true;
    return report.summary().figures().stream().allMatch(Figure::met) ? 0 : 1;
  }

  private void run(Set<Part> compared, Testbed testbed, BenchReport report) {
    Latencies latencies = new Latencies(testbed, report, samples);
    // These warm up on their own work.
    latencies.warmUp(
        Set.of(Part.SCRIPT, Part.PORT, Part.LOAD, Part.STREAM).containsAll(compared) ? 0 : warmUp);
    int tenth = Math.max(1, samples / 10);
    for (Part part : compared) {
      switch (part) {
        case UPKEEP -> throw new IllegalArgumentException("Upkeep has a setup of its own.");
        case SMALL -> latencies.small();
        case LARGE -> latencies.largeMerge();
        case CONTENTION -> new Contention(testbed, report, tenth).run();
        case LOAD -> new Loading(testbed, report, tenth).run();
        case STREAM -> new Streaming(testbed, report, tenth).run();
        case CPU -> new CpuTimes(testbed, report, 10 * samples).run();
        case SCRIPT -> new Scripts(testbed, report, Math.max(1, samples / 6)).run();
        case PORT -> new PortLatencies(testbed.lake(), report, 2 * samples).run();
        case HISTORY -> latencies.longHistory();
        case CLI -> latencies.commandLine();
        case SOAK -> new Soak(testbed, report, soak).run();
        case GROWTH -> new Growth(testbed, report, samples).run();
      }
    }
  }
}
