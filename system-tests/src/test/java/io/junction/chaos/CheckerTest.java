package io.junction.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import io.junction.contract.Outcome;
import io.junction.contract.State;
import io.junction.lab.Entry;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The checkers on made-up histories of one transfer of 5 from slot 0 to slot 1. */
class CheckerTest {
  private static final List<Write.Effect> EFFECTS =
      List.of(new Write.Effect(0, -5), new Write.Effect(1, 5));
  private static final Write TRANSFER = new Write(7, "t", "", EFFECTS, false);
  private static final UUID ID = new UUID(0, 1);
  private static final UUID OTHER_ID = new UUID(0, 2);
  private static final Instant START = Instant.EPOCH;

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          SUCCEEDED; 0|-5| 7   ; 1|5| 7   ;
          CANCELLED; 0|0|      ; 1|0|     ;
          SUCCEEDED; 0|0|      ; 1|0|     ; lost_write
          SUCCEEDED; 0|-10| 7 7; 1|10| 7 7; doubled_write
          SUCCEEDED; 0|-5| 7   ; 1|0|     ; torn_write
          FAILED   ; 0|-5| 7   ; 1|5| 7   ; denied_write_landed
          CANCELLED; 0|-5| 7   ; 1|5| 7   ; denied_write_landed
          FAILED   ; 0|0|      ; 1|0|     ; needless_failure
          SUCCEEDED; 0|-5| 7   ; 1|6| 7   ; wrong_row
          SUCCEEDED; 0|-5| 7   ; 1|5| 7 8 ; wrong_row
          """)
  void judgesRowsByWhatTheClientWasTold(State told, String from, String to, String expected) {
    assertThat(rows(TRANSFER, List.of(answer(told, ID)), from, to))
        .isEqualTo(Stream.ofNullable(expected).toList());
  }

  @Test
  void findsADoubleThatIsSpreadOverRows() {
    assertThat(rows(TRANSFER, List.of(answer(State.SUCCEEDED, ID)), "0|-5|7", "1|5|7", "1|5|7"))
        .containsExactly("doubled_write");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          9|1|1      ;
          9|1|2      ;
          9|1|1,9|1|2; doubled_row
          0|0|       ; lost_write
          """)
  void ofTwoWritesThatAddARowIfItIsMissingExactlyOneDoes(String rows, String expected) {
    List<Write> rivals =
        Stream.of(1, 2)
            .map(
                id ->
                    new Write(
                        id, "t", "", List.of(new Write.Effect(9, 1)), false, Write.Way.SQL, true))
            .toList();

    assertThat(
            RowChecker.check(
                rivals,
                rivals.stream().map(Answer::success).toList(),
                table -> Stream.of(rows.split(",", -1)).map(TableRow::parse).toList()))
        .map(violation -> violation.kind().code())
        .isEqualTo(expected == null ? List.of() : List.of(expected, expected));
  }

  @Test
  void aDoomedWriteMayFail() {
    assertThat(rows(new Write(7, "t", "", EFFECTS, true), List.of(answer(State.FAILED, ID))))
        .isEmpty();
  }

  @Test
  void aRetryableFailureIsNotTheLastWord() {
    Answer abandoned = new Answer(7, State.FAILED, OTHER_ID, null, "abandoned", true);
    assertThat(rows(TRANSFER, List.of(abandoned))).containsExactly("unanswered");
    assertThat(rows(TRANSFER, List.of(abandoned, answer(State.SUCCEEDED, ID)), "0|-5|7", "1|5|7"))
        .isEmpty();
  }

  @Test
  void aResendMustNotReviveACancelledWrite() {
    List<Answer> answers = List.of(answer(State.CANCELLED, OTHER_ID), answer(State.SUCCEEDED, ID));
    assertThat(rows(TRANSFER, answers, "0|-5|7", "1|5|7")).containsExactly("denied_write_landed");
  }

  @Test
  void aTableThatCannotBeReadIsAViolation() {
    Function<String, List<TableRow>> broken =
        table -> {
          throw new IllegalStateException("A file is gone");
        };
    assertThat(RowChecker.check(List.of(TRANSFER), List.of(answer(State.SUCCEEDED, ID)), broken))
        .map(violation -> violation.kind().code())
        .containsExactly("unreadable_table");
  }

  @Test
  void theLedgerMustSayWhatTheClientWasTold() {
    Entry committed = entry(ID, Outcome.COMMITTED, 0, 1);
    Entry aborted = entry(ID, Outcome.ABORTED, 0, 1);
    assertThat(ledger(answer(State.SUCCEEDED, ID), committed)).isEmpty();
    assertThat(ledger(answer(State.CANCELLED, ID), aborted)).isEmpty();
    assertThat(ledger(answer(State.SUCCEEDED, ID), aborted)).containsExactly("wrong_answer");
    assertThat(ledger(answer(State.FAILED, ID), committed)).containsExactly("wrong_answer");
    assertThat(ledger(answer(State.SUCCEEDED, OTHER_ID), committed))
        .containsExactly("wrong_answer");
    assertThat(ledger(new Answer(7, State.SUCCEEDED, ID, 43L, null, false), committed))
        .containsExactly("wrong_answer");
  }

  @Test
  void aKeyCommitsOnce() {
    Answer success = answer(State.SUCCEEDED, ID);
    Entry committed = entry(ID, Outcome.COMMITTED, 0, 1);
    assertThat(ledger(success, committed, entry(OTHER_ID, Outcome.ABORTED, 0, 1))).isEmpty();
    assertThat(ledger(success, committed, entry(OTHER_ID, Outcome.COMMITTED, 0, 1)))
        .containsExactly("key_committed_twice");
  }

  @Test
  void closingCountsOnlyWhatWasOpenWhenTheLastFaultWasLifted() {
    LedgerChecker checker =
        new LedgerChecker(
            List.of(
                entry(ID, Outcome.COMMITTED, 0, 90),
                entry(ID, Outcome.ABORTED, 95, 130),
                entry(ID, Outcome.COMMITTED, 101, 180)));
    LedgerChecker.Closing closing = checker.closing(START.plusSeconds(100), START.plusSeconds(200));
    assertThat(closing).isEqualTo(new LedgerChecker.Closing(1, 30, 90));
    assertThat(closing.violation()).isEmpty();
    assertThat(checker.closing(START.plusSeconds(119), START.plusSeconds(200)).violation())
        .map(violation -> violation.kind().code())
        .contains("closed_late");
  }

  private static List<String> rows(Write write, List<Answer> answers, String... rows) {
    List<TableRow> table = Stream.of(rows).map(TableRow::parse).toList();
    return RowChecker.check(List.of(write), answers, name -> table).stream()
        .map(violation -> violation.kind().code())
        .toList();
  }

  private static List<String> ledger(Answer answer, Entry... entries) {
    return new LedgerChecker(List.of(entries))
        .check(List.of(TRANSFER), List.of(answer)).stream()
            .map(violation -> violation.kind().code())
            .toList();
  }

  private static Answer answer(State state, UUID operation) {
    return new Answer(7, state, operation, state == State.SUCCEEDED ? 42L : null, null, false);
  }

  private static Entry entry(UUID id, Outcome outcome, int opened, int closed) {
    Long snapshot = outcome == Outcome.COMMITTED ? 42L : null;
    return new Entry(
        id,
        null,
        "owner",
        TRANSFER.key(),
        "MERGE",
        outcome,
        snapshot,
        true,
        null,
        START.plusSeconds(opened),
        START.plusSeconds(closed));
  }
}
