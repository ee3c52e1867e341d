package io.junction.engine.spark;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.engine.Scope;
import io.junction.ledger.access.Secret;
import io.junction.protocol.EngineReport;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Gives each statement a Spark session and a credential of its own. When one ends, a session is
 * warmed up for the next statement with the same {@link SessionDefaults}. That session's credential
 * is invalid until a statement binds it.
 */
final class SparkSessions {
  private final SparkClient client;
  private final SessionSettings settings;
  private final SpareSessions spares;
  private final WarmPool<SparkSession> warm = new WarmPool<>(8, SparkSession::release);

  SparkSessions(SparkClient client, SessionSettings settings) {
    this.client = client;
    this.settings = settings;
    this.spares = new SpareSessions(client);
  }

  /** A credential that nobody else has been given: a warm session's, if one fits. */
  Secret credential(Scope scope, Secret.Kind kind) {
    return warm.reserve(SessionDefaults.of(scope, kind)).orElseGet(() -> Secret.mint(kind));
  }

  /** Runs a statement in an unused session, and puts its error in the user's terms. */
  EngineReport use(
      Scope scope,
      Secret credential,
      Map<String, String> more,
      Function<SparkSession, EngineReport> statement) {
    client.requireUsable();
    SessionDefaults defaults =
        SessionDefaults.of(
            scope, credential.is(Secret.Kind.QUERY) ? Secret.Kind.QUERY : Secret.Kind.ATTEMPT);
    Map<String, String> all = new HashMap<>(settings.of(defaults, scope.catalogs(), credential));
    all.putAll(SessionSettings.of(scope));
    all.putAll(more);
    Optional<SparkSession> ready = takeWarm(credential, all);
    SparkSession session =
        ready.or(() -> spares.take(all)).orElseGet(() -> SparkSession.fresh(client, all));
    Optional<String> problem = session.plugin().problem();
    if (problem.isPresent()) {
      session.release();
      throw new JunctionException(ErrorCode.ENGINE_UNAVAILABLE, problem.get());
    }
    try {
      return SparkFailures.inUserTerms(statement.apply(session), scope, credential);
    } finally {
      session.release();
      client.threads().execute(() -> replace(defaults, ready.isPresent()));
    }
  }

  private void replace(SessionDefaults defaults, boolean wasWarm) {
    if (!wasWarm) {
      spares.addOne();
    }
    Secret credential = Secret.mint(defaults.credential());
    spares
        .make(settings.of(defaults, Set.of(defaults.catalog()), credential))
        .ifPresent(session -> warm.add(defaults, credential, session));
  }

  private Optional<SparkSession> takeWarm(Secret credential, Map<String, String> all) {
    Optional<SparkSession> session = warm.take(credential);
    if (session.isPresent() && !session.get().configure(all)) {
      warm.clear();
      return Optional.empty();
    }
    return session;
  }
}
