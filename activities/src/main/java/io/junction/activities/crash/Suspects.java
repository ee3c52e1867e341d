package io.junction.activities.crash;

import io.junction.ledger.crash.Loss;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * Finds out what stops Spark, from what was running each time. Spark leaves no word of it, and one
 * stop proves nothing: an operator or a machine may have caused it.
 */
final class Suspects {
  /** A statement that stops Spark does so again in about the same time, plus Spark's warm-up. */
  private static final Duration WARM_UP = Duration.ofSeconds(30);

  private static final Duration MAX_TRIAL = Duration.ofMinutes(10);

  /** After an ordinary restart, nobody should wait for the trials of long statements. */
  private static final Duration LONG_STATEMENT = Duration.ofSeconds(30);

  private static final int STOPS_TO_HOLD = 3;
  private static final Duration FIRST_HOLD = Duration.ofMinutes(5);

  private final List<Loss> losses;

  /**
   * @param losses oldest first
   * @param currentStart a statement that lost this server lost only its connection
   */
  Suspects(List<Loss> losses, String currentStart) {
    this.losses = losses.stream().filter(loss -> !loss.stop().equals(currentStart)).toList();
  }

  Ruling rule(UUID statementId, UUID workspaceId, String principal) {
    Optional<Loss> latest =
        losses.stream()
            .filter(loss -> loss.workspaceId().equals(workspaceId))
            .filter(loss -> loss.principal().equals(principal))
            .reduce((earlier, later) -> later);
    if (latest.isEmpty()) {
      return new Ruling.Free();
    }
    List<Loss> own = of(statementId);
    if (own.size() > 1 && onlyRepeater(own.get(own.size() - 1))) {
      return new Ruling.AtFault();
    }
    Optional<Ruling> repeated = forRepeatedStops(latest.get());
    if (repeated.isPresent()) {
      return repeated.get();
    } else if (!own.isEmpty() && needsTrial(own.get(own.size() - 1))) {
      Duration limit = own.get(own.size() - 1).ran().multipliedBy(2).plus(WARM_UP);
      return new Ruling.Trial(Collections.min(List.of(limit, MAX_TRIAL)));
    }
    return losses.stream().anyMatch(loss -> loss.awaitsTrial() && needsTrial(loss))
        ? new Ruling.AfterTrials()
        : new Ruling.BetweenTrials();
  }

  /** Whether nothing else that was lost at this stop had been a suspect before it. */
  private boolean onlyRepeater(Loss loss) {
    return beside(loss).stream()
        .noneMatch(
            other ->
                losses.subList(0, losses.indexOf(other)).stream()
                    .filter(earlier -> !earlier.stop().equals(loss.stop()))
                    .anyMatch(
                        earlier ->
                            other.samePrincipal(loss)
                                ? earlier.statementId().equals(other.statementId())
                                : earlier.samePrincipal(other)));
  }

  /**
   * A principal can send another text each time, so its stops are counted too. One that is merely
   * always busy has as many as the one at fault, and trials then tell the two apart.
   */
  private Optional<Ruling> forRepeatedStops(Loss latest) {
    int stops = stopsOfPrincipal(latest);
    if (stops < STOPS_TO_HOLD) {
      return Optional.empty();
    }
    Duration remaining =
        FIRST_HOLD.multipliedBy(1L << Math.min(stops - STOPS_TO_HOLD, 3)).minus(latest.age());
    int others =
        beside(latest).stream()
            .filter(other -> !other.samePrincipal(latest))
            .mapToInt(this::stopsOfPrincipal)
            .max()
            .orElse(0);
    if (remaining.isNegative() || others > stops) {
      return Optional.empty();
    }
    return Optional.of(
        others == stops ? new Ruling.Trial(WARM_UP) : new Ruling.HeldBack(stops, remaining));
  }

  private boolean needsTrial(Loss loss) {
    return loss.ran().compareTo(LONG_STATEMENT) < 0 || of(loss.statementId()).size() > 1;
  }

  private int stopsOfPrincipal(Loss loss) {
    return (int) losses.stream().filter(loss::samePrincipal).map(Loss::stop).distinct().count();
  }

  private List<Loss> of(UUID statementId) {
    return losses.stream().filter(loss -> loss.statementId().equals(statementId)).toList();
  }

  /** The other statements that the same stop cut short. */
  private List<Loss> beside(Loss loss) {
    return losses.stream()
        .filter(other -> other.stop().equals(loss.stop()) && !other.equals(loss))
        .toList();
  }
}
