package io.junction.ledger.db;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.flywaydb.core.Flyway;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Brings the schema up to date, one worker at a time. */
final class Migrations {
  private static final Logger LOG = LoggerFactory.getLogger(Migrations.class);

  /** Advisory locks of two keys never collide with the turns' locks, which have one key. */
  private static final String TRY_LOCK = "SELECT pg_try_advisory_lock(hashtext('junction'), 1)";

  private Migrations() {}

  /**
   * Flyway's own lock lives in the schema, so it does not cover creating that. Ours is released
   * with its connection, also when the worker dies.
   */
  static void apply(PostgresAddress address) {
    try (Connection holder = address.connect();
        PreparedStatement lock = holder.prepareStatement(TRY_LOCK)) {
      for (int tries = 0; !taken(lock); tries++) {
        if (tries % 100 == 10) {
          LOG.info("Waiting for another worker to migrate the database");
        }
        LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
      }
      Flyway.configure()
          .dataSource(address.jdbcUrl(), address.user(), address.password())
          .schemas(PostgresAddress.SCHEMA)
          .locations("classpath:io/junction/ledger/migrations")
          .load()
          .migrate();
    } catch (SQLException | org.flywaydb.core.api.FlywayException e) {
      throw new JunctionException(ErrorCode.UNAVAILABLE, String.valueOf(e.getMessage()).strip(), e);
    }
  }

  private static boolean taken(PreparedStatement lock) throws SQLException {
    try (ResultSet answer = lock.executeQuery()) {
      return answer.next() && answer.getBoolean(1);
    }
  }
}
