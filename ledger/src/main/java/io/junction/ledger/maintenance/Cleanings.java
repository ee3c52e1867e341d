package io.junction.ledger.maintenance;

import io.junction.ledger.db.Database;
import io.junction.ledger.index.Dataset;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Supplier;

/** Clean's passes over each table. A new pass supersedes the one before, which may still run. */
public final class Cleanings {
  private static final Duration LEASE = Duration.ofSeconds(20);

  /** After a pass the table rests this many times as long, however short its retention. */
  private static final int REST = 4;

  /** One pass over a table. */
  public record Pass(Dataset table, long number, Instant startedAt) {}

  /** Thrown at a pass once a newer one has started. */
  public static final class Superseded extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Superseded() {
      super("Another run has taken over.", null, false, false);
    }
  }

  private final Database db;

  @Inject
  public Cleanings(Database db) {
    this.db = db;
  }

  /** The clock by which passes, candidates and operations are compared. */
  public Instant now() {
    return db.one(Instant.class, "SELECT clock_timestamp()");
  }

  /** When the next scheduled pass may start. Empty if it may now. */
  public Optional<Instant> notBefore(Dataset table, Duration interval) {
    return db.find(
        Instant.class,
        """
        SELECT due FROM cleanings, greatest(busy_until, finished_at + greatest(make_interval(secs => ?), took * ?)) due
        WHERE dataset_id = ? AND due > clock_timestamp()
        """,
        interval.toSeconds(),
        REST,
        table.id());
  }

  public Pass start(Dataset table) {
    long number =
        db.one(
            Long.class,
            """
            INSERT INTO cleanings (dataset_id, busy_until) VALUES (?, clock_timestamp() + make_interval(secs => ?))
            ON CONFLICT (dataset_id) DO UPDATE SET pass = cleanings.pass + 1, busy_until = excluded.busy_until
            RETURNING pass
            """,
            table.id(),
            LEASE.toSeconds());
    return new Pass(table, number, now());
  }

  /** Throws {@link Superseded} unless the pass is the newest. */
  public void renew(Pass pass) {
    if (!db.tryUpdate(
        "UPDATE cleanings SET busy_until = clock_timestamp() + make_interval(secs => ?) WHERE dataset_id = ? AND pass = ?",
        LEASE.toSeconds(),
        pass.table().id(),
        pass.number())) {
      throw new Superseded();
    }
  }

  public void finish(Pass pass) {
    db.update(
        "UPDATE cleanings SET busy_until = now(), finished_at = now(), took = now() - ? WHERE dataset_id = ? AND pass = ?",
        pass.startedAt(),
        pass.table().id(),
        pass.number());
  }

  /** No newer pass can start during the work. */
  <T> T whileNewest(Pass pass, Supplier<T> work) {
    return db.transaction(
        h -> {
          renew(pass);
          return work.get();
        });
  }
}
