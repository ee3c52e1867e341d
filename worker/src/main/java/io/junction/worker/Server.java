package io.junction.worker;

import com.google.inject.Guice;
import com.google.inject.Injector;
import com.google.inject.ProvisionException;
import io.javalin.Javalin;
import io.javalin.util.JavalinException;
import io.junction.activities.MaintainActivities;
import io.junction.activities.UpkeepActivities;
import io.junction.activities.WriteActivities;
import io.junction.commit.recovery.Recovery;
import io.junction.commit.storage.Storage;
import io.junction.commit.upstream.UpstreamGateway;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.engine.spark.SparkClient;
import io.junction.face.Face;
import io.junction.ledger.audit.Auditor;
import io.junction.ledger.db.Database;
import io.junction.ledger.db.Notifications;
import io.junction.port.Sessions;
import io.junction.port.wire.PortConfig;
import io.junction.port.wire.SqlPort;
import io.junction.service.read.Reads;
import io.junction.worker.api.Api;
import io.junction.worker.settings.Settings;
import io.junction.worker.settings.WorkerRole;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One worker, started for its roles. It keeps no state of its own, so any number can run. */
final class Server {
  private static final Logger LOG = LoggerFactory.getLogger(Server.class);

  private final Settings settings;
  private final Injector injector;
  private final Health health;
  private final @Nullable Javalin face;
  private final @Nullable SqlPort sqlPort;
  private final Javalin api;

  private Server(Settings settings) {
    this.settings = settings;
    injector = Guice.createInjector(new Wiring(settings));
    // What needs no parser comes first, while the parser loads.
    TemporalHost temporal = settings.runsStatements() ? get(TemporalHost.class) : null;
    health = get(Health.class);
    UpstreamGateway upstream = get(UpstreamGateway.class);
    health.watch("postgres", get(Database.class)::ping);
    if (temporal != null) {
      health.watch("temporal", temporal::ping);
      health.watchSpark(get(SparkClient.class));
      if (settings.hasRole(WorkerRole.WORKFLOWS)) {
        temporal.register(
            get(WriteActivities.class), get(UpkeepActivities.class), get(MaintainActivities.class));
      }
    }
    health.watch("catalog", upstream::ping);
    health.watch("storage", get(Storage.class)::ping);
    // Before any request, in case the ledger was restored from a backup that is older than the
    // lake.
    get(Recovery.class).catchUpAll();

    String host = settings.host;
    IntFunction<Javalin> startFace =
        port -> get(Face.class).start(host, port, settings.workspaceRequests);
    face =
        settings.hasRole(WorkerRole.FACE)
            ? listen("JUNCTION_FACE_PORT", settings.facePort, startFace)
            : null;
    // Before the probes, so that a worker that is ready has its port open.
    sqlPort = settings.hasRole(WorkerRole.SQL) ? openSqlPort() : null;
    IntFunction<Javalin> startApi =
        settings.hasRole(WorkerRole.API)
            ? port -> get(Api.class).start(host, port)
            : port -> Api.startProbes(health, host, port);
    api = listen("JUNCTION_API_PORT", settings.apiPort, startApi);
  }

  /** Serves HTTP as soon as PostgreSQL is there. The other services may come later. */
  static Server start(Settings settings) {
    try {
      return new Server(settings);
    } catch (ProvisionException e) {
      throw e.getCause() instanceof Settings.Invalid invalid ? invalid : e;
    }
  }

  /** Waits for the services that this worker's roles need. */
  void connect() {
    if (settings.runsStatements()) {
      new ServiceWait("Temporal").retryUntil(Instant.MAX, get(TemporalHost.class)::start);
      awaitSpark(get(SparkClient.class));
    }
    LOG.info(
        "The worker is up: roles {}, {} on port {}{}{}",
        settings.roles.stream().map(WorkerRole::code).toList(),
        settings.hasRole(WorkerRole.API) ? "API" : "probes",
        settings.apiPort,
        face == null ? "" : ", face on port " + settings.facePort,
        sqlPort == null ? "" : ", SQL on port " + settings.sql.port);
  }

  /** Takes no new work and lets running statements finish. The face goes last: they need it. */
  void drain() {
    LOG.info("Draining");
    health.drain();
    if (sqlPort != null) {
      sqlPort.stopAccepting();
      get(Sessions.class).drain();
    }
    try {
      if (settings.runsStatements()) {
        long end = System.nanoTime() + settings.drainTime.toNanos();
        get(TemporalHost.class).drain(settings.drainTime);
        if (settings.runsQueries()) {
          get(Reads.class).drain(until(end));
        }
        if (sqlPort != null) {
          sqlPort.awaitQuiet(until(end).plusSeconds(1));
          sqlPort.close();
        }
        get(Notifications.class).close();
      }
      health.awaitIdle(Duration.ofSeconds(2));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    api.stop();
    if (face != null) {
      face.stop();
    }
    get(Auditor.class).close();
    if (settings.runsStatements()) {
      get(SparkClient.class).close();
      get(TemporalHost.class).close();
    }
    get(Database.class).close();
    LOG.info("Drained");
  }

  @Nullable Javalin face() {
    return face;
  }

  @Nullable SqlPort sqlPort() {
    return sqlPort;
  }

  Javalin api() {
    return api;
  }

  private <T> T get(Class<T> type) {
    return injector.getInstance(type);
  }

  private static Duration until(long nanoTime) {
    return Duration.ofNanos(Math.max(0, nanoTime - System.nanoTime()));
  }

  private SqlPort openSqlPort() {
    PortConfig config = settings.sql.config(settings.host);
    try {
      return SqlPort.start(config, get(Sessions.class)::open, get(MeterRegistry.class));
    } catch (IOException e) {
      String hostKey = settings.sql.host == null ? "JUNCTION_HOST" : "JUNCTION_SQL_HOST";
      throw unusable("JUNCTION_SQL_PORT", config.port(), hostKey, config.host());
    }
  }

  /** Refuses a Spark server whose parser differs from the gate's. */
  private static void awaitSpark(SparkClient spark) {
    new ServiceWait("Spark").retryUntil(Instant.MAX, spark::ping);
    Optional<String> mismatch = spark.mismatch();
    if (mismatch.isPresent()) {
      throw new Settings.Invalid("JUNCTION_SPARK_URL is not valid: " + mismatch.get());
    }
    new ServiceWait("Spark's plugin")
        .retryUntil(
            Instant.MAX,
            () -> {
              spark.ping();
              Optional<String> problem = spark.pluginProblem();
              if (problem.isPresent()) {
                throw new JunctionException(ErrorCode.ENGINE_UNAVAILABLE, problem.get());
              }
            });
  }

  private Javalin listen(String key, int port, IntFunction<Javalin> start) {
    try {
      return start.apply(port);
    } catch (JavalinException e) {
      throw unusable(key, port, "JUNCTION_HOST", settings.host);
    }
  }

  private static Settings.Invalid unusable(String portKey, int port, String hostKey, String host) {
    return new Settings.Invalid(
        "%s is %d, and that port cannot be used on %s (%s). Free it, or choose another."
            .formatted(portKey, port, host, hostKey));
  }
}
