package io.junction.governed;

import static org.assertj.core.api.Assertions.assertThat;

import io.junction.lab.SystemTest;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Without the guard Spark loses rows, which shows that the property test can see that. */
@SystemTest(settings = "JUNCTION_DELETE_GUARD=off")
class GuardOffIT extends Governed {
  @Test
  void thePropertyTestFindsALostRow() {
    Optional<String> lost =
        IntStream.range(0, 200)
            .mapToObj(number -> RowCase.of(RightRowsIT.SEED, number))
            .filter(each -> each.change().startsWith("DELETE"))
            .map(each -> each.run(lake).orElse(""))
            .filter(miss -> miss.startsWith("Lost a row"))
            .findFirst();

    assertThat(lost).as("seed %d", RightRowsIT.SEED).isPresent();
    System.out.println("With the guard off: " + lost.orElseThrow());
  }
}
