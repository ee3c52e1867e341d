package io.junction.service.connection;

import io.junction.contract.SqlContext;
import io.junction.engine.QueryEngine;
import io.junction.ledger.access.Caller;
import io.junction.ledger.access.Subject;
import io.junction.ledger.connection.ConnectionState;
import io.junction.ledger.connection.StoredConnections;
import io.junction.service.gate.Gate;
import io.junction.service.statement.StatementService;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens the SQL port's connections, and shows with a heartbeat that this worker has them. */
@Singleton
public final class Connections {
  private static final Logger LOG = LoggerFactory.getLogger(Connections.class);
  static final Duration HEARTBEAT = Duration.ofSeconds(3);

  private final StoredConnections stored;
  private final Rollbacks rollbacks;
  private final StateCommands commands;
  private final StatementService statements;
  private final QueryEngine engine;
  private final Gate gate;
  private final TransactionCommands transactions;
  private final Map<UUID, HeldState> open = new ConcurrentHashMap<>();

  @Inject
  Connections(
      StoredConnections stored,
      Rollbacks rollbacks,
      StatementService statements,
      QueryEngine engine,
      Gate gate,
      StateCommands commands,
      TransactionCommands transactions) {
    this.stored = stored;
    this.rollbacks = rollbacks;
    this.commands = commands;
    this.statements = statements;
    this.engine = engine;
    this.gate = gate;
    this.transactions = transactions;
    var unused =
        Executors.newSingleThreadScheduledExecutor(Connections::daemon)
            .scheduleWithFixedDelay(
                this::heartbeat, HEARTBEAT.toSeconds(), HEARTBEAT.toSeconds(), TimeUnit.SECONDS);
  }

  /**
   * Refuses a namespace that USE would refuse, and settings that SET would.
   *
   * @param namespace null for the workspace's default
   */
  public Connection open(
      Caller.Member caller, @Nullable String namespace, Map<String, String> settings) {
    Subject subject = caller.subject();
    ConnectionState first = commands.first(subject, namespace, SqlContext.NONE.with(settings));
    HeldState held = new HeldState(stored, subject, first);
    open.put(held.id(), held);
    return new Connection(
        statements, engine, gate, commands, transactions, held, () -> close(held));
  }

  /** Whatever fails here is left to {@link Rollbacks#sweepLostConnections}. */
  private void close(HeldState held) {
    if (open.remove(held.id()) == null) {
      return;
    }
    try {
      Optional.ofNullable(held.close().transaction()).ifPresent(rollbacks::rollBack);
      stored.delete(held.id());
    } catch (RuntimeException e) {
      LOG.warn("Connection {} is left for ratify to clear up", held.id(), e);
    }
  }

  private void heartbeat() {
    Map<UUID, HeldState> all = new HashMap<>(open);
    try {
      if (!all.isEmpty()) {
        all.keySet().removeAll(stored.heartbeat(all.keySet()));
        all.values().forEach(HeldState::refresh);
      }
    } catch (RuntimeException e) {
      LOG.debug("The connections' heartbeat was not recorded", e);
    }
  }

  private static Thread daemon(Runnable work) {
    Thread thread = new Thread(work, "connections");
    thread.setDaemon(true);
    return thread;
  }
}
