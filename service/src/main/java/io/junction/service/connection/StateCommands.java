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
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs a connection's USE, SET, RESET and definitions of temporary views. */
final class StateCommands {
  private static final Duration MAX_CHECK = Duration.ofSeconds(30);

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
  Optional<CompletableFuture<Statement>> run(
      Caller.Member caller,
      HeldState held,
      String sql,
      SessionCommand command,
      SqlContext initial,
      @Nullable Duration timeout,
      Executor executor) {
    ConnectionState before = held.get();
    Subject subject = caller.subject();
    ConnectionState after =
        gate.admit(subject, UUID.randomUUID(), before.request(sql), command, initial)
            .map(before::like)
            .orElse(null);
    if (after == null) {
      return Optional.empty();
    }
    Supplier<Statement> change =
        () -> {
          held.change(before, after);
          Statement done = Answers.done(subject, ContextCommands.verbOf(command), sql);
          List<SqlSetting> shown = ContextCommands.shownBy(command);
          return shown.isEmpty() ? done : done.withResult(Answers.settings(shown, after.context()));
        };
    return Optional.of(
        command instanceof SessionCommand.CreateTemporaryView create
            ? check(caller, request(after, ContextCommands.checkOf(create)), timeout, executor)
                .thenApply(check -> check.state() == State.SUCCEEDED ? change.get() : check)
            : CompletableFuture.completedFuture(change.get()));
  }

  /** A statement's request, with only the views that it needs. */
  StatementRequest request(ConnectionState state, String sql) {
    StatementRequest request = state.request(sql);
    String text = RequestRules.textOf(request);
    if (state.context().views().isEmpty()) {
      return request;
    } else if (engine.beginsScript(text)) {
      return request.withContext(usedByScript(text, state.context()));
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

  /** An erasure looks for a view's text only in the entries that may have used it. */
  private SqlContext usedByScript(String text, SqlContext context) {
    Set<TemporaryView> used = new HashSet<>();
    try {
      for (String sql : engine.split(text).statements()) {
        SessionCommand command = engine.sessionCommand(sql).orElse(null);
        if (command == null) {
          used.addAll(views.usedBy(sql, context).views());
        } else if (command instanceof SessionCommand.CreateTemporaryView create) {
          used.addAll(views.usedBy(create.query(), context).views());
          context.view(create.name()).ifPresent(used::add);
        } else if (command instanceof SessionCommand.DropView drop) {
          context.view(drop.name()).ifPresent(used::add);
        }
      }
    } catch (JunctionException e) {
      // The gate refuses it too, and names the statement.
      return context;
    }
    return context.withViews(context.views().stream().filter(used::contains).toList());
  }

  private CompletableFuture<Statement> check(
      Caller.Member caller, StatementRequest query, @Nullable Duration timeout, Executor executor) {
    Duration limit = timeout == null || timeout.compareTo(MAX_CHECK) > 0 ? MAX_CHECK : timeout;
    Wait wait = Wait.ofSeconds(Wait.MAX_SECONDS, executor);
    return statements
        .submit(caller, null, query.withTimeout(limit), Attachment.NONE, wait)
        .thenApply(
            check -> {
              if (!check.ended()) {
                throw new JunctionException(
                    ErrorCode.UNAVAILABLE,
                    "The view could not be checked in time. Define it again.");
              }
              return check;
            });
  }
}
