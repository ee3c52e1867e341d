package io.junction.governed;

import io.junction.contract.Audit;
import io.junction.contract.State;
import io.junction.lab.Outside;
import io.junction.lab.SystemTest;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The auditor switched off, and the rate limit. */
@SystemTest(settings = {"JUNCTION_AUDITOR=off", "JUNCTION_WORKSPACE_RATE=3"})
class LenientModesIT extends Governed {
  @Test
  void anAuditorThatIsOffRecordsNothingAndSaysSo() {
    soft.assertThat(Swap.underAQuery(lake).state()).isEqualTo(State.SUCCEEDED);
    soft.assertThat(Swap.disagreements(lake)).isEmpty();
    Audit.Report report = lake.admin().upkeep().auditor();
    soft.assertThat(report.measuring()).isFalse();
    soft.assertThat(report.missing()).contains("The auditor is off.");
  }

  @Test
  void aFloodIsRefusedAsBusy() {
    String body = "{\"sql\": \"SHOW CATALOGS\", \"wait_seconds\": 0}";
    Outside.Answer busy =
        Stream.generate(() -> lake.outside().post("/v1/statements", body))
            .limit(500)
            .filter(answer -> answer.status() == 429)
            .findFirst()
            .orElseThrow();

    soft.assertThat(busy.json().path("code").asText()).isEqualTo("busy");
    soft.assertThat(busy.body()).contains("3 statements a second");
    soft.assertThat(busy.headers().firstValue("Retry-After")).isPresent();
  }
}
