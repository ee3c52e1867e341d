package io.junction.engine.spark;

import io.junction.ledger.crash.Loss;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiPredicate;

/**
 * Finds out what stops Spark, from what was running each time. Spark reports no cause, and one stop
 * proves nothing: an operator or a machine may have caused it. A caller may be free to name its
 * principal, so a whole workspace is a suspect.
 */
final class Suspects {
  /** A statement that stops Spark does so again in about the same time, plus Spark's warm-up. */
  static final Duration WARM_UP = Duration.ofSeconds(30);

  private static final Duration MAX_TRIAL = Duration.ofMinutes(10);

  /** After an ordinary restart, nobody should wait for the trials of long statements. */
  private static final Duration LONG_STATEMENT = Duration.ofSeconds(30);

  private static final int STOPS_TO_HOLD = 3;
  private static final Duration FIRST_HOLD = Duration.ofMinutes(5);
  private static final Duration COUNTED_FOR = Duration.ofHours(1);

  private final List<Loss> losses;

  /** The statements that the present server was left with. */
  private final List<UUID> abandoned;

  /**
   * @param losses oldest first
   * @param currentStart a statement that lost this server lost only its connection
   */
  Suspects(List<Loss> losses, String currentStart) {
    this.losses = losses.stream().filter(loss -> !loss.stop().equals(currentStart)).toList();
    this.abandoned =
        losses.stream()
            .filter(loss -> loss.unconfirmed() && loss.stop().equals(currentStart))
            .map(Loss::statementId)
            .toList();
  }

  Ruling rule(UUID statementId, UUID workspaceId, String principal) {
    List<Loss> ofWorkspace =
        losses.stream().filter(loss -> loss.workspaceId().equals(workspaceId)).toList();
    if (ofWorkspace.isEmpty()) {
      return new Ruling.Free();
    } else if (atFault(statementId)) {
      return new Ruling.AtFault();
    }
    Optional<Ruling> repeated = forRepeatedStops(ofWorkspace, principal);
    Optional<Loss> own = last(of(statementId));
    if (repeated.isPresent()) {
      return repeated.get();
    } else if (own.isPresent() && needsTrial(own.get())) {
      Duration limit = own.get().ran().multipliedBy(2).plus(WARM_UP);
      return new Ruling.Trial(Collections.min(List.of(limit, MAX_TRIAL)));
    }
    return losses.stream().anyMatch(loss -> loss.awaitsTrial() && needsTrial(loss))
        ? new Ruling.AfterTrials()
        : new Ruling.BetweenTrials();
  }

  /** Whether it was lost twice, and nothing else at its last stop would explain that as well. */
  private boolean atFault(UUID statementId) {
    List<Loss> own = of(statementId);
    if (own.size() < 2) {
      return false;
    }
    Loss latest = own.get(own.size() - 1);
    return beside(latest).stream().noneMatch(other -> isRival(other, latest));
  }

  /** Whether {@code other} was a suspect before, for a reason that {@code loss} does not share. */
  private boolean isRival(Loss other, Loss loss) {
    return losses.subList(0, losses.indexOf(other)).stream()
        .filter(earlier -> !earlier.stop().equals(loss.stop()))
        .anyMatch(
            earlier ->
                other.samePrincipal(loss)
                    ? earlier.statementId().equals(other.statementId())
                    : earlier.sameWorkspace(other) && !earlier.samePrincipal(loss));
  }

  /**
   * Each statement can have another text, so a principal's stops are counted too, and so are those
   * of a workspace if no one principal was at them all.
   */
  private Optional<Ruling> forRepeatedStops(List<Loss> ofWorkspace, String principal) {
    Loss latest = ofWorkspace.get(ofWorkspace.size() - 1);
    int stops = stops(latest, Loss::sameWorkspace);
    boolean spread =
        ofWorkspace.stream()
            .filter(loss -> loss.stop().equals(latest.stop()))
            .allMatch(loss -> stops(loss, Loss::samePrincipal) < stops);
    Optional<Ruling> forWorkspace =
        spread ? hold(latest, /* wholeWorkspace= */ true) : Optional.empty();
    return forWorkspace.or(
        () ->
            last(ofWorkspace.stream().filter(loss -> loss.principal().equals(principal)).toList())
                .flatMap(loss -> hold(loss, /* wholeWorkspace= */ false)));
  }

  /** A caller that is always busy has as many stops as the one at fault. Trials tell which. */
  private Optional<Ruling> hold(Loss latest, boolean wholeWorkspace) {
    BiPredicate<Loss, Loss> same = wholeWorkspace ? Loss::sameWorkspace : Loss::samePrincipal;
    int stops = stops(latest, same);
    int counted =
        stops < STOPS_TO_HOLD ? stops : stops(latest, same.and((one, loss) -> !explained(loss)));
    if (counted < STOPS_TO_HOLD) {
      return Optional.empty();
    }
    Duration remaining =
        FIRST_HOLD.multipliedBy(1L << Math.min(counted - STOPS_TO_HOLD, 3)).minus(latest.age());
    int others = 0;
    for (Loss other : beside(latest)) {
      if (!same.test(other, latest)) {
        boolean colleague = other.sameWorkspace(latest);
        others =
            Math.max(others, stops(other, colleague ? Loss::samePrincipal : Loss::sameWorkspace));
      }
    }
    if (remaining.isNegative() || others > stops) {
      return Optional.empty();
    }
    return Optional.of(
        others == stops
            ? new Ruling.Trial(WARM_UP)
            : new Ruling.HeldBack(wholeWorkspace, counted, remaining));
  }

  /** Whether a statement of another workspace was found to have caused this stop. */
  private boolean explained(Loss loss) {
    return beside(loss).stream()
        .anyMatch(other -> !other.sameWorkspace(loss) && atFault(other.statementId()));
  }

  /** One that gives up on its trial gets no other at once, or it could keep the rest waiting. */
  private boolean needsTrial(Loss loss) {
    return !abandoned.contains(loss.statementId())
        && (loss.ran().compareTo(LONG_STATEMENT) < 0 || of(loss.statementId()).size() > 1);
  }

  private int stops(Loss one, BiPredicate<Loss, Loss> same) {
    return (int)
        losses.stream()
            .filter(loss -> loss.age().compareTo(COUNTED_FOR) < 0 && same.test(one, loss))
            .map(Loss::stop)
            .distinct()
            .count();
  }

  private static Optional<Loss> last(List<Loss> some) {
    return some.stream().reduce((earlier, later) -> later);
  }

  /** The statement's losses since it last ran to its end. */
  private List<Loss> of(UUID statementId) {
    return losses.stream()
        .filter(loss -> loss.statementId().equals(statementId) && !loss.cleared())
        .toList();
  }

  /** The other statements that the same stop cut short. */
  private List<Loss> beside(Loss loss) {
    return losses.stream()
        .filter(other -> other.stop().equals(loss.stop()) && !other.equals(loss))
        .toList();
  }
}
