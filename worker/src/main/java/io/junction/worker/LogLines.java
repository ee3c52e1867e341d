package io.junction.worker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.junction.contract.Json;
import io.junction.contract.Text;
import io.junction.protocol.WorkflowIds;
import io.junction.worker.settings.Settings;
import io.junction.worker.settings.WorkerSettings;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.Appender;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.appender.ConsoleAppender;
import org.apache.logging.log4j.core.config.LoggerConfig;
import org.apache.logging.log4j.core.layout.AbstractStringLayout;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.slf4j.bridge.SLF4JBridgeHandler;

/**
 * Writes the log as text or as JSON. Junction logs no secret, but a library's exception may quote
 * one, so every line is masked.
 */
final class LogLines extends AbstractStringLayout {
  /** The key in the MDC, and the field of a JSON line. */
  static final String OPERATION_ID = "operation_id";

  /** Junction's own tokens and credentials, and JWTs. */
  private static final String TOKENS = "j[taq]_[0-9a-f]{48}|\\beyJ[\\w-]++\\.[\\w-]++\\.[\\w-]*+";

  /** Masking a shorter secret would garble ordinary words, and so give it away. */
  private static final int SHORTEST_MASKED = 10;

  @JsonInclude(JsonInclude.Include.NON_NULL)
  record Line(
      Instant time,
      String level,
      String logger,
      String thread,
      @Nullable String operationId,
      String message,
      @Nullable String exception) {}

  private final WorkerSettings.LogFormat format;
  private final Pattern secrets;

  LogLines(WorkerSettings.LogFormat format, List<String> secrets) {
    super(UTF_8);
    this.format = format;
    this.secrets =
        Pattern.compile(
            Stream.concat(
                    secrets.stream()
                        .filter(secret -> secret.length() >= SHORTEST_MASKED)
                        .sorted(Comparator.comparing(String::length).reversed())
                        .map(Pattern::quote),
                    Stream.of(TOKENS))
                .collect(joining("|")));
  }

  /** Sends everything that this process logs to standard error, in this layout. */
  static void install(Settings settings) {
    Appender console =
        ConsoleAppender.newBuilder()
            .setName("lines")
            .setTarget(ConsoleAppender.Target.SYSTEM_ERR)
            .setLayout(new LogLines(settings.get(WorkerSettings.LOG_FORMAT), settings.secrets()))
            .build();
    console.start();
    LoggerConfig root =
        ((LoggerContext) LogManager.getContext(false)).getConfiguration().getRootLogger();
    root.addAppender(console, null, null);
    root.removeAppender("console");
    // gRPC and PostgreSQL's driver use java.util.logging.
    SLF4JBridgeHandler.removeHandlersForRootLogger();
    SLF4JBridgeHandler.install();
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, e) -> LoggerFactory.getLogger(LogLines.class).error("A thread failed", e));
  }

  @Override
  public String toSerializable(LogEvent event) {
    Line line =
        new Line(
            Instant.ofEpochMilli(event.getTimeMillis()),
            event.getLevel().name(),
            event.getLoggerName(),
            event.getThreadName(),
            operationOf(event),
            masked(String.valueOf(event.getMessage().getFormattedMessage())),
            event.getThrown() == null ? null : masked(trace(event.getThrown())));
    return format == WorkerSettings.LogFormat.JSON ? Json.write(line) + "\n" : text(line);
  }

  /** Only an entry's first line starts in the first column, so a user's text cannot forge one. */
  private static String text(Line line) {
    return "%s %-5s %s %s%s\n%s"
        .formatted(
            line.time(),
            line.level(),
            line.logger().substring(line.logger().lastIndexOf('.') + 1),
            line.operationId() == null ? "" : "[" + line.operationId() + "] ",
            Text.oneLine(line.message()),
            line.exception() == null
                ? ""
                : line.exception()
                    .lines()
                    .map(part -> part.startsWith("\t") ? part + "\n" : "  " + part + "\n")
                    .collect(joining()));
  }

  /** Temporal's own lines about a write have only its workflow's id. */
  private static @Nullable String operationOf(LogEvent event) {
    String id = event.getContextData().getValue(OPERATION_ID);
    String workflowId = event.getContextData().getValue("WorkflowId");
    return id != null ? id : WorkflowIds.operationOf(workflowId).orElse(null);
  }

  private String masked(String text) {
    return secrets.matcher(text).replaceAll("(secret)");
  }

  private static String trace(Throwable failure) {
    StringWriter trace = new StringWriter();
    failure.printStackTrace(new PrintWriter(trace));
    return trace.toString();
  }
}
