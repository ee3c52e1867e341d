package io.junction.chaos;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;

import io.junction.contract.Outcome;
import io.junction.contract.State;
import io.junction.lab.Entry;
import io.junction.lab.Violation;
import io.junction.lab.Violation.Kind;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;

/** Compares what clients were told with the ledger, and times the ledger's recovery. */
record LedgerChecker(List<Entry> entries) {
  static final Duration CLOSING_LIMIT = Duration.ofSeconds(60);

  /**
   * How the ledger recovered.
   *
   * @param entries how many were open when the last fault was lifted
   * @param seconds from then until the last of those was closed
   * @param longestOpenSeconds the longest that any entry of the run was open, faults included
   */
  record Closing(int entries, double seconds, double longestOpenSeconds) {
    Optional<Violation> violation() {
      String detail = "an entry was still open " + seconds + " s after the last fault";
      return seconds <= CLOSING_LIMIT.toSeconds()
          ? Optional.empty()
          : Optional.of(new Violation(Kind.CLOSED_LATE, detail));
    }
  }

  List<Violation> check(List<Write> sent, List<Answer> answers) {
    Map<UUID, Entry> byId = entries.stream().collect(toMap(Entry::id, entry -> entry));
    Map<Integer, Write> writes = sent.stream().collect(toMap(Write::id, write -> write));
    List<Violation> found = new ArrayList<>();
    for (Answer answer : answers) {
      if (answer.operation() != null) {
        Entry entry = byId.get(answer.operation());
        if (entry == null || !agrees(entry, requireNonNull(writes.get(answer.write())), answer)) {
          found.add(new Violation(Kind.WRONG_ANSWER, answer + " was given for the entry " + entry));
        }
      }
    }
    entries.stream()
        .filter(entry -> entry.outcome() == Outcome.COMMITTED && entry.key() != null)
        .collect(groupingBy(entry -> requireNonNull(entry.key()), mapping(Entry::id, toList())))
        .forEach(
            (key, ids) -> {
              if (ids.size() > 1) {
                found.add(new Violation(Kind.KEY_COMMITTED_TWICE, key + " has the entries " + ids));
              }
            });
    return found;
  }

  /** An entry that is still open counts as open until {@code now}. */
  Closing closing(Instant lastFaultLifted, Instant now) {
    Function<Entry, Instant> end = entry -> Objects.requireNonNullElse(entry.closedAt(), now);
    List<Duration> waits =
        entries.stream()
            .filter(entry -> !entry.createdAt().isAfter(lastFaultLifted))
            .map(end)
            .filter(lastFaultLifted::isBefore)
            .map(closed -> Duration.between(lastFaultLifted, closed))
            .toList();
    Stream<Duration> open =
        entries.stream().map(entry -> Duration.between(entry.createdAt(), end.apply(entry)));
    return new Closing(waits.size(), longest(waits.stream()), longest(open));
  }

  /** Every write of the workload makes a snapshot, so one that succeeded is never {@code no_op}. */
  private static boolean agrees(Entry entry, Write write, Answer answer) {
    Outcome implied = answer.state() == State.SUCCEEDED ? Outcome.COMMITTED : Outcome.ABORTED;
    return entry.outcome() == implied
        && write.key().equals(entry.key())
        && Objects.equals(entry.snapshotId(), answer.snapshotId());
  }

  private static double longest(Stream<Duration> durations) {
    return Math.ceil(durations.mapToLong(Duration::toMillis).max().orElse(0) / 100.0) / 10;
  }
}
