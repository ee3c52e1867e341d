package io.junction.chaos;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.junction.contract.Waiting;
import io.junction.lab.Entry;
import io.junction.lab.Lake;
import io.junction.lab.Violation;
import java.nio.file.Files;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;

/** Finds writes that wait for one another's turns, and the deadlocks that PostgreSQL broke up. */
final class Deadlocks {
  private final Lake lake;
  private final int earlier;

  Deadlocks(Lake lake) {
    this.lake = lake;
    earlier = logged().size();
  }

  List<Violation> check() {
    Map<UUID, UUID> waitsFor = new HashMap<>();
    for (Entry entry : lake.inspector().runningWrites()) {
      Waiting waiting = lake.client().get(entry.id(), Duration.ZERO).waiting();
      if (waiting != null && waiting.blockedBy() != null) {
        waitsFor.put(entry.id(), waiting.blockedBy());
      }
    }
    return Stream.concat(
            logged().stream().skip(earlier).map(line -> "PostgreSQL logged: " + line),
            inCircles(waitsFor).stream()
                .map(id -> id + " waits for " + waitsFor.get(id) + ", and so for itself"))
        .map(detail -> new Violation(Violation.Kind.DEADLOCK, detail))
        .toList();
  }

  static List<UUID> inCircles(Map<UUID, UUID> waitsFor) {
    return waitsFor.keySet().stream()
        .filter(
            id ->
                Stream.iterate(waitsFor.get(id), Objects::nonNull, waitsFor::get)
                    .limit(waitsFor.size())
                    .anyMatch(id::equals))
        .toList();
  }

  private List<String> logged() {
    return Uncheck.get(() -> Files.readAllLines(lake.stack().postgres().log(), ISO_8859_1)).stream()
        .filter(line -> line.contains("deadlock detected"))
        .toList();
  }
}
