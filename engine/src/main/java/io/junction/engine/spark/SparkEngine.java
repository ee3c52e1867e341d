package io.junction.engine.spark;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Parameters;
import io.junction.contract.Waiting;
import io.junction.engine.QueryEngine;
import io.junction.engine.RowSink;
import io.junction.engine.Scope;
import io.junction.engine.Upload;
import io.junction.ledger.access.Secret;
import io.junction.ledger.crash.EngineLosses;
import io.junction.protocol.EngineReport;
import io.junction.sql.SqlParser;
import io.junction.sql.facts.Facts;
import io.junction.sql.facts.SqlRefusal;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Parses with Spark's own parser, and runs each statement in a Spark Connect session of its own.
 */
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
  public String prepare(String sql, Parameters parameters) {
    Literals.bind(parameters);
    return translated(() -> parser.engineText(sql));
  }

  @Override
  public EngineReport write(
      UUID operationId,
      Scope scope,
      @Nullable Upload upload,
      Function<WriteSession, EngineReport> attempt) {
    return ifPermitted(
        crashes.admit(operationId, scope.subject()),
        permit -> {
          Secret credential = sessions.credential(scope, Secret.Kind.ATTEMPT);
          return sessions.use(
              scope,
              credential,
              upload == null ? Map.of() : UploadViews.SETTINGS,
              session ->
                  attempt.apply(
                      new WriteSession(
                          session.id(),
                          credential,
                          wanted ->
                              permit.run(session, () -> write(session, scope, upload, wanted)))));
        });
  }

  private static EngineReport write(
      SparkSession session, Scope scope, @Nullable Upload upload, BooleanSupplier wanted) {
    EngineReport sent =
        upload == null
            ? new EngineReport.Succeeded(0)
            : UploadViews.define(upload, session, wanted);
    return sent instanceof EngineReport.Succeeded
        ? session.write(scope.sql(), scope.parameters(), wanted)
        : sent;
  }

  @Override
  public Secret queryCredential(Scope scope) {
    return sessions.credential(scope, Secret.Kind.QUERY);
  }

  @Override
  public EngineReport query(
      Scope scope, Secret credential, int maxRows, RowSink sink, BooleanSupplier wanted) {
    RowSink shown = AllowedFunctions.before(LogicalNames.before(sink, scope), scope);
    return ifPermitted(
        crashes.admitQuery(scope, wanted),
        permit ->
            sessions.use(
                scope,
                credential,
                Map.of(),
                session ->
                    permit.run(
                        session,
                        () ->
                            session.query(
                                scope.sql(), scope.parameters(), maxRows, shown, wanted))));
  }

  @Override
  public void stop(UUID session) {
    client.release(session);
  }

  private static EngineReport ifPermitted(
      Optional<CrashGuard.Permit> admitted, Function<CrashGuard.Permit, EngineReport> statement) {
    if (admitted.isEmpty()) {
      return new EngineReport.Deferred(
          Waiting.of(
              Waiting.Reason.CAPACITY,
              "Spark stopped, and the statements that were running take turns to show which one caused it."));
    }
    try (CrashGuard.Permit permit = admitted.get()) {
      return statement.apply(permit);
    }
  }

  private static <T> T translated(Supplier<T> parse) {
    try {
      return parse.get();
    } catch (SqlRefusal e) {
      throw new JunctionException(
          ErrorCode.valueOf(e.reason().name()), String.valueOf(e.getMessage()), e);
    }
  }
}
