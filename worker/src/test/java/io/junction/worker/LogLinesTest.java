package io.junction.worker;

import static org.assertj.core.api.Assertions.assertThat;

import io.junction.contract.Json;
import io.junction.ledger.access.Secret;
import io.junction.worker.settings.WorkerSettings;
import java.util.List;
import java.util.Map;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.impl.Log4jLogEvent;
import org.apache.logging.log4j.message.SimpleMessage;
import org.apache.logging.log4j.util.SortedArrayStringMap;
import org.junit.jupiter.api.Test;

class LogLinesTest {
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
          .setThrown(new IllegalStateException("outer", new IllegalStateException(TEXT)))
          .setContextData(new SortedArrayStringMap(Map.of("WorkflowId", "write-17")))
          .build();

  @Test
  void aJsonEntryIsOneLineWithItsOperationAndNoSecret() {
    String written =
        new LogLines(WorkerSettings.LogFormat.JSON, List.of(PASSWORD, "")).toSerializable(event);

    assertThat(written).hasLineCount(1).contains("\"operation_id\":\"17\"");
    LogLines.Line line = Json.read(written, LogLines.Line.class);
    assertThat(line.message()).isEqualTo(MASKED + "\nERROR forged");
    assertThat(line.exception()).contains(MASKED);
  }

  @Test
  void aTextEntryHasNoSecretAndCannotForgeAnother() {
    String written =
        new LogLines(WorkerSettings.LogFormat.TEXT, List.of(PASSWORD)).toSerializable(event);

    assertThat(written).doesNotContain(PASSWORD, CREDENTIAL, "eyJ");
    assertThat(written.lines().filter(line -> !Character.isWhitespace(line.charAt(0))))
        .singleElement()
        .asString()
        .endsWith("WARN  Worker [17] " + MASKED + " ERROR forged");
  }
}
