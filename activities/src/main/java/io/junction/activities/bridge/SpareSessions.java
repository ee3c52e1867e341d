package io.junction.activities.bridge;

import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import org.apache.spark.connect.proto.AnalyzePlanRequest;
import org.apache.spark.connect.proto.CloneSessionRequest;
import org.apache.spark.connect.proto.CloneSessionResponse;
import org.apache.spark.connect.proto.ConfigRequest;
import org.apache.spark.connect.proto.KeyValue;
import org.apache.spark.connect.proto.Plan;
import org.apache.spark.connect.proto.Relation;
import org.apache.spark.connect.proto.SQL;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.sparkproject.io.grpc.StatusRuntimeException;

/**
 * Spark sessions that are made ahead, while no statement waits for them. A spare has no catalog and
 * no credential yet, and serves one statement like any other session.
 */
final class SpareSessions {
  private static final Logger LOG = LoggerFactory.getLogger(SpareSessions.class);
  private static final int MOST = 8;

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

  private record Spare(UUID id, String serverSideId) {}

  private final SparkBridge bridge;
  private final BlockingQueue<Spare> spares = new ArrayBlockingQueue<>(MOST);

  private volatile @Nullable UUID template;

  SpareSessions(SparkBridge bridge) {
    this.bridge = bridge;
  }

  /** The request that makes a session, or gives a spare its statement's settings. */
  static ConfigRequest.Builder configuring(UUID session, Map<String, String> settings) {
    ConfigRequest.Set.Builder set = ConfigRequest.Set.newBuilder();
    settings
        .entrySet()
        .forEach(
            setting ->
                set.addPairs(
                    KeyValue.newBuilder().setKey(setting.getKey()).setValue(setting.getValue())));
    return ConfigRequest.newBuilder()
        .setSessionId(session.toString())
        .setUserContext(SparkBridge.USER)
        .setOperation(ConfigRequest.Operation.newBuilder().setSet(set));
  }

  /** A spare with these settings. Empty if there is none, or Spark has lost it. */
  Optional<SparkSession> take(Map<String, String> settings) {
    Spare spare = spares.poll();
    if (spare == null) {
      return Optional.empty();
    }
    try {
      var unused =
          bridge
              .briefly()
              .config(
                  configuring(spare.id(), settings)
                      .setClientObservedServerSideSessionId(spare.serverSideId())
                      .build());
      return Optional.of(new SparkSession(bridge, spare.id(), spare.serverSideId()));
    } catch (StatusRuntimeException e) {
      LOG.debug("The spare Spark sessions are lost", e);
      bridge.release(spare.id());
      releaseAll();
      return Optional.empty();
    }
  }

  /** Planning a query builds the session's analyzer, optimizer and planner, and runs no job. */
  void addOne() {
    if (spares.remainingCapacity() == 0) {
      return;
    }
    UUID id = UUID.randomUUID();
    try {
      CloneSessionResponse made =
          bridge
              .briefly()
              .cloneSession(
                  CloneSessionRequest.newBuilder()
                      .setSessionId(template().toString())
                      .setNewSessionId(id.toString())
                      .setUserContext(SparkBridge.USER)
                      .build());
      var unused =
          bridge
              .briefly()
              .analyzePlan(
                  AnalyzePlanRequest.newBuilder()
                      .setSessionId(id.toString())
                      .setUserContext(SparkBridge.USER)
                      .setExplain(
                          AnalyzePlanRequest.Explain.newBuilder()
                              .setExplainMode(
                                  AnalyzePlanRequest.Explain.ExplainMode.EXPLAIN_MODE_SIMPLE)
                              .setPlan(
                                  Plan.newBuilder()
                                      .setRoot(
                                          Relation.newBuilder()
                                              .setSql(SQL.newBuilder().setQuery("SELECT 1")))))
                      .build());
      if (spares.offer(new Spare(id, made.getNewServerSideSessionId()))) {
        return;
      }
    } catch (StatusRuntimeException e) {
      LOG.debug("No spare Spark session was made", e);
      // Spark may have lost the template. If not, it expires.
      template = null;
    }
    bridge.release(id);
  }

  private synchronized UUID template() {
    UUID known = template;
    if (known == null) {
      known = UUID.randomUUID();
      var unused = bridge.briefly().config(configuring(known, SHARED_CODE).build());
      template = known;
    }
    return known;
  }

  private void releaseAll() {
    for (Spare spare = spares.poll(); spare != null; spare = spares.poll()) {
      bridge.release(spare.id());
    }
  }
}
