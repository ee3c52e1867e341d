package io.junction.chaos;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import io.junction.contract.ErrorCode;
import io.junction.contract.Outcome;
import io.junction.lab.Entry;
import io.junction.lab.Violation;
import io.junction.lab.Violation.Kind;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;

/** What the ledger says of upkeep: how often each task landed, and whether it failed a write. */
final class UpkeepLedger {
  private final Map<UUID, Entry> entries;
  private final List<Entry> upkeep;

  UpkeepLedger(List<Entry> ledger) {
    entries = ledger.stream().collect(toMap(Entry::id, entry -> entry));
    upkeep = ledger.stream().filter(Entry::isUpkeep).toList();
  }

  /** How many entries of each task had committed by then. */
  Map<String, Long> landedBy(Instant time) {
    Map<String, Long> counts = new LinkedHashMap<>();
    for (String verb : Entry.UPKEEP_VERBS) {
      counts.put(
          verb,
          upkeep.stream()
              .filter(entry -> entry.verb().equals(verb) && entry.outcome() == Outcome.COMMITTED)
              .filter(entry -> !endOf(entry).isAfter(time))
              .count());
    }
    return counts;
  }

  /** A run in which a task never met the writes and the faults shows nothing about it. */
  List<Violation> neverRan(Instant writesEnded) {
    return landedBy(writesEnded).entrySet().stream()
        .filter(task -> task.getValue() == 0)
        .map(
            task ->
                new Violation(
                    Kind.UPKEEP_NEVER_RAN,
                    "no %s landed while writes were sent. A longer run or a shorter retention gives it more chances"
                        .formatted(task.getKey())))
        .toList();
  }

  /**
   * Finds failures that clients would hide by trying again: those that blame upkeep, and conflicts
   * with nothing but upkeep to explain them.
   *
   * @param writersOf the entries that changed a table of the write with this id
   */
  List<Violation> failedWrites(List<Answer> answers, Function<Integer, List<UUID>> writersOf) {
    return answers.stream()
        .filter(answer -> answer.error() != null && !answer.excused())
        .flatMap(
            answer ->
                blamed(answer)
                    .or(() -> onlyRival(answer, writersOf))
                    .map(task -> answer + " lost to " + task.verb() + " " + task.id())
                    .stream())
        .map(detail -> new Violation(Kind.FAILED_BY_UPKEEP, detail))
        .toList();
  }

  private Optional<Entry> blamed(Answer answer) {
    String error = String.valueOf(answer.error());
    return upkeep.stream().filter(task -> error.contains(task.id().toString())).findFirst();
  }

  private Optional<Entry> onlyRival(Answer answer, Function<Integer, List<UUID>> writersOf) {
    Entry own = entries.get(answer.operation());
    if (own == null || !answer.failedWith(ErrorCode.CONFLICT)) {
      return Optional.empty();
    }
    List<Entry> rivals =
        writersOf.apply(answer.write()).stream()
            .flatMap(id -> Stream.ofNullable(entries.get(id)))
            .filter(other -> !Objects.equals(other.id(), own.id()) && overlap(own, other))
            .toList();
    return rivals.stream().allMatch(Entry::isUpkeep)
        ? rivals.stream().findFirst()
        : Optional.empty();
  }

  private static boolean overlap(Entry one, Entry other) {
    return !one.createdAt().isAfter(endOf(other)) && !other.createdAt().isAfter(endOf(one));
  }

  private static Instant endOf(Entry entry) {
    return requireNonNullElse(entry.closedAt(), Instant.MAX);
  }
}
