package io.junction.service.connection;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.SqlContext;
import io.junction.contract.SqlSetting;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import io.junction.contract.TemporaryView;
import io.junction.engine.QueryEngine;
import io.junction.ledger.access.Caller;
import io.junction.ledger.access.Subject;
import io.junction.ledger.connection.ConnectionState;
import io.junction.service.gate.ContextCommands;
import io.junction.service.gate.RequestRules;
import io.junction.service.gate.Resolver;
import io.junction.service.gate.TemporaryViews;
import io.junction.service.statement.StatementService;
import io.junction.service.statement.StatementService.Attachment;
import io.junction.service.statement.Wait;
import io.junction.sql.facts.SessionCommand;
import io.junction.sql.facts.Verb;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Runs a connection's USE, SET, RESET and definitions of temporary views. */
final class StateCommands {
  private final ContextCommands gate;
  private final TemporaryViews views;
  private final StatementService statements;
  private final QueryEngine engine;

  @Inject
  StateCommands(
      ContextCommands gate, TemporaryViews views, StatementService statements, QueryEngine engine) {
    this.gate = gate;
    this.views = views;
    this.statements = statements;
    this.engine = engine;
  }

  /** The state of a new connection. Its namespace is checked as a USE is. */
  ConnectionState first(Subject subject, @Nullable String namespace, SqlContext context) {
    ConnectionState state = new ConnectionState(null, context, null);
    if (namespace == null || namespace.isEmpty()) {
      return state;
    }
    SessionCommand use = new SessionCommand.Use(Resolver.parse(namespace));
    return state.like(
        gate.admit(subject, UUID.randomUUID(), state.request("USE"), use, context).orElseThrow());
  }

  /** Empty if it is a write after all. */
  Optional<Statement> run(
      Caller.Member caller,
      HeldState held,
      String sql,
      SessionCommand command,
      SqlContext initial,
      Executor executor) {
    ConnectionState before = held.get();
    Subject subject = caller.subject();
    ConnectionState after =
        gate.admit(subject, UUID.randomUUID(), before.request(sql), command, initial)
            .map(before::like)
            .orElse(null);
    if (after == null) {
      return Optional.empty();
    } else if (command instanceof SessionCommand.CreateTemporaryView create) {
      Statement check = check(caller, request(after, ContextCommands.checkOf(create)), executor);
      if (check.state() != State.SUCCEEDED) {
        return Optional.of(check);
      }
    }
    held.change(before, after);
    Statement done = Answers.done(subject, ContextCommands.verbOf(command), sql);
    List<SqlSetting> shown = ContextCommands.shownBy(command);
    return Optional.of(
        shown.isEmpty() ? done : done.withResult(Answers.settings(shown, after.context())));
  }

  /** A statement's request, with only the views that it needs. */
  StatementRequest request(ConnectionState state, String sql) {
    StatementRequest request = state.request(sql);
    String text = RequestRules.textOf(request);
    if (state.context().views().isEmpty() || engine.beginsScript(text)) {
      return request;
    }
    SqlContext used = views.usedBy(text, state.context());
    Optional<TemporaryView> gone = used.views().stream().filter(HeldState::isRemoved).findFirst();
    if (gone.isPresent() && engine.parse(text).verb() != Verb.SHOW) {
      throw new JunctionException(
          ErrorCode.CONFLICT,
          "The temporary view %s is gone. %s".formatted(gone.get().name(), HeldState.TEXT_REMOVED));
    }
    return request.withContext(used);
  }

  private Statement check(Caller.Member caller, StatementRequest query, Executor executor) {
    Statement check =
        Futures.await(
            statements.submit(
                caller,
                null,
                query.withTimeout(Duration.ofSeconds(Wait.DEFAULT_SECONDS)),
                Attachment.NONE,
                Wait.ofSeconds(Wait.MAX_SECONDS, executor)));
    if (!check.ended()) {
      throw new JunctionException(
          ErrorCode.UNAVAILABLE, "The view could not be checked in time. Define it again.");
    }
    return check;
  }
}
