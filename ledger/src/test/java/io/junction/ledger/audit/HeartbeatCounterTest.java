package io.junction.ledger.audit;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class HeartbeatCounterTest {
  private final HeartbeatCounter tally = new HeartbeatCounter();

  @Test
  void beatsAtTheFirstVerdictAndEveryFiftiethWithDeltas() {
    assertThat(count(2, false)).isEmpty();
    assertThat(count(1, true)).containsExactly("1+2");
    assertThat(count(48, true)).isEmpty();
    assertThat(count(51, true)).containsExactly("49+0", "50+0");
  }

  @Test
  void unmeasuredStatementsNeverCountAsVerdicts() {
    assertThat(count(100, false)).containsExactly("0+50", "0+50");
    assertThat(count(1, true)).containsExactly("1+0");
  }

  private List<String> count(int statements, boolean verdict) {
    return IntStream.range(0, statements)
        .mapToObj(i -> tally.count(verdict))
        .flatMap(Optional::stream)
        .map(beat -> beat.verdicts() + "+" + beat.unmeasured())
        .toList();
  }
}
