package io.junction.service.write;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.junction.contract.JunctionException;
import io.junction.contract.Parameter;
import io.junction.contract.Parameters;
import io.junction.contract.Position;
import io.junction.contract.StatementRequest;
import io.junction.contract.Task;
import io.junction.engine.QueryEngine;
import io.junction.ledger.operation.Openings;
import io.junction.ledger.operation.Transactions;
import io.junction.service.gate.RequestRules;
import io.junction.service.gate.TransactionGate;
import io.junction.sql.facts.Facts;
import io.junction.sql.facts.Script;
import io.junction.sql.facts.SessionCommand;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Supplier;

/** Cuts a script into requests for its statements, each with its own parameters. */
@Singleton
final class Scripts {
  /**
   * A script's statements, each with the script's own namespace and context.
   *
   * @param starts where each begins in the script
   * @param commands those that may change the two, by their number from 1
   */
  record Cut(
      List<StatementRequest> statements,
      List<Position> starts,
      NavigableMap<Integer, SessionCommand> commands) {}

  private final QueryEngine engine;
  private final Openings openings;

  /** By the script's id. Its workflow comes back for each statement. */
  private final Cache<UUID, Cut> running =
      Caffeine.newBuilder()
          .maximumWeight(16L * StatementRequest.MAX_BYTES)
          .<UUID, Cut>weigher(
              (id, cut) ->
                  cut.statements().stream().mapToInt(one -> 500 + one.sql().length()).sum())
          .expireAfterAccess(Duration.ofMinutes(1))
          .build();

  @Inject
  Scripts(QueryEngine engine, Openings openings) {
    this.engine = engine;
    this.openings = openings;
  }

  /** Whether a request is to be cut. It may still turn out to be one plain statement. */
  boolean isScript(StatementRequest request) {
    return request.task() instanceof Task.Script
        || (request.task() == null && engine.beginsScript(RequestRules.textOf(request)));
  }

  Script split(StatementRequest request) {
    Script script = engine.split(RequestRules.textOf(request));
    if (script.statements().size() > Transactions.MAX_STATEMENTS) {
      throw TransactionGate.tooLarge(Transactions.MAX_STATEMENTS + " statements");
    }
    return script;
  }

  Cut cut(UUID scriptId) {
    return running.get(
        scriptId,
        id -> {
          StatementRequest request = openings.request(id);
          return cut(request, split(request));
        });
  }

  /**
   * Named parameters go to whichever statements name them, and positional ones are dealt out in
   * order.
   */
  Cut cut(StatementRequest request, Script script) {
    Parameters all = request.parameters();
    List<StatementRequest> statements = new ArrayList<>();
    NavigableMap<Integer, SessionCommand> commands = new TreeMap<>();
    List<Position> starts =
        script.starts().stream().map(at -> new Position(at.line(), at.column())).toList();
    int dealt = 0;
    for (String sql : script.statements()) {
      StatementRequest statement =
          StatementRequest.of(sql)
              .inNamespace(request.namespace())
              .withContext(request.contextOrNone())
              .withTimeout(Duration.ofSeconds(request.timeoutSeconds()));
      int number = statements.size() + 1;
      if (number == starts.size()) {
        // An earlier query is there to check rows, and must see them all.
        statement = statement.withMaxRows(request.maxRows());
      }
      Position start = starts.get(number - 1);
      read(number, start, () -> engine.sessionCommand(sql))
          .ifPresent(it -> commands.put(number, it));
      if (!all.values().isEmpty() && !commands.containsKey(number)) {
        Facts facts = read(number, start, () -> engine.parse(sql));
        SortedMap<String, Parameter> named = new TreeMap<>(all.named());
        named.keySet().retainAll(facts.namedMarkers());
        statement =
            statement.withParameters(
                new Parameters(
                    named,
                    all.positional().stream()
                        .skip(dealt)
                        .limit(facts.positionalMarkers())
                        .toList()));
        dealt += facts.positionalMarkers();
      }
      statements.add(statement);
    }
    if (dealt != all.positional().size()) {
      throw JunctionException.invalid(
          "The script has %s ? markers, and \"parameters\" lists %s values."
              .formatted(dealt, all.positional().size()));
    }
    return new Cut(statements, starts, commands);
  }

  private static <T> T read(int number, Position start, Supplier<T> parse) {
    try {
      return parse.get();
    } catch (JunctionException e) {
      throw e.inStatement(number, start);
    }
  }
}
