package io.junction.service;

import io.junction.engine.QueryEngine;
import io.junction.service.dataset.Descriptors;
import io.junction.service.dataset.TableRows;
import io.junction.service.dataset.Tables;
import io.junction.service.gate.Admissions;
import io.junction.service.gate.Gate;
import io.junction.service.gate.Limits;
import io.junction.service.gate.Reversals;
import io.junction.service.load.Loads;

/** What runs an admitted statement, and what decides whether it may. */
public record Engine(
    Admissions admissions,
    Gate gate,
    Reversals reversals,
    Limits limits,
    QueryEngine queryEngine,
    Loads loads,
    Prefetch prefetch,
    Tables tables,
    Descriptors descriptors,
    TableRows rows) {}
