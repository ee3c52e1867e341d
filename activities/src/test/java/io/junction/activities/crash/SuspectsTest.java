package io.junction.activities.crash;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.junction.ledger.crash.Loss;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** A statement is named for its principal: {@code a1} and {@code a2} are both of {@code a}. */
class SuspectsTest {
  private static final UUID WORKSPACE = UUID.randomUUID();

  private final List<Loss> losses = new ArrayList<>();
  private Duration ran = Duration.ofSeconds(1);
  private Duration age = Duration.ZERO;
  private boolean awaitsTrial;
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
    assertThat(rule("a5")).isEqualTo(new Ruling.HeldBack(4, Duration.ofMinutes(4)));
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

  private void stop(String... statements) {
    for (String statement : statements) {
      losses.add(
          new Loss(
              id(statement),
              "start " + starts,
              WORKSPACE,
              statement.substring(0, 1),
              ran.toMillis(),
              age.toMillis(),
              awaitsTrial));
    }
    starts++;
  }

  private Ruling rule(String statement) {
    return new Suspects(losses, "start " + starts)
        .rule(id(statement), WORKSPACE, statement.substring(0, 1));
  }

  private static UUID id(String statement) {
    return UUID.nameUUIDFromBytes(statement.getBytes(UTF_8));
  }
}
