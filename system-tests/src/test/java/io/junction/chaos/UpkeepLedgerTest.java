package io.junction.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import io.junction.contract.Outcome;
import io.junction.contract.State;
import io.junction.lab.Entry;
import io.junction.lab.Violation;
import io.junction.lab.Violation.Kind;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The checks of upkeep on made-up ledgers, around a transaction that is open from 10 s to 20 s. */
class UpkeepLedgerTest {
  private final Entry transaction = entry("TRANSACTION", Outcome.ABORTED, 10, 20);
  private final Entry compaction = entry("COMPACT", Outcome.COMMITTED, 12, 14);

  @Test
  void aConflictNeedsARivalBesidesUpkeep() {
    assertThat(failures("conflict: lost", compaction)).containsExactly(Kind.FAILED_BY_UPKEEP);
    assertThat(failures("conflict: lost", compaction, entry("UPDATE", Outcome.COMMITTED, 1, 9)))
        .containsExactly(Kind.FAILED_BY_UPKEEP);
    assertThat(failures("conflict: lost", compaction, entry("UPDATE", Outcome.COMMITTED, 1, 11)))
        .isEmpty();
    assertThat(failures("abandoned: terminated", compaction)).isEmpty();
  }

  @Test
  void noFailureMayBlameUpkeep() {
    Entry rival = entry("UPDATE", Outcome.COMMITTED, 15, 16);
    assertThat(failures("timeout: behind " + compaction.id(), compaction, rival))
        .containsExactly(Kind.FAILED_BY_UPKEEP);
  }

  @Test
  void everyTaskMustLandWhileWritesAreSent() {
    UpkeepLedger ledger =
        new UpkeepLedger(
            List.of(
                compaction,
                entry("TRIM", Outcome.ABORTED, 1, 2),
                entry("CLEAN", Outcome.COMMITTED, 29, 31)));
    assertThat(ledger.neverRan(Instant.ofEpochSecond(30)))
        .map(violation -> violation.detail().substring(0, 8))
        .containsExactly("no TRIM ", "no CLEAN");
  }

  @ParameterizedTest
  @CsvSource({
    "conflict: expired, 31,",
    "conflict: expired, 29, NEEDLESS_FAILURE",
    "internal: a file is gone, 31, NEEDLESS_FAILURE"
  })
  void anUndoMayBeRefusedOnlyBeyondTheRetention(String error, int seconds, Kind expected) {
    Write undo = new Write(7, "", List.of(new Write.Effect("t", 9, 1)), false);
    Answer answer =
        new Upkeep(Duration.ofSeconds(30))
            .judgeUndo(Answer.failure(undo, error), Instant.EPOCH, Instant.ofEpochSecond(seconds));

    assertThat(RowChecker.check(List.of(undo), List.of(answer), table -> List.of()))
        .map(Violation::kind)
        .isEqualTo(Stream.ofNullable(expected).toList());
    assertThat(
            RowChecker.check(
                List.of(undo), List.of(answer), table -> List.of(TableRow.parse("9|1|7"))))
        .map(Violation::kind)
        .containsExactly(Kind.DENIED_WRITE_LANDED);
  }

  private List<Kind> failures(String error, Entry... writers) {
    Answer answer = new Answer(7, State.FAILED, transaction.id(), null, error, true);
    return new UpkeepLedger(Stream.concat(Stream.of(transaction), Stream.of(writers)).toList())
        .failedWrites(List.of(answer), write -> Stream.of(writers).map(Entry::id).toList()).stream()
            .map(Violation::kind)
            .toList();
  }

  private static Entry entry(String verb, Outcome outcome, int opened, int closed) {
    return new Entry(
        UUID.randomUUID(),
        null,
        "owner",
        null,
        verb,
        outcome,
        null,
        true,
        null,
        Instant.ofEpochSecond(opened),
        Instant.ofEpochSecond(closed));
  }
}
