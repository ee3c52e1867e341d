package io.junction.chaos;

import io.junction.contract.Json;
import io.junction.lab.Lab;
import io.junction.lab.LabCommand;
import io.junction.lab.Setup;
import io.junction.local.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code junction chaos}. */
@Command(
    name = "junction chaos",
    sortOptions = false,
    description =
        "Sends writes to a throwaway stack while breaking it, then checks that each landed as its client was told.")
public final class ChaosMain extends LabCommand {
  private static final int CLIENTS = 8;
  private static final int MIN_OPERATIONS = 40;
  private static final int MAX_OPERATIONS = 1_000_000;
  private static final int MIN_RETENTION = 5;
  private static final int MAX_RETENTION = 600;

  enum Upstream {
    REST,
    JDBC
  }

  enum Client {
    JUNCTION,
    PLAIN
  }

  @Option(
      names = "--seed",
      paramLabel = "N",
      description = "Decides writes and faults. Default: random.")
  long seed = ThreadLocalRandom.current().nextInt(Integer.MAX_VALUE);

  @Option(names = "--operations", paramLabel = "N", description = "How many writes. Default: 200.")
  int operations = 200;

  @Option(
      names = "--seconds",
      paramLabel = "N",
      description = "Starts no more writes after this long. Default: no limit.")
  int seconds = Integer.MAX_VALUE;

  @Option(
      names = "--upstream",
      paramLabel = "rest|jdbc",
      description = "The workers' catalog. Only rest, the default, suffers upstream faults.")
  Upstream upstream = Upstream.REST;

  @Option(
      names = "--client",
      paramLabel = "junction|plain",
      description = "With plain, Spark retries without Junction, which the checker should catch.")
  Client client = Client.JUNCTION;

  @Option(
      names = "--retention",
      paramLabel = "SECONDS",
      description = "Turns upkeep on, with this retention. Default: no upkeep.")
  @Nullable Integer retention;

  @Option(names = "--keep", description = "Keeps history and logs even if the run passes.")
  boolean keep;

  private volatile boolean passed;

  public static void main(String[] arguments) {
    runAndExit(new ChaosMain(), arguments);
  }

  @Override
  public Integer call() throws IOException, InterruptedException, ExecutionException {
    checkUsage(
        operations >= MIN_OPERATIONS && operations <= MAX_OPERATIONS,
        "--operations takes %s to %s, not %s."
            .formatted(MIN_OPERATIONS, MAX_OPERATIONS, operations));
    checkUsage(seconds >= 1, "--seconds takes 1 or more, not " + seconds + ".");
    checkUsage(
        client != Client.PLAIN || upstream == Upstream.REST,
        "--client plain needs the REST upstream, where its faults are injected.");
    checkUsage(
        retention == null || (retention >= MIN_RETENTION && retention <= MAX_RETENTION),
        "--retention takes %s to %s, not %s.".formatted(MIN_RETENTION, MAX_RETENTION, retention));
    checkUsage(
        retention == null || client == Client.JUNCTION,
        "--retention needs --client junction, since upkeep is Junction's.");
    Optional<Upkeep> upkeep =
        Optional.ofNullable(retention).map(Duration::ofSeconds).map(Upkeep::new);
    // Its servers are killed every few minutes.
    System.setProperty(Programs.SHORT_LIVED, "true");
    System.err.println("Seed " + seed + ".");
    Lab lab = throwawayLab("chaos", () -> keep || !passed);
    Path directory = lab.stack().directory();
    boolean plain = client == Client.PLAIN;
    lab.use(
        new Setup(
            plain ? 0 : 2,
            upstream == Upstream.REST,
            upkeep.isPresent() ? Upkeep.SETTINGS : Map.of()));

    ChaosRun.Settings settings =
        new ChaosRun.Settings(
            seed, operations, CLIENTS, EnumSet.allOf(FaultKind.class), Duration.ofSeconds(seconds));
    try (ChaosHistory history = new ChaosHistory(directory.resolve("history.jsonl"));
        Target target = plain ? new PlainTarget(lab) : new JunctionTarget(lab, upkeep)) {
      ChaosReport report = new ChaosRun(settings, target, history, System.err::println).run();
      Files.writeString(directory.resolve("report.json"), Json.write(report));
      System.out.println(json ? Json.write(report) : report.text());
      passed = report.violations().isEmpty();
    }
    return passed ? 0 : 1;
  }
}
