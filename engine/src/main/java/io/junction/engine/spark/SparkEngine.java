package io.junction.engine.spark;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Parameters;
import io.junction.contract.Position;
import io.junction.contract.StatementRequest;
import io.junction.engine.QueryEngine;
import io.junction.engine.RowCursor;
import io.junction.engine.RowSink;
import io.junction.engine.Scope;
import io.junction.engine.Upload;
import io.junction.ledger.access.Secret;
import io.junction.ledger.crash.EngineLosses;
import io.junction.protocol.EngineReport;
import io.junction.spark.stream.StreamRequests;
import io.junction.sql.SqlParser;
import io.junction.sql.facts.Facts;
import io.junction.sql.facts.Name;
import io.junction.sql.facts.Script;
import io.junction.sql.facts.SessionCommand;
import io.junction.sql.facts.SqlRefusal;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Parses with Spark's parser, and runs each statement in its own Spark Connect session. */
@Singleton
public final class SparkEngine implements QueryEngine {
  private final SqlParser parser;
  private final SparkClient client;
  private final SparkSessions sessions;
  private final CrashGuard crashes;

  @Inject
  public SparkEngine(
      SqlParser parser, SparkClient client, SessionSettings settings, EngineLosses losses) {
    this.parser = parser;
    this.client = client;
    this.sessions = new SparkSessions(client, settings);
    this.crashes = new CrashGuard(losses, client);
  }

  @Override
  public String name() {
    return client.name();
  }

  @Override
  public Facts parse(String sql) {
    return translated(() -> parser.read(sql));
  }

  @Override
  public Script split(String sql) {
    StatementRequest.script(sql).checkSize();
    return translated(() -> parser.split(sql));
  }

  @Override
  public boolean beginsScript(String sql) {
    return translated(() -> parser.beginsScript(sql));
  }

  @Override
  public Optional<SessionCommand> sessionCommand(String sql) {
    return translated(() -> parser.sessionCommand(sql));
  }

  @Override
  public List<String> comments(String sql) {
    return translated(() -> parser.comments(sql));
  }

  @Override
  public Optional<Position> positionOf(String sql, Name name) {
    return translated(() -> parser.placeOf(sql, name)).map(ErrorPositions::of);
  }

  @Override
  public Optional<Position> positionOfMarker(String sql, Set<String> names) {
    return translated(() -> parser.placeOfMarker(sql, names)).map(ErrorPositions::of);
  }

  @Override
  public String prepare(String sql, Parameters parameters) {
    String text = translated(() -> parser.engineText(sql, ListItems.names(parameters)));
    Literals.bind(parameters);
    return text;
  }

  @Override
  public Parameters inZone(Parameters parameters, ZoneId zone) {
    return Literals.inZone(parameters, zone);
  }

  @Override
  public EngineReport write(
      UUID operationId,
      Scope scope,
      @Nullable Upload upload,
      Function<WriteSession, EngineReport> attempt) {
    try (CrashGuard.Permit permit = crashes.admit(operationId, scope.subject()).orElse(null)) {
      if (permit == null) {
        return CrashGuard.waiting();
      }
      Secret credential = sessions.credential(scope, Secret.Kind.ATTEMPT);
      return sessions.use(
          scope,
          credential,
          upload == null ? Map.of() : UploadViews.SETTINGS,
          session -> {
            Function<BooleanSupplier, EngineReport> statement =
                wanted ->
                    located(permit.run(session, () -> session.write(scope, upload, wanted)), scope);
            return attempt.apply(new WriteSession(session.id(), credential, statement));
          });
    }
  }

  @Override
  public Secret queryCredential(Scope scope) {
    return sessions.queryCredential(scope);
  }

  @Override
  public EngineReport query(
      Scope scope, Secret credential, int maxRows, RowSink sink, BooleanSupplier wanted) {
    try (CrashGuard.Permit permit = crashes.admitQuery(scope, wanted).orElse(null)) {
      if (permit == null) {
        return CrashGuard.waiting();
      }
      Function<SparkSession, EngineReport> query =
          session -> permit.run(session, () -> session.query(scope, maxRows, sink, wanted));
      return located(sessions.use(scope, credential, Map.of(), query), scope);
    }
  }

  private EngineReport located(EngineReport report, Scope scope) {
    return ErrorPositions.inCallersText(report, scope, parser);
  }

  @Override
  public RowCursor cursor(Scope scope, Secret credential, int skipped, long maxRows) {
    StreamRequests.Store query = new StreamRequests.Store(scope.sql(), skipped, maxRows);
    return new SparkCursor(sessions, crashes, scope, credential, query);
  }

  @Override
  public void stop(UUID session) {
    client.release(session);
  }

  private static <T> T translated(Supplier<T> parse) {
    try {
      return parse.get();
    } catch (SqlRefusal e) {
      throw new JunctionException(
          ErrorCode.valueOf(e.reason().name()),
          String.valueOf(e.getMessage()),
          e,
          e.place().map(ErrorPositions::of).orElse(null),
          null);
    }
  }
}
