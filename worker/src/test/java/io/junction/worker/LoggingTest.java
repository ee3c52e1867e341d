package io.junction.worker;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.junction.contract.Json;
import io.junction.contract.JunctionException;
import io.junction.ledger.access.Secret;
import io.junction.worker.settings.Settings;
import java.net.SocketException;
import java.nio.file.NoSuchFileException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.config.DefaultConfiguration;
import org.apache.logging.log4j.core.impl.Log4jLogEvent;
import org.apache.logging.log4j.message.SimpleMessage;
import org.apache.logging.log4j.util.SortedArrayStringMap;
import org.junit.jupiter.api.Test;

class LoggingTest {
  private static final String PASSWORD = "p\"ss\\w.rd-4711";
  private static final String CREDENTIAL = Secret.mint(Secret.Kind.ATTEMPT).text();
  private static final String TEXT =
      PASSWORD + " " + CREDENTIAL + " eyJhbGc.eyJzdWI.c2ln\nERROR forged";
  private static final String MASKED = "(secret) (secret) (secret)";

  private final LogEvent event =
      Log4jLogEvent.newBuilder()
          .setLoggerName("io.temporal.Worker")
          .setLevel(Level.WARN)
          .setMessage(new SimpleMessage(TEXT))
          .setThrown(new IllegalStateException("outer", new SocketException(TEXT)))
          .setContextData(new SortedArrayStringMap(Map.of("WorkflowId", "write-17")))
          .build();

  @Test
  void aJsonEntryIsOneLineWithItsOperationAndNoSecret() {
    String written = write(Settings.LogFormat.JSON, event, PASSWORD, "");

    assertThat(written).hasLineCount(1).contains("\"operation_id\":\"17\"");
    JsonNode line = Json.read(written, JsonNode.class);
    assertThat(line.get("message").asText()).isEqualTo(MASKED + "\nERROR forged");
    assertThat(line.get("exception").asText()).contains(MASKED);
  }

  @Test
  void aTextEntryHasNoSecretAndCannotForgeAnother() {
    String written = write(Settings.LogFormat.TEXT, event, PASSWORD);

    assertThat(written).doesNotContain(PASSWORD, CREDENTIAL, "eyJ");
    assertThat(written.lines().filter(line -> !Character.isWhitespace(line.charAt(0))))
        .singleElement()
        .asString()
        .endsWith("WARN  Worker [17] " + MASKED + " ERROR forged");
  }

  @Test
  void anEntryWithoutAnOperationOrAnExceptionLeavesThemOut() {
    LogEvent plain =
        Log4jLogEvent.newBuilder()
            .setLoggerName("io.junction.Server")
            .setLevel(Level.INFO)
            .setThreadName("main")
            .setTimeMillis(1_234)
            .setMessage(new SimpleMessage("ż ${java:version} %m {}"))
            .build();

    assertThat(write(Settings.LogFormat.TEXT, plain))
        .isEqualTo("1970-01-01T00:00:01.234Z INFO  Server ż ${java:version} %m {}\n");
    assertThat(write(Settings.LogFormat.JSON, plain))
        .isEqualTo(
            """
            {"time":"1970-01-01T00:00:01.234Z","level":"INFO","logger":"io.junction.Server",\
            "thread":"main","message":"ż ${java:version} %m {}"}
            """);
  }

  @Test
  void aFailureShowsItsClassesAndFramesAndNoValue() {
    Exception file = new NoSuchFileException("/lake/t/data/email=ana-x/day=1/a.parquet");
    Exception row = new SQLException("Failing row contains (ana@x)", "23514", file);
    Exception refusal = JunctionException.invalid("ana@x is no number");
    LogEvent failure =
        Log4jLogEvent.newBuilder()
            .setLevel(Level.ERROR)
            .setLoggerName("io.junction.Clean")
            .setMessage(new SimpleMessage("Cannot delete s3://lake/t/email=ana-x"))
            .setThrown(new IllegalArgumentException("Cannot cast\n'ana@x'", row))
            .build();

    assertThat(write(Settings.LogFormat.TEXT, failure))
        .doesNotContain("ana@x", "ana-x")
        .contains(
            "java.lang.IllegalArgumentException\n\tat io.junction.worker.LoggingTest.",
            "Caused by: java.sql.SQLException: SQLSTATE 23514",
            "/lake/t/data/email=(value)/day=(value)/a.parquet");
    assertThat(StackTraces.of(refusal)).contains("invalid-request").doesNotContain("ana@x");
  }

  private static String write(Settings.LogFormat format, LogEvent event, String... secrets) {
    return Logging.layout(format, new DefaultConfiguration())
        .toSerializable(Logging.masking(List.of(secrets)).rewrite(event));
  }
}
