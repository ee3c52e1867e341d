package io.junction.ledger.db;

import io.github.resilience4j.retry.Retry;
import io.github.resilience4j.retry.RetryConfig;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import java.time.Duration;
import java.util.stream.Stream;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.FlywayException;
import org.flywaydb.core.api.MigrationInfo;
import org.flywaydb.core.api.MigrationState;
import org.flywaydb.core.api.MigrationVersion;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.JdbiException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Brings the schema up to date, one worker at a time. */
public final class Migrations {
  private static final Logger LOG = LoggerFactory.getLogger(Migrations.class);

  /** Advisory locks of two keys never collide with the turns' locks, which have one key. */
  private static final String TRY_LOCK = "SELECT pg_try_advisory_lock(hashtext('junction'), 1)";

  private Migrations() {}

  static void apply(PostgresAddress address) {
    apply(address, MigrationVersion.LATEST);
  }

  /** Makes the schema of an earlier release, or of this one, for the rows of its backup. */
  public static void applyUpTo(PostgresAddress address, String version) {
    apply(address, MigrationVersion.fromVersion(version));
  }

  /**
   * Flyway's own lock lives in the schema, so it does not cover creating that. Ours is released
   * with its connection, also when the worker dies.
   */
  private static void apply(PostgresAddress address, MigrationVersion target) {
    try (Handle holder = Jdbi.open(address::connect)) {
      awaitLock(holder);
      Flyway flyway =
          Flyway.configure()
              .dataSource(address.jdbcUrl(), address.user(), address.password())
              .schemas(PostgresAddress.SCHEMA)
              .locations("classpath:io/junction/ledger/migrations")
              .target(target)
              .load();
      // Flyway by itself goes on with a schema that is ahead of the code.
      MigrationInfo newest = flyway.info().current();
      if (newest != null && newest.getState() == MigrationState.FUTURE_SUCCESS) {
        throw new JunctionException(
            ErrorCode.UNAVAILABLE,
            "A newer release of Junction has brought it to schema version %s. Run that release, or restore a backup from before the upgrade."
                .formatted(newest.getVersion()));
      }
      if (!target.isPredefined()
          && Stream.of(flyway.info().all()).noneMatch(known -> target.equals(known.getVersion()))) {
        throw new JunctionException(
            ErrorCode.UNAVAILABLE,
            "The backup has schema version %s, from a newer release of Junction. Recover it with that release."
                .formatted(target));
      }
      flyway.migrate();
    } catch (FlywayException | JdbiException e) {
      throw new JunctionException(ErrorCode.UNAVAILABLE, String.valueOf(e.getMessage()).strip(), e);
    }
  }

  private static void awaitLock(Handle holder) {
    RetryConfig config =
        RetryConfig.<Boolean>custom()
            .maxAttempts(Integer.MAX_VALUE)
            .waitDuration(Duration.ofMillis(100))
            .retryOnResult(taken -> !taken)
            .retryOnException(e -> false)
            .consumeResultBeforeRetryAttempt(
                (attempts, taken) -> {
                  if (attempts % 100 == 10) {
                    LOG.info("Waiting for another worker to migrate the database");
                  }
                })
            .build();
    Retry.of("migration", config)
        .executeSupplier(() -> holder.select(TRY_LOCK).mapTo(Boolean.class).one());
  }
}
