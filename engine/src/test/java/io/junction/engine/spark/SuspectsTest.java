package io.junction.engine.spark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.junction.ledger.crash.Loss;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/**
 * A statement is named for its workspace: {@code a1} and {@code a2} are both of {@code a}, and of
 * one principal unless another is named, as in {@code a2 as u}.
 */
class SuspectsTest {
  private final List<Loss> losses = new ArrayList<>();
  private Duration ran = Duration.ofSeconds(1);
  private Duration age = Duration.ZERO;
  private boolean awaitsTrial;
  private Set<String> cleared = Set.of();
  private int starts;

  @Test
  void oneStopBlamesNobodyAndGivesEachLostStatementATrial() {
    awaitsTrial = true;
    stop("a1", "b1");

    assertThat(rule("a1")).isEqualTo(new Ruling.Trial(Duration.ofSeconds(32)));
    assertThat(rule("b1")).isInstanceOf(Ruling.Trial.class);
    assertThat(rule("b2")).isEqualTo(new Ruling.AfterTrials());
    assertThat(rule("c1")).isEqualTo(new Ruling.Free());
  }

  @Test
  void theOnlySuspectAtASecondStopIsAtFault() {
    stop("a1", "b1");
    stop("a1", "c1");

    assertThat(rule("a1")).isEqualTo(new Ruling.AtFault());
    assertThat(rule("b1")).isInstanceOf(Ruling.Trial.class);
    assertThat(rule("c1")).isInstanceOf(Ruling.Trial.class);
    assertThat(rule("a2")).isEqualTo(new Ruling.BetweenTrials());
  }

  @Test
  void aStatementIsNotBlamedForTheStopsOfAnotherSuspect() {
    stop("a1", "b1");
    stop("a2", "b1");

    assertThat(rule("b1")).isInstanceOf(Ruling.Trial.class);
  }

  @Test
  void aLostConnectionIsNoStop() {
    stop("a1");
    stop("a1");
    starts--;

    assertThat(rule("a1")).isInstanceOf(Ruling.Trial.class);
  }

  @Test
  void longStatementsHaveTrialsOnlyAfterASecondStop() {
    ran = Duration.ofMinutes(40);
    awaitsTrial = true;
    stop("a1", "a2");
    assertThat(List.of(rule("a1"), rule("a3"))).containsOnly(new Ruling.BetweenTrials());

    stop("a1", "a2");
    assertThat(rule("a1")).isEqualTo(new Ruling.Trial(Duration.ofMinutes(10)));
  }

  @Test
  void aPrincipalThatVariesItsTextIsHeldBackForLongerEachTime() {
    stop("a1");
    stop("a2", "b1");
    assertThat(rule("a3")).isEqualTo(new Ruling.BetweenTrials());

    age = Duration.ofMinutes(6);
    stop("a3", "b2");
    assertThat(rule("a4")).isEqualTo(new Ruling.BetweenTrials());

    stop("a4", "b3");
    assertThat(rule("a5")).isEqualTo(new Ruling.HeldBack(false, 4, Duration.ofMinutes(4)));
    assertThat(rule("b4")).isEqualTo(new Ruling.BetweenTrials());
  }

  @Test
  void trialsTellAPrincipalThatIsAlwaysBusyFromTheOneAtFault() {
    stop("a1", "b1");
    stop("a2", "b2");
    stop("a3", "b3");
    assertThat(List.of(rule("a4"), rule("b4"))).hasOnlyElementsOfType(Ruling.Trial.class);

    stop("a4");
    assertThat(rule("a5")).isInstanceOf(Ruling.HeldBack.class);
    assertThat(rule("b4")).isEqualTo(new Ruling.BetweenTrials());
  }

  @Test
  void anotherPrincipalOfASuspectWorkspaceWaitsAndGetsNobodyElseBlamed() {
    awaitsTrial = true;
    stop("a1 as u", "b1");
    assertThat(rule("a2 as v")).isEqualTo(new Ruling.AfterTrials());

    stop("a2 as v", "b1");
    assertThat(rule("b1")).isInstanceOf(Ruling.Trial.class);
  }

  @Test
  void aWorkspaceThatVariesItsPrincipalIsHeldBack() {
    stop("a1 as u", "b1");
    stop("a2 as v");
    stop("a3 as w", "b2");

    assertThat(rule("a4 as x")).isEqualTo(new Ruling.HeldBack(true, 3, Duration.ofMinutes(5)));
    assertThat(rule("b3")).isEqualTo(new Ruling.BetweenTrials());
  }

  @Test
  void aWorkspaceIsHeldBackForOnePrincipalOnlyOnceAnotherCarriesOn() {
    stop("a1 as u");
    stop("a2 as u", "a3 as v");
    stop("a4 as u");
    assertThat(rule("a5 as u")).isInstanceOf(Ruling.HeldBack.class);
    assertThat(rule("a5 as w")).isEqualTo(new Ruling.BetweenTrials());

    stop("a5 as w");
    assertThat(rule("a6 as x")).isEqualTo(new Ruling.HeldBack(true, 4, Duration.ofMinutes(10)));
  }

  @Test
  void aHarmlessRunClearsAStatementButKeepsItsStops() {
    cleared = Set.of("a1");
    stop("a1", "b1");
    stop("a1", "b1");
    assertThat(rule("a1")).isEqualTo(new Ruling.BetweenTrials());
    assertThat(rule("b1")).isInstanceOf(Ruling.Trial.class);

    stop("a1");
    assertThat(rule("a1")).isInstanceOf(Ruling.HeldBack.class);
  }

  @Test
  void stopsThatOtherWorkspacesWereBlamedForHoldNoBystanderBack() {
    for (String guilty : List.of("a1", "c1", "d1")) {
      stop(guilty, "b" + guilty);
      stop(guilty);
    }

    assertThat(rule("b1")).isEqualTo(new Ruling.BetweenTrials());
  }

  @Test
  void anAbandonedStatementIsASuspectOnceAStopFollows() {
    abandon("a1");
    assertThat(rule("a1")).isEqualTo(new Ruling.Free());

    stop("b1");
    assertThat(rule("a1")).isInstanceOf(Ruling.Trial.class);

    abandon("a1");
    assertThat(rule("a1")).isEqualTo(new Ruling.BetweenTrials());

    stop();
    assertThat(rule("a1")).isEqualTo(new Ruling.AtFault());
  }

  private void stop(String... statements) {
    for (String statement : statements) {
      lose(statement, /* unconfirmed= */ false);
    }
    starts++;
  }

  private void abandon(String statement) {
    lose(statement, /* unconfirmed= */ true);
  }

  private void lose(String statement, boolean unconfirmed) {
    losses.add(
        new Loss(
            id(statement),
            "start " + starts,
            id(statement.substring(0, 1)),
            principal(statement),
            ran.toMillis(),
            age.toMillis(),
            awaitsTrial,
            unconfirmed,
            cleared.contains(statement)));
  }

  private Ruling rule(String statement) {
    return new Suspects(losses, "start " + starts)
        .rule(id(statement), id(statement.substring(0, 1)), principal(statement));
  }

  private static String principal(String statement) {
    return statement.contains(" as ") ? statement.substring(statement.length() - 1) : "ana";
  }

  private static UUID id(String statement) {
    return UUID.nameUUIDFromBytes(statement.getBytes(UTF_8));
  }
}
