package io.junction.service.gate;

import static java.util.stream.Collectors.joining;

import io.junction.contract.IdempotencyKeys;
import io.junction.contract.JunctionException;
import io.junction.contract.Parameters;
import io.junction.contract.RowCap;
import io.junction.contract.StatementRequest;
import io.junction.contract.Task;
import io.junction.contract.Text;
import io.junction.engine.QueryEngine;
import io.junction.protocol.Action;
import io.junction.protocol.Plan;
import io.junction.sql.facts.Facts;
import io.junction.sql.facts.Verb;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** What a request must be like, whatever its SQL says. */
public final class RequestRules {

  private static final int MAX_TIMEOUT_SECONDS = 7 * 24 * 3600;

  private RequestRules() {}

  public static void check(@Nullable String key, StatementRequest request) {
    request.checkSize();
    if (key != null) {
      IdempotencyKeys.check(key);
    }
    if (textOf(request).isBlank()) {
      throw JunctionException.invalid("\"sql\" is empty. Send one statement.");
    } else if (!Text.storable(request.sql()).equals(request.sql())) {
      throw JunctionException.invalid(
          "\"sql\" holds a NUL character or half a surrogate pair. Pass such a value as a parameter.");
    } else if (request.timeoutSeconds() < 1 || request.timeoutSeconds() > MAX_TIMEOUT_SECONDS) {
      throw JunctionException.invalid(
          "\"timeout_seconds\" is between 1 and " + MAX_TIMEOUT_SECONDS + ".");
    }
    if (request.transaction() != null
        && !(request.task() == null
            || request.task() instanceof Task.Script
            || request.task() instanceof Task.Load)) {
      throw JunctionException.invalid(
          "Only statements, scripts and loads run inside a transaction. Leave \"transaction\" out.");
    }
    if (request.context() != null) {
      if (request.task() != null && !(request.task() instanceof Task.Script)) {
        throw JunctionException.invalid(
            "Only statements and scripts take a time zone or other settings. Leave them out.");
      }
      request.context().check();
    }
    RowCap.check(request.maxAffectedRows());
    Integer maxRows = request.maxRows();
    if (maxRows != null && maxRows < 0) {
      throw JunctionException.invalid("\"max_rows\" is 0 or more. Leave it out for all rows.");
    } else if (maxRows != null && !request.runsSql()) {
      throw JunctionException.invalid("Only statements and scripts take \"max_rows\".");
    }
  }

  /** A dry run stops a commit of rows, and other changes have none to stop. */
  public static void checkDryRun(StatementRequest request, Plan plan) {
    if (request.dryRun()
        && plan.action() != Action.WRITE_DATA
        && plan.action() != Action.MAINTAIN
        && plan.action() != Action.ERASE
        && (plan.action() != Action.TRANSACTION || request.task() instanceof Task.Begin)
        && !plan.verb().equals(Verb.CREATE_TABLE_AS_SELECT.label())) {
      throw JunctionException.invalid(
          "\"dry_run\" is for statements that write rows, and %s writes none. Nothing was run."
              .formatted(plan.verb()));
    }
  }

  /** The text that is parsed and run: the caller's, with a space for a leading byte-order mark. */
  public static String textOf(StatementRequest request) {
    return request.sql().startsWith("\uFEFF") ? " " + request.sql().substring(1) : request.sql();
  }

  /** Every marker needs a value. A refusal has the place of the first that lacks one. */
  static void checkMarkers(QueryEngine engine, String sql, Facts facts, Parameters parameters) {
    SortedSet<String> missing = new TreeSet<>(facts.namedMarkers());
    missing.removeAll(parameters.named().keySet());
    String fault;
    if (!facts.namedMarkers().isEmpty() && facts.positionalMarkers() > 0) {
      fault = "The statement mixes :name and ? markers. Use one kind.";
    } else if (!missing.isEmpty()) {
      fault =
          "\"parameters\" has no value for :%s."
              .formatted(Text.shorten(missing.stream().limit(10).collect(joining(", :")), 300));
    } else if (facts.positionalMarkers() != parameters.positional().size()) {
      fault =
          "The statement has %s ? markers, and \"parameters\" lists %s values."
              .formatted(facts.positionalMarkers(), parameters.positional().size());
    } else {
      return;
    }
    throw JunctionException.invalid(fault).at(engine.positionOfMarker(sql, missing).orElse(null));
  }
}
