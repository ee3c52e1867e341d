package io.junction.engine.spark;

import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import org.apache.spark.connect.proto.CloneSessionRequest;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.sparkproject.io.grpc.StatusRuntimeException;

/**
 * Spark sessions that are made ahead, while no statement waits for them. A spare has no catalog and
 * no credential yet, and serves one statement like any other session. {@link #make} also builds the
 * sessions that {@link SparkSessions} warms up.
 */
final class SpareSessions {
  private static final Logger LOG = LoggerFactory.getLogger(SpareSessions.class);
  private static final int MAX_SPARES = 8;

  /**
   * Our sessions load no code, so they can share Spark's class loader. With one of its own, each
   * would compile all generated code anew, and the JVM would run that code cold. Spark reads these
   * settings before a session's first request can set them, so spares are clones of a template that
   * has them.
   */
  private static final Map<String, String> SHARED_CODE =
      Map.of(
          "spark.sql.artifact.isolation.enabled", "false",
          "spark.sql.artifact.isolation.alwaysApplyClassloader", "false");

  private final SparkClient client;
  private final BlockingQueue<SparkSession> spares = new ArrayBlockingQueue<>(MAX_SPARES);

  private volatile @Nullable UUID template;

  SpareSessions(SparkClient client) {
    this.client = client;
  }

  /** A spare with these settings. Empty if there is none, or Spark has lost it. */
  Optional<SparkSession> take(Map<String, String> settings) {
    SparkSession spare = spares.poll();
    if (spare == null || spare.configure(settings)) {
      return Optional.ofNullable(spare);
    }
    for (SparkSession lost = spares.poll(); lost != null; lost = spares.poll()) {
      lost.release();
    }
    return Optional.empty();
  }

  void addOne() {
    if (spares.remainingCapacity() > 0) {
      make(Map.of()).filter(spare -> !spares.offer(spare)).ifPresent(SparkSession::release);
    }
  }

  /** A session with its analyzer, optimizer, planner and default catalog built, if Spark can. */
  Optional<SparkSession> make(Map<String, String> settings) {
    UUID id = UUID.randomUUID();
    try {
      SparkSession session = cloneAs(id);
      if (!settings.isEmpty() && !session.configure(settings)) {
        return Optional.empty();
      }
      session.plan("SELECT current_schema()");
      return Optional.of(session);
    } catch (StatusRuntimeException e) {
      LOG.debug("No spare Spark session was made", e);
      client.release(id);
      return Optional.empty();
    }
  }

  private SparkSession cloneAs(UUID id) {
    try {
      CloneSessionRequest request =
          CloneSessionRequest.newBuilder()
              .setSessionId(template().toString())
              .setNewSessionId(id.toString())
              .setUserContext(SparkClient.USER)
              .build();
      return new SparkSession(
          client, id, client.withShortTimeout().cloneSession(request).getNewServerSideSessionId());
    } catch (StatusRuntimeException e) {
      // Spark may have lost the template. If not, it expires.
      template = null;
      throw e;
    }
  }

  private synchronized UUID template() {
    UUID known = template;
    if (known == null) {
      known = UUID.randomUUID();
      var unused =
          client.withShortTimeout().config(SparkSession.configuring(known, SHARED_CODE).build());
      template = known;
    }
    return known;
  }
}
