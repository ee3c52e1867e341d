package io.junction.sql.engine;

import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.config.builder.api.ConfigurationBuilderFactory;

/** The engine's class loader has a Log4j of its own, which must print nothing, least of all SQL. */
final class EngineLog {
  /** Log4j holds a context weakly, and would make a new, unconfigured one after a collection. */
  private static final LoggerContext CONTEXT = LoggerContext.getContext(false);

  private EngineLog() {}

  static void silence() {
    var config = ConfigurationBuilderFactory.newConfigurationBuilder();
    config.setShutdownHook("disable");
    // Spark installs its own console logging if the root logger has no appender.
    config.add(config.newAppender("nowhere", "Null"));
    config.add(config.newRootLogger(Level.OFF).add(config.newAppenderRef("nowhere")));
    CONTEXT.reconfigure(config.build());
  }
}
