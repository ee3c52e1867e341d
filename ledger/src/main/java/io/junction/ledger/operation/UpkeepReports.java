package io.junction.ledger.operation;

import io.junction.contract.Json;
import io.junction.contract.Overview;
import io.junction.contract.Upkeep;
import io.junction.ledger.access.Caller;
import io.junction.ledger.db.Database;
import jakarta.inject.Inject;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** The last reports of ratify and census, kept so that showing them runs neither. */
public final class UpkeepReports {
  /** A row. Jdbi maps only to a public record. */
  public record Stored(Instant at, String report) {}

  private static final String RATIFY = "ratify";
  private static final String CENSUS = "census";

  private final Database db;

  @Inject
  public UpkeepReports(Database db) {
    this.db = db;
  }

  public Upkeep.RatifyReport keep(Upkeep.RatifyReport report) {
    store(RATIFY, report);
    return report;
  }

  public Upkeep.CensusReport keep(Upkeep.CensusReport report) {
    store(CENSUS, report);
    return report;
  }

  /** An admin sees every figure, an owner its workspace's, and others none. */
  public Optional<Overview.LastRatify> ratify(Caller caller) {
    return find(RATIFY).map(stored -> ratify(stored, caller));
  }

  /** The same for the census, where only phantoms belong to a workspace. */
  public Optional<Overview.LastCensus> census(Caller caller) {
    return find(CENSUS).map(stored -> census(stored, caller));
  }

  private static Overview.LastRatify ratify(Stored stored, Caller caller) {
    boolean admin = caller instanceof Caller.Admin;
    if (!admin && !isOwner(caller)) {
      return new Overview.LastRatify(stored.at(), null, null, null);
    }
    Upkeep.RatifyReport report = Json.read(stored.report(), Upkeep.RatifyReport.class);
    List<Upkeep.Ruling> seen =
        report.verdicts().stream()
            .filter(ruling -> admin || isOwn(caller, ruling.workspace()))
            .toList();
    long settled = seen.stream().filter(Upkeep.Ruling::applied).count();
    return new Overview.LastRatify(
        stored.at(), settled, seen.size() - settled, admin ? report.breakerTripped() : null);
  }

  private static Overview.LastCensus census(Stored stored, Caller caller) {
    Upkeep.CensusReport report = Json.read(stored.report(), Upkeep.CensusReport.class);
    if (caller instanceof Caller.Admin) {
      return new Overview.LastCensus(
          stored.at(), report.matched(), report.orphanCount(), report.phantomCount());
    }
    // A list that was cut short cannot be counted by workspace.
    if (!isOwner(caller) || report.phantoms().size() < report.phantomCount()) {
      return new Overview.LastCensus(stored.at(), null, null, null);
    }
    long own = report.phantoms().stream().filter(p -> isOwn(caller, p.workspace())).count();
    return new Overview.LastCensus(stored.at(), null, null, own);
  }

  private static boolean isOwner(Caller caller) {
    return caller instanceof Caller.Member member
        && member.rights().owns(member.subject().workspace());
  }

  private static boolean isOwn(Caller caller, String workspace) {
    return caller instanceof Caller.Member member
        && member.subject().workspace().name().equals(workspace);
  }

  private void store(String kind, Object report) {
    db.update(
        """
                INSERT INTO upkeep_reports (kind, report) VALUES (?, ?)
                ON CONFLICT (kind) DO UPDATE SET at = excluded.at, report = excluded.report
                """,
        kind,
        Json.write(report));
  }

  private Optional<Stored> find(String kind) {
    return db.find(Stored.class, "SELECT at, report FROM upkeep_reports WHERE kind = ?", kind);
  }
}
