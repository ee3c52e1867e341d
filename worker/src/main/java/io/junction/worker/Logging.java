package io.junction.worker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Throwables;
import io.junction.protocol.WorkflowIds;
import io.junction.worker.settings.Settings;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.logging.log4j.core.Appender;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.StringLayout;
import org.apache.logging.log4j.core.appender.ConsoleAppender;
import org.apache.logging.log4j.core.appender.rewrite.RewriteAppender;
import org.apache.logging.log4j.core.appender.rewrite.RewritePolicy;
import org.apache.logging.log4j.core.config.AppenderRef;
import org.apache.logging.log4j.core.config.Configuration;
import org.apache.logging.log4j.core.impl.Log4jLogEvent;
import org.apache.logging.log4j.core.layout.PatternLayout;
import org.apache.logging.log4j.layout.template.json.JsonTemplateLayout;
import org.apache.logging.log4j.layout.template.json.util.RecyclerFactories;
import org.apache.logging.log4j.message.SimpleMessage;
import org.apache.logging.log4j.util.SortedArrayStringMap;
import org.apache.logging.log4j.util.StringMap;
import org.slf4j.LoggerFactory;
import org.slf4j.bridge.SLF4JBridgeHandler;

/**
 * Sets up the log. Junction logs no secret and no value, but a library may, so every event is
 * masked.
 */
final class Logging {
  /** The key in the MDC, and the field of a JSON line. */
  static final String OPERATION_ID = "operation_id";

  /** Junction's own tokens and credentials, and JWTs. */
  private static final String TOKENS = "j[taq]_[0-9a-f]{48}|\\beyJ[\\w-]++\\.[\\w-]++\\.[\\w-]*+";

  /** A directory of a partition has a row's value in its name. */
  private static final Pattern PARTITION = Pattern.compile("(/[^/=\\s]++=)[^/\\s]++");

  /** Masking a shorter secret would garble ordinary words, and so give it away. */
  private static final int MIN_MASKED_LENGTH = 10;

  /** Only an entry's first line starts in the first column, so a user's text cannot forge one. */
  private static final String TEXT_PATTERN =
      "%d{yyyy-MM-dd'T'HH:mm:ss.SSSX}{UTC} %-5level %c{1} %notEmpty{[%X{operation_id}] }"
          + "%replace{%m}{[\\x00-\\x1F\\x7F-\\x9F]}{ }%n%replace{%X{exception}}{(?m)^(?!\\t)}{  }";

  private Logging() {}

  /** Sends everything that this process logs to standard error. */
  static void install(Settings settings) {
    Configuration config = LoggerContext.getContext(false).getConfiguration();
    Appender stderr =
        ConsoleAppender.newBuilder()
            .setName("stderr")
            .setTarget(ConsoleAppender.Target.SYSTEM_ERR)
            .setLayout(layout(settings.logFormat, config))
            .build();
    stderr.start();
    config.addAppender(stderr);
    AppenderRef[] targets = {AppenderRef.createAppenderRef("stderr", null, null)};
    RewritePolicy masking = masking(settings.secrets());
    Appender masked =
        RewriteAppender.createAppender("masked", "true", targets, config, masking, null);
    masked.start();
    config.getRootLogger().addAppender(masked, null, null);
    config.getRootLogger().removeAppender("console");
    // gRPC and PostgreSQL's driver use java.util.logging.
    SLF4JBridgeHandler.removeHandlersForRootLogger();
    SLF4JBridgeHandler.install();
    Thread starting = Thread.currentThread();
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, e) -> {
          // The thread that starts the worker serves no statement, so its messages can be shown.
          String why = thread.equals(starting) ? ": " + Throwables.getCausalChain(e) : "";
          LoggerFactory.getLogger(Logging.class).error("A thread failed{}", why, e);
        });
  }

  static StringLayout layout(Settings.LogFormat format, Configuration config) {
    return switch (format) {
      case TEXT -> PatternLayout.newBuilder().setPattern(TEXT_PATTERN).setCharset(UTF_8).build();
      case JSON ->
          JsonTemplateLayout.newBuilder()
              .setConfiguration(config)
              .setEventTemplateUri("classpath:io/junction/worker/log-event.json")
              .setMaxStringLength(100_000)
              // Buffers have that length, so each thread must not keep its own.
              .setRecyclerFactory(RecyclerFactories.ofSpec("queue:capacity=4"))
              .build();
    };
  }

  /** A throwable cannot be masked, so its stack trace reaches the layout as context data. */
  static RewritePolicy masking(List<String> secrets) {
    Stream<String> quoted =
        secrets.stream()
            .filter(secret -> secret.length() >= MIN_MASKED_LENGTH)
            .sorted(Comparator.comparing(String::length).reversed())
            .map(Pattern::quote);
    Pattern secret =
        Pattern.compile(Stream.concat(quoted, Stream.of(TOKENS)).collect(joining("|")));
    return event -> {
      StringMap context = new SortedArrayStringMap(event.getContextData());
      if (!context.containsKey(OPERATION_ID)) {
        // Temporal's own lines about a write have only its workflow's id.
        WorkflowIds.operationOf(context.getValue("WorkflowId"))
            .ifPresent(id -> context.putValue(OPERATION_ID, id));
      }
      if (event.getThrown() != null) {
        context.putValue("exception", mask(secret, StackTraces.of(event.getThrown())));
      }
      return new Log4jLogEvent.Builder(event)
          .setMessage(new SimpleMessage(mask(secret, event.getMessage().getFormattedMessage())))
          .setContextData(context)
          .setThrown(null)
          .build();
    };
  }

  private static String mask(Pattern secret, String text) {
    String masked = secret.matcher(String.valueOf(text)).replaceAll("(secret)");
    return PARTITION.matcher(masked).replaceAll("$1(value)");
  }
}
