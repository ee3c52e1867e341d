package io.junction.service.bridge;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.ledger.access.Secret;
import io.junction.service.gate.Scope;
import io.junction.spark.scheduling.WorkspacePools;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Gives each statement a Spark session and a credential of its own. When one ends, a session is
 * primed for the next statement with the same {@link Home}: its default catalog is set up, under a
 * credential that stands for nothing until that statement records it.
 */
public final class Sessions {
  /** Closing it ends the session, and has another made. */
  public record Lease(SparkSession session, Runnable afterwards) implements AutoCloseable {
    @Override
    public void close() {
      session.release();
      afterwards.run();
    }
  }

  private final SparkBridge bridge;
  private final SessionSettings settings;
  private final SpareSessions spares;
  private final Primed<SparkSession> primed = new Primed<>(8, SparkSession::release);

  public Sessions(SparkBridge bridge, SessionSettings settings) {
    this.bridge = bridge;
    this.settings = settings;
    this.spares = new SpareSessions(bridge);
  }

  /** A credential that nobody else has been given: a primed session's, if one fits. */
  public Secret credential(Scope scope, Secret.Kind kind) {
    return primed.promise(Home.of(scope, kind)).orElseGet(() -> Secret.mint(kind));
  }

  /** A session in which nothing has run, on a server that has this build's plugin. */
  public Lease open(Scope scope, Secret credential, Map<String, String> more) {
    bridge.requireUsable();
    Home home = Home.of(scope, credential);
    Map<String, String> all = new HashMap<>(settings.of(home, scope.catalogs(), credential));
    all.putAll(SessionSettings.of(scope));
    all.putAll(WorkspacePools.settings(scope.subject().workspace().id()));
    all.putAll(more);
    Optional<SparkSession> ready = takePrimed(credential, all);
    SparkSession session =
        ready.or(() -> spares.take(all)).orElseGet(() -> SparkSession.fresh(bridge, all));
    Optional<String> problem = session.plugin().problem();
    if (problem.isPresent()) {
      session.release();
      throw new JunctionException(ErrorCode.ENGINE_UNAVAILABLE, problem.get());
    }
    return new Lease(session, () -> replace(home, ready.isPresent()));
  }

  private void replace(Home home, boolean wasPrimed) {
    bridge
        .threads()
        .execute(
            () -> {
              if (!wasPrimed) {
                spares.addOne();
              }
              prime(home);
            });
  }

  private Optional<SparkSession> takePrimed(Secret credential, Map<String, String> all) {
    Optional<SparkSession> session = primed.take(credential);
    if (session.isPresent() && !session.get().configure(all)) {
      primed.clear();
      return Optional.empty();
    }
    return session;
  }

  private void prime(Home home) {
    Secret credential = Secret.mint(home.credential());
    spares
        .make(settings.of(home, Set.of(home.catalog()), credential))
        .ifPresent(session -> primed.add(home, credential, session));
  }
}
