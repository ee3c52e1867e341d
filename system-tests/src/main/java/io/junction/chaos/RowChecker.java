package io.junction.chaos;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.junction.contract.State;
import io.junction.contract.Text;
import io.junction.lab.Violation;
import io.junction.lab.Violation.Kind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compares what clients were told with the tables' rows. It never looks at SQL or at the ledger.
 */
final class RowChecker {
  private final Map<Integer, Answer> verdicts;
  private final Map<String, List<TableRow>> tables = new TreeMap<>();
  private final List<Violation> found = new ArrayList<>();

  private RowChecker(List<Answer> answers) {
    verdicts = verdicts(answers);
  }

  static List<Violation> check(
      List<Write> sent, List<Answer> answers, Function<String, List<TableRow>> tables) {
    RowChecker checker = new RowChecker(answers);
    sent.stream()
        .flatMap(write -> write.tables().stream())
        .distinct()
        .forEach(table -> checker.read(table, tables));
    sent.stream()
        .filter(write -> checker.tables.keySet().containsAll(write.tables()))
        .forEach(checker::checkWrite);
    Map<Integer, Write> byId = sent.stream().collect(toMap(Write::id, write -> write));
    checker.tables.forEach(
        (table, rows) -> rows.forEach(row -> checker.checkRow(table, row, byId)));
    return checker.found;
  }

  /** Every transaction adds up to 0, so whatever a reader sees of a bank must too. */
  static List<Violation> checkTotals(List<Readers.Reading> readings) {
    return readings.stream()
        .filter(reading -> reading.totals().stream().mapToLong(Long::longValue).sum() != 0)
        .map(reading -> new Violation(Kind.WRONG_TOTAL, reading.toString()))
        .toList();
  }

  /** For each write, the first answer that a client would act on for good. */
  static Map<Integer, Answer> verdicts(List<Answer> answers) {
    return answers.stream()
        .filter(answer -> !answer.retryable())
        .collect(toMap(Answer::write, answer -> answer, (first, later) -> first));
  }

  private void read(String table, Function<String, List<TableRow>> reader) {
    try {
      tables.put(table, reader.apply(table));
    } catch (Exception e) { // Spark's client throws checked exceptions that it does not declare.
      report(Kind.UNREADABLE_TABLE, table + ": " + Text.shorten(e.toString(), 300));
    }
  }

  private List<TableRow> rowsOf(Write.Effect effect) {
    return requireNonNull(tables.get(effect.table())).stream()
        .filter(row -> row.slot() == effect.slot())
        .toList();
  }

  private void checkWrite(Write write) {
    IntSummaryStatistics landings =
        write.effects().stream()
            .mapToInt(
                effect ->
                    rowsOf(effect).stream()
                        .mapToInt(row -> Collections.frequency(row.marks(), write.id()))
                        .sum())
            .summaryStatistics();
    int times = landings.getMax();
    Answer verdict = verdicts.get(write.id());
    String detail =
        "%s on %s landed %s time(s), and its client was told: %s"
            .formatted(write.key(), String.join(", ", write.tables()), times, told(verdict));
    List<TableRow> firstSlot = rowsOf(write.effects().get(0));
    int inSlot = firstSlot.size();
    if (times > 1) {
      report(Kind.DOUBLED_WRITE, detail);
    } else if (write.onlyIfFree() && times == 1 && inSlot > 1) {
      report(Kind.DOUBLED_ROW, detail + ". Its slot has " + inSlot + " rows");
    } else if (landings.getMin() != times) {
      report(write.tables().size() > 1 ? Kind.HALF_TRANSACTION : Kind.TORN_WRITE, detail);
    } else if (verdict == null) {
      report(Kind.UNANSWERED, detail);
    } else if (verdict.state() == State.SUCCEEDED) {
      if (times == 0 && !(write.onlyIfFree() && inSlot > 0)) {
        boolean updatedByOthers = firstSlot.stream().anyMatch(row -> !row.marks().isEmpty());
        report(updatedByOthers ? Kind.LOST_UPDATE : Kind.LOST_WRITE, detail);
      } else if (write.doomed()) {
        report(Kind.DENIED_WRITE_LANDED, detail + ". It was meant to fail or to be rolled back");
      }
    } else if (times == 1) {
      report(Kind.DENIED_WRITE_LANDED, detail);
    } else if (verdict.state() == State.FAILED && !write.doomed() && !verdict.excused()) {
      report(Kind.NEEDLESS_FAILURE, detail);
    }
  }

  private void checkRow(String table, TableRow row, Map<Integer, Write> writes) {
    long total = 0;
    for (int mark : row.marks()) {
      Optional<Write.Effect> effect =
          Stream.ofNullable(writes.get(mark))
              .flatMap(write -> write.effects().stream())
              .filter(each -> each.table().equals(table) && each.slot() == row.slot())
              .findFirst();
      if (effect.isEmpty()) {
        report(
            Kind.WRONG_ROW,
            "%s has %s, and no write %s was sent to that row".formatted(table, row, mark));
        return;
      }
      total += effect.get().amount();
    }
    if (total != row.total()) {
      report(Kind.WRONG_ROW, "%s has %s, whose marks add up to %s".formatted(table, row, total));
    }
  }

  private void report(Kind kind, String detail) {
    found.add(new Violation(kind, detail));
  }

  private static String told(@Nullable Answer verdict) {
    if (verdict == null) {
      return "nothing";
    }
    return verdict.state().code() + (verdict.error() == null ? "" : " (" + verdict.error() + ")");
  }
}
