package io.junction.ledger;

import io.junction.ledger.access.AccessEvents;
import io.junction.ledger.access.Grants;
import io.junction.ledger.access.Issuer;
import io.junction.ledger.access.Tokens;
import io.junction.ledger.audit.AuditLog;
import io.junction.ledger.dataset.Labels;
import io.junction.ledger.dataset.Lineage;
import io.junction.ledger.dataset.Uploads;
import io.junction.ledger.db.Database;
import io.junction.ledger.index.Datasets;
import io.junction.ledger.index.Dropped;
import io.junction.ledger.index.Schemas;
import io.junction.ledger.index.Staging;
import io.junction.ledger.index.Workspaces;
import io.junction.ledger.operation.AbortBreaker;
import io.junction.ledger.operation.Attempts;
import io.junction.ledger.operation.Closings;
import io.junction.ledger.operation.History;
import io.junction.ledger.operation.Intents;
import io.junction.ledger.operation.Ledger;
import io.junction.ledger.operation.Openings;
import io.junction.ledger.operation.OutsideEntries;
import io.junction.ledger.operation.TargetReads;
import io.junction.ledger.operation.Turns;
import io.junction.ledger.operation.UpkeepReports;
import io.junction.ledger.query.Queries;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Everything that Junction keeps in PostgreSQL. */
public record Store(
    Database db,
    Workspaces workspaces,
    Schemas schemas,
    Datasets datasets,
    Staging staging,
    Tokens tokens,
    Grants grants,
    AccessEvents accessEvents,
    Ledger ledger,
    Openings openings,
    Turns turns,
    Attempts attempts,
    Intents intents,
    TargetReads targetReads,
    Closings closings,
    OutsideEntries outside,
    History history,
    AbortBreaker abortBreaker,
    Queries queries,
    AuditLog auditLog,
    Dropped dropped,
    Labels labels,
    Lineage lineage,
    Uploads uploads,
    UpkeepReports upkeepReports) {

  public static Store on(Database db, Duration keyLifetime, Duration resultLifetime) {
    return on(db, keyLifetime, new Queries.Retention(resultLifetime, Long.MAX_VALUE), null);
  }

  /** With an issuer, its JWTs are accepted beside the stored tokens. */
  public static Store on(
      Database db, Duration keyLifetime, Queries.Retention results, @Nullable Issuer issuer) {
    Ledger ledger = new Ledger(db);
    return new Store(
        db,
        new Workspaces(db),
        new Schemas(db),
        new Datasets(db),
        new Staging(db),
        new Tokens(db, issuer),
        new Grants(db),
        new AccessEvents(db),
        ledger,
        new Openings(db, ledger, keyLifetime),
        new Turns(db),
        new Attempts(db, ledger),
        new Intents(db, ledger),
        new TargetReads(db),
        new Closings(db, ledger),
        new OutsideEntries(db, ledger),
        new History(db),
        new AbortBreaker(db),
        new Queries(db, results),
        new AuditLog(db),
        new Dropped(db),
        new Labels(db),
        new Lineage(db),
        new Uploads(db),
        new UpkeepReports(db));
  }
}
