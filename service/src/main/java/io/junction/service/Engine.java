package io.junction.service;

import io.junction.commit.Lake;
import io.junction.ledger.crash.SparkLosses;
import io.junction.service.bridge.SessionSettings;
import io.junction.service.bridge.Sessions;
import io.junction.service.bridge.SparkBridge;
import io.junction.service.crash.CrashGuard;
import io.junction.service.gate.Admissions;
import io.junction.service.gate.Gate;
import io.junction.service.gate.Limits;
import io.junction.service.gate.Reversals;
import io.junction.sql.SqlParser;

/** What runs an admitted statement, and what decides whether it may. */
public record Engine(
    Admissions admissions,
    Gate gate,
    Reversals reversals,
    SqlParser parser,
    Limits limits,
    SparkBridge spark,
    Sessions sessions,
    CrashGuard crashes,
    Prefetch prefetch) {
  public static Engine of(
      Lake lake,
      SqlParser parser,
      SparkBridge spark,
      String faceUrl,
      Prefetch prefetch,
      Limits.PerWorkspace perWorkspace) {
    Gate gate = new Gate(lake.store(), parser);
    Limits limits = new Limits(perWorkspace, lake.store().ledger());
    Reversals reversals = new Reversals(lake);
    return new Engine(
        new Admissions(lake.store().openings(), gate, reversals, limits),
        gate,
        reversals,
        parser,
        limits,
        spark,
        new Sessions(spark, new SessionSettings(faceUrl, lake.storage())),
        new CrashGuard(new SparkLosses(lake.store().db()), spark),
        prefetch);
  }
}
