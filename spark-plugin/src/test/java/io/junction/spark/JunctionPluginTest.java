package io.junction.spark;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class JunctionPluginTest {
  private static final String ICEBERG =
      "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions";

  @Test
  void keepsTheOperatorsExtensionsAndAddsIcebergsOnceBeforeOurs() {
    assertThat(JunctionPlugin.extensions(ICEBERG + ", com.example.Audit,").split(",", -1))
        .startsWith("com.example.Audit", ICEBERG, JunctionExtensions.class.getName())
        .doesNotHaveDuplicates();
  }
}
