package io.junction.worker;

import io.junction.commit.Lake;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.ledger.db.Changes;
import io.junction.service.Engine;
import io.junction.service.Prefetch;
import io.junction.service.bridge.SparkAddress;
import io.junction.service.bridge.SparkBridge;
import io.junction.service.gate.Limits;
import io.junction.service.write.Runs;
import io.junction.sql.SqlParser;
import io.junction.worker.settings.Settings;
import io.junction.worker.settings.WorkerRole;
import io.junction.worker.settings.WorkerSettings;
import java.util.Optional;

/** The parts of a worker that run statements. The roles api and workflows need them. */
record Runner(Engine engine, TemporalHost temporal, Runs runs, Changes changes) {
  static Runner of(Settings settings, Lake lake, SqlParser parser, TemporalHost temporal) {
    Limits.PerWorkspace limits =
        new Limits.PerWorkspace(
            settings.get(WorkerSettings.WORKSPACE_RATE),
            settings.get(WorkerSettings.WORKSPACE_QUEUE),
            settings.get(WorkerSettings.WORKSPACE_WRITES),
            settings.get(WorkerSettings.WORKSPACE_QUERIES));
    return new Runner(
        Engine.of(
            lake,
            parser,
            spark(settings, parser.sparkVersion()),
            faceUrl(settings),
            settings.plays(WorkerRole.FACE)
                ? Prefetch.from(lake.upstream())
                : Prefetch.off(lake.upstream()),
            limits),
        temporal,
        new Runs(temporal.client(), lake.store().turns()),
        Changes.listen(lake.store().db().address()));
  }

  /** Waits for Temporal and Spark. Refuses a Spark server whose parser differs from the gate's. */
  void connect() {
    Patience.forever("Temporal", temporal::start);
    Patience.forever("Spark", engine.spark()::ping);
    engine
        .spark()
        .mismatch()
        .ifPresent(
            why -> {
              throw new Settings.Invalid(WorkerSettings.SPARK_URL.key() + " is not valid: " + why);
            });
    Patience.forever("Spark's plugin", this::requirePlugin);
  }

  private void requirePlugin() {
    engine.spark().ping();
    Optional<String> problem = engine.spark().pluginProblem();
    if (problem.isPresent()) {
      throw new JunctionException(ErrorCode.ENGINE_UNAVAILABLE, problem.get());
    }
  }

  static SparkBridge spark(Settings settings, String parserVersion) {
    try {
      return new SparkBridge(
          new SparkAddress(
              settings.get(WorkerSettings.SPARK_URL),
              settings.find(WorkerSettings.SPARK_TOKEN).orElse(null),
              settings.find(WorkerSettings.SPARK_CA_FILE).orElse(null)),
          parserVersion);
    } catch (IllegalArgumentException e) {
      // The client's message would quote the token.
      throw new Settings.Invalid(
          WorkerSettings.SPARK_URL.key()
              + " is not valid: it must look like sc://host:port/;use_ssl=true;token=…, and a token cannot go with use_ssl=false.");
    }
  }

  private static String faceUrl(Settings settings) {
    String host = settings.get(WorkerSettings.HOST);
    return settings
        .find(WorkerSettings.FACE_URL)
        .orElse(
            "http://"
                + (host.contains(":") ? "[" + host + "]" : host)
                + ":"
                + settings.get(WorkerSettings.FACE_PORT));
  }
}
