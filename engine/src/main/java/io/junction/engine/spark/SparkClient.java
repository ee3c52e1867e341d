package io.junction.engine.spark;

import static java.util.stream.Collectors.joining;

import io.github.resilience4j.circuitbreaker.CallNotPermittedException;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.ledger.db.Breakers;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.lang3.concurrent.BasicThreadFactory;
import org.apache.spark.connect.proto.*;
import org.apache.spark.connect.proto.AnalyzePlanRequest;
import org.apache.spark.connect.proto.SparkConnectServiceGrpc.SparkConnectServiceBlockingStub;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.sparkproject.io.grpc.ManagedChannel;
import org.sparkproject.io.grpc.StatusRuntimeException;

/**
 * The way to Spark Connect. It speaks the protocol over one channel of the JVM client, without that
 * client's resends: a statement goes out once, and ends on the server when its caller is gone.
 */
public final class SparkClient implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SparkClient.class);

  /** The listener on Spark's driver, {@code StrayJobs}, knows Junction's sessions by this name. */
  static final UserContext USER = UserContext.newBuilder().setUserId("junction").build();

  private final ManagedChannel channel;
  private final String parserVersion;
  private final CircuitBreaker breaker =
      Breakers.of("spark", StatusRuntimeException.class::isInstance);
  private final ExecutorService threads =
      Executors.newCachedThreadPool(
          BasicThreadFactory.builder().namingPattern("spark-call").daemon(true).build());
  private volatile UUID probeSession = UUID.randomUUID();
  private volatile @Nullable String version;
  private volatile @Nullable InstalledPlugin plugin;

  /** Connects on first use. */
  public SparkClient(SparkAddress address, String parserVersion) {
    this.channel = address.channel();
    this.parserVersion = parserVersion;
  }

  /** Fails with {@link ErrorCode#ENGINE_UNAVAILABLE} unless Spark answers. Returns its version. */
  public String ping() {
    AnalyzePlanRequest.Builder request =
        AnalyzePlanRequest.newBuilder()
            .setUserContext(USER)
            .setSparkVersion(AnalyzePlanRequest.SparkVersion.getDefaultInstance());
    String answer =
        probe((stub, session) -> stub.analyzePlan(request.setSessionId(session.toString()).build()))
            .getSparkVersion()
            .getVersion();
    plugin = installed();
    version = answer;
    return answer;
  }

  /** What an operator has to install on the server, as of the last {@link #ping}. */
  public Optional<String> pluginProblem() {
    return Optional.ofNullable(plugin).flatMap(InstalledPlugin::problem);
  }

  /** The id of the server's present run. Fails as {@link #ping} does. */
  String currentStart() {
    return installed().start();
  }

  private InstalledPlugin installed() {
    return InstalledPlugin.of(
        probe((stub, session) -> stub.config(InstalledPlugin.request(session).build())));
  }

  /** Asks in the session that is kept for questions, or in a new one if that has expired. */
  private <T> T probe(BiFunction<SparkConnectServiceBlockingStub, UUID, T> question) {
    return call(
        stub -> {
          try {
            return question.apply(stub, probeSession);
          } catch (StatusRuntimeException e) {
            if (!SparkFailures.isUnknownSession(e)) {
              throw e;
            }
            probeSession = UUID.randomUUID();
            return question.apply(stub, probeSession);
          }
        });
  }

  /** Why this server cannot be used, if it cannot. Asks it only after an outage. */
  public Optional<String> mismatch() {
    String known = version;
    String server = known != null ? known : ping();
    return minor(server).equals(minor(parserVersion))
        ? Optional.empty()
        : Optional.of(
            "The Spark server is version %s, and the gate parses with %s. Use a Spark %s server."
                .formatted(server, parserVersion, minor(parserVersion)));
  }

  String name() {
    String known = version;
    return known == null ? "Spark" : "Spark " + known;
  }

  /** Fails with {@link ErrorCode#ENGINE_UNAVAILABLE} if there is a {@link #mismatch}. */
  void requireUsable() {
    Optional<String> mismatch = mismatch();
    if (mismatch.isPresent()) {
      version = null;
      throw new JunctionException(ErrorCode.ENGINE_UNAVAILABLE, mismatch.get());
    }
  }

  void release(UUID session) {
    var request =
        ReleaseSessionRequest.newBuilder().setSessionId(session.toString()).setUserContext(USER);
    threads.execute(
        () -> {
          try {
            var unused = withShortTimeout().releaseSession(request.build());
          } catch (StatusRuntimeException e) {
            LOG.debug("Spark session {} was not released; it will expire", session, e);
          }
        });
  }

  SparkConnectServiceBlockingStub stub() {
    return SparkConnectServiceGrpc.newBlockingStub(channel);
  }

  SparkConnectServiceBlockingStub withShortTimeout() {
    return stub().withDeadlineAfter(8, TimeUnit.SECONDS);
  }

  ExecutorService threads() {
    return threads;
  }

  <T> T call(Function<SparkConnectServiceBlockingStub, T> call) {
    try {
      return breaker.executeSupplier(() -> call.apply(withShortTimeout()));
    } catch (StatusRuntimeException e) {
      version = null;
      plugin = null;
      // The channel's own backoff grows to minutes.
      channel.resetConnectBackoff();
      LOG.debug("Spark did not answer", e);
      throw new JunctionException(
          ErrorCode.ENGINE_UNAVAILABLE,
          "Spark is not answering (" + e.getStatus().getCode() + ").",
          e);
    } catch (CallNotPermittedException e) {
      throw new JunctionException(ErrorCode.ENGINE_UNAVAILABLE, "Spark is not answering.", e);
    }
  }

  private static String minor(String version) {
    return Stream.of(version.split("\\.", -1)).limit(2).collect(joining("."));
  }

  @Override
  public void close() {
    channel.shutdownNow();
  }
}
