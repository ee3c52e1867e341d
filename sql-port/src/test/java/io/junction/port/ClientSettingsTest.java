package io.junction.port;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.api.Test;

class ClientSettingsTest {
  @Test
  void whatDriversAddIsTakenOutAndAllElseIsPassedOn() {
    ClientSettings given =
        ClientSettings.of(
            Map.of(
                "use:catalog", "lake",
                "use:database", "sales",
                "kyuubi.client.version", "1.10.1",
                "kyuubi.client.ipAddress", "127.0.0.1",
                "set:hiveconf:hive.server2.thrift.resultset.default.fetch.size", "0",
                "set:hiveconf:a", "1",
                "set:hivevar:b", "2",
                "c", "3"));

    assertThat(given)
        .isEqualTo(
            new ClientSettings("lake.sales", null, 1000, Map.of("a", "1", "b", "2", "c", "3")));
  }

  @Test
  void aSettingWithTwoValuesIsRefused() {
    assertThatThrownBy(() -> ClientSettings.of(Map.of("set:hiveconf:a", "1", "a", "2")))
        .hasMessageContaining("a is given with two values");
  }

  @Test
  void anOverlayIsHonouredOrRefusedByName() {
    assertThat(
            ClientSettings.statement(
                "_SET_CATALOG", Map.of("kyuubi.operation.set.current.catalog", "a`; b")))
        .isEqualTo("USE `a``; b`");
    assertThat(
            ClientSettings.statement("use a", Map.of("kyuubi.operation.set.current.database", "a")))
        .isEqualTo("use a");
    String mode = "spark.sql.sources.partitionOverwriteMode";
    assertThatThrownBy(
            () -> ClientSettings.statement("INSERT OVERWRITE t", Map.of(mode, "dynamic")))
        .hasMessageContaining(mode);
  }
}
