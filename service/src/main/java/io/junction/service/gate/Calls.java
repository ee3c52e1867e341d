package io.junction.service.gate;

import static java.util.Objects.requireNonNull;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.MaintenanceTask;
import io.junction.contract.Parameter;
import io.junction.contract.Parameters;
import io.junction.contract.StatementRequest;
import io.junction.contract.Task;
import io.junction.engine.QueryEngine;
import io.junction.ledger.access.Grants;
import io.junction.ledger.access.Isolation;
import io.junction.ledger.access.Rights;
import io.junction.ledger.access.Subject;
import io.junction.ledger.index.Names;
import io.junction.ledger.operation.Indexes;
import io.junction.sql.facts.Facts;
import io.junction.sql.facts.Procedure;
import io.junction.sql.facts.ProcedureCall;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Turns a CALL into the task that it stands for. That task's own gate decides on it. */
public final class Calls {
  /**
   * What a CALL asks for.
   *
   * @param preview whether its own argument asks for a dry run
   */
  public record Meaning(Procedure procedure, Task task, boolean preview) {}

  /** Most statements show by their first word that they need no parse here. */
  private static final Pattern CANDIDATE = Pattern.compile("(?is)\\s*+(CALL|(--|/\\*).*CALL)");

  private final QueryEngine engine;
  private final Gate gate;
  private final Grants grants;
  private final Indexes indexes;

  @Inject
  Calls(QueryEngine engine, Gate gate, Grants grants, Indexes indexes) {
    this.engine = engine;
    this.gate = gate;
    this.grants = grants;
    this.indexes = indexes;
  }

  /** Whether the request is one CALL outside a transaction. {@link Gate} refuses any other. */
  public boolean isCall(StatementRequest request) {
    String sql = RequestRules.textOf(request);
    try {
      return request.transaction() == null
          && CANDIDATE.matcher(sql).lookingAt()
          && engine.parse(sql).call() != null;
    } catch (JunctionException refused) {
      return false;
    }
  }

  public Meaning read(Subject subject, StatementRequest request) {
    String sql = RequestRules.textOf(request);
    Facts facts = engine.parse(sql);
    RequestRules.checkMarkers(engine, sql, facts, request.parameters());
    if (request.parameters().values().stream().anyMatch(value -> value.items() != null)) {
      // It has no single value, and would count as an argument that was left out.
      throw JunctionException.invalid("A CALL takes no list as a parameter.");
    }
    Arguments arguments = new Arguments(requireNonNull(facts.call()), request.parameters());
    String table = tableOf(subject, request, arguments);
    Procedure procedure = arguments.call().procedure();
    if (!arguments.optional("strategy").orElse("binpack").equalsIgnoreCase("binpack")) {
      throw new JunctionException(
          ErrorCode.VERB_NOT_ALLOWED,
          "The argument strategy can only be 'binpack', its default. Files are sorted as ALTER TABLE … WRITE ORDERED BY says.");
    }
    Task task =
        switch (procedure) {
          case REWRITE_DATA_FILES, REWRITE_MANIFESTS ->
              new Task.Maintain(table, List.of(MaintenanceTask.COMPACT));
          case EXPIRE_SNAPSHOTS ->
              new Task.Maintain(table, List.of(MaintenanceTask.TRIM, MaintenanceTask.CLEAN));
          case REMOVE_ORPHAN_FILES -> new Task.Maintain(table, List.of(MaintenanceTask.CLEAN));
          case ROLLBACK_TO_SNAPSHOT ->
              new Task.Restore(table, arguments.number("snapshot_id"), null);
        };
    return new Meaning(procedure, task, arguments.flag("dry_run"));
  }

  /** A short name is looked up in the procedure's catalog, else in the request's namespace. */
  private String tableOf(Subject subject, StatementRequest request, Arguments arguments) {
    Rights rights = grants.rightsOf(subject);
    Resolver resolver = gate.resolver(rights, request, indexes.of(Isolation.NONE));
    String catalog = arguments.call().catalog();
    if (catalog != null && !Names.same(catalog, resolver.defaultCatalog().name())) {
      resolver = resolver.within(catalog, List.of("default"));
    }
    Resolver.Path path = resolver.table(Resolver.parse(arguments.required("table")));
    return path.catalog().name() + "." + String.join(".", path.rest());
  }

  private record Arguments(ProcedureCall call, Parameters parameters) {
    Optional<String> optional(String name) {
      ProcedureCall.Argument argument = call.arguments().get(name);
      if (argument instanceof ProcedureCall.Constant constant) {
        return Optional.of(constant.text());
      } else if (argument instanceof ProcedureCall.NamedMarker marker) {
        return Optional.ofNullable(parameters.named().get(marker.name())).map(Parameter::value);
      } else if (argument instanceof ProcedureCall.PositionalMarker marker) {
        return Optional.ofNullable(parameters.positional().get(marker.index()).value());
      }
      return Optional.empty();
    }

    String required(String name) {
      return optional(name).orElseThrow(() -> invalid("needs the argument " + name));
    }

    long number(String name) {
      try {
        return Long.parseLong(required(name));
      } catch (NumberFormatException e) {
        throw invalid("takes a whole number for " + name);
      }
    }

    boolean flag(String name) {
      String text = optional(name).orElse("false");
      if (!text.matches("(?i)true|false")) {
        throw invalid("takes true or false for " + name);
      }
      return Boolean.parseBoolean(text);
    }

    private JunctionException invalid(String why) {
      return JunctionException.invalid(call.procedure().label() + " " + why + ".");
    }
  }
}
