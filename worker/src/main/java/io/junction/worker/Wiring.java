package io.junction.worker;

import com.google.inject.AbstractModule;
import com.google.inject.Provides;
import io.junction.contract.JunctionException;
import io.junction.ledger.Lifetimes;
import io.junction.ledger.access.Tokens;
import io.junction.ledger.audit.Auditor;
import io.junction.ledger.db.Database;
import io.junction.ledger.index.Workspaces;
import io.junction.ledger.operation.Ledger;
import io.junction.ledger.query.Queries;
import io.junction.worker.settings.Settings;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import jakarta.inject.Singleton;
import java.time.Instant;

/** Provides what the settings decide. Everything else is made through its constructor. */
final class Wiring extends AbstractModule {
  private final Settings settings;

  Wiring(Settings settings) {
    this.settings = settings;
  }

  @Override
  protected void configure() {
    binder().requireAtInjectOnConstructors();
    binder().disableCircularProxies();
    bind(Settings.class).toInstance(settings);
    bind(PrometheusMeterRegistry.class)
        .toInstance(new PrometheusMeterRegistry(PrometheusConfig.DEFAULT));
    bind(MeterRegistry.class).to(PrometheusMeterRegistry.class);
    bind(Auditor.Mode.class).toInstance(settings.auditor);
    bind(Lifetimes.class)
        .toInstance(
            new Lifetimes(settings.keyLifetime, settings.eventLifetime, settings.dropRetention));
    long resultBytes = Math.max(settings.workspaceResultMib, 2L * settings.resultMib) << 20;
    bind(Queries.Retention.class)
        .toInstance(new Queries.Retention(settings.resultLifetime, resultBytes));
    install(new LakeWiring());

    if (settings.runsStatements()) {
      install(new StatementWiring(settings));
    } else {
      // Without Temporal it wakes nobody, and the writes that wait look by themselves.
      bind(Ledger.Waker.class).toInstance(workflowId -> {});
    }
  }

  @Provides
  @Singleton
  Database database() {
    Database db = new Database(settings.postgresUrl);
    ServiceWait wait = new ServiceWait("PostgreSQL");
    try {
      wait.retryUntil(Instant.now().plusSeconds(60), db::ping);
    } catch (RuntimeException e) {
      throw new Settings.Invalid(
          "JUNCTION_POSTGRES_URL names a database that cannot be reached: " + wait.cause());
    }
    try {
      db.migrate();
    } catch (JunctionException e) {
      throw new Settings.Invalid(
          "JUNCTION_POSTGRES_URL names a database that cannot be migrated: " + e.detail());
    }
    return db;
  }

  @Provides
  @Singleton
  Tokens tokens(Database db, Workspaces workspaces) {
    return new Tokens(db, workspaces, settings.jwt.issuer());
  }
}
