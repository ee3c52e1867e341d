package io.junction.bench;

import io.junction.bench.BenchReport.StepTime;
import io.junction.lab.Lake;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The worker's own timers of the workflow's steps, at one moment. */
record StepTimers(Map<String, Double> seconds) {
  private static final Pattern SUM =
      Pattern.compile("junction_step_seconds_sum\\{.*step=\"([^\"]+)\".*} (\\S+)");
  private static final List<String> STEPS =
      List.of("admit", "open", "next", "claim", "execute", "confirm", "close", "compensate");

  static StepTimers read(Lake lake) {
    Map<String, Double> seconds = new HashMap<>();
    Matcher line = SUM.matcher(lake.outside().get("/metrics").body());
    while (line.find()) {
      String step = line.group(1).toLowerCase(Locale.ROOT);
      seconds.merge(step, Double.valueOf(line.group(2)), Double::sum);
    }
    return new StepTimers(seconds);
  }

  List<StepTime> since(StepTimers earlier, String work, int writes) {
    return STEPS.stream()
        .map(step -> new StepTime(work, step, (of(step) - earlier.of(step)) * 1000 / writes))
        .filter(time -> time.millis() > 0)
        .toList();
  }

  private double of(String step) {
    return seconds.getOrDefault(step, 0.0);
  }
}
