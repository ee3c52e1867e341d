package io.junction.worker.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SettingsTest {
  @TempDir Path directory;

  @Test
  void everyFaultNamesItsKeyAndNoSecret() {
    assertThatThrownBy(
            () ->
                new Settings(
                    Map.of(
                        "JUNCTION_POSTGRES_URL",
                        "mysql://u:hunter2@h/d",
                        "JUNCTION_API_PORT",
                        "http",
                        "JUNCTION_AUDITOR",
                        "loud")))
        .hasMessageContainingAll(
            "JUNCTION_POSTGRES_URL is not valid",
            "JUNCTION_API_PORT is not valid",
            "[off, shadow, enforce]",
            "JUNCTION_SPARK_URL is not set")
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void aFileAsWindowsSavesItIsReadAndTheEnvironmentOverridesIt() throws IOException {
    Path file = directory.resolve("junction.properties");
    Files.writeString(
        file,
        "\uFEFFJUNCTION_POSTGRES_URL=postgresql://u:p%40ss@h/d\r\nJUNCTION_SPARK_URL = sc://h \r\n\r\nJUNCTION_WAREHOUSE=/a b\r\nJUNCTION_ADMIN_TOKEN=t\r\nJUNCTION_API_PORT=1\r\n");

    Settings settings =
        Settings.load(
            Map.of("JUNCTION_API_PORT", "2", "JUNCTION_ENGINE_CLASSPATH_FILE", file.toString()),
            file);

    assertThat(settings.get(Settings.POSTGRES_URL).password()).isEqualTo("p@ss");
    assertThat(settings.get(Settings.SPARK_URL)).isEqualTo("sc://h");
    assertThat(settings.get(Settings.API_PORT)).isEqualTo(2);
    assertThat(settings.get(Settings.RATIFY_INTERVAL)).hasSeconds(30);
  }

  @Test
  void aMisspeltKeyInAFileIsNamed() throws IOException {
    Path file =
        Files.writeString(directory.resolve("junction.properties"), "JUNCTION_AUDITER=off\n");

    assertThatThrownBy(() -> Settings.load(Map.of(), file))
        .hasMessageContaining("JUNCTION_AUDITER");
  }
}
