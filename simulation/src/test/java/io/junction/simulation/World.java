package io.junction.simulation;

import com.google.inject.Guice;
import com.google.inject.Injector;
import com.google.inject.Scopes;
import io.junction.commit.CommitFiles;
import io.junction.commit.StagedFiles;
import io.junction.commit.append.Appends;
import io.junction.commit.append.Waiter;
import io.junction.commit.recovery.Recovery;
import io.junction.commit.upstream.UpstreamCommits;
import io.junction.ledger.operation.CommitQueue;
import io.junction.ledger.operation.Event;
import io.junction.ledger.operation.Ledger;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.Operations;
import io.junction.ledger.operation.StagedChanges;
import io.junction.ledger.operation.TableIndex;
import io.junction.ledger.operation.Transition;
import io.junction.ledger.operation.Turns;
import io.junction.service.write.Workflows;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** One run's parts: the real code of the protocol, around a ledger and an upstream in memory. */
final class World implements Workflows {
  final Scheduler scheduler = new Scheduler();
  final Promises promises = new Promises(this);
  final Nemesis nemesis;
  final MemoryIndex index;
  final MemoryLedger operations;
  final MemoryTurns turns;
  final MemoryStaging staging;
  final MemoryFiles files;
  final MemoryUpstream upstream;
  final Ledger ledger;

  /** What each of two workers has of its own. */
  final List<Appends> workers;

  /** The transitions that were taken. */
  final Set<Edge> edges = new HashSet<>();

  /** Each transition, with its time. */
  final List<Timed> history = new ArrayList<>();

  /** The ids of the workflows that Temporal shows as running. */
  final Set<String> running = new HashSet<>();

  /** A transition in a run's history. */
  record Timed(long millis, UUID operationId, Event event) {}

  private final Injector injector;
  private final Map<Class<?>, Object> made = new HashMap<>();

  World(long seed) {
    nemesis = new Nemesis(seed, scheduler);
    MemoryTransactions transactions = new MemoryTransactions(nemesis, promises::afterTransaction);
    index = new MemoryIndex(transactions, scheduler);
    operations = new MemoryLedger(transactions, index, nemesis, scheduler, this::observe);
    turns = new MemoryTurns(transactions, operations);
    staging = new MemoryStaging(transactions, operations, index);
    files = new MemoryFiles(nemesis, promises::beforeDelete);
    upstream = new MemoryUpstream(nemesis, promises::afterLanding);
    injector =
        Guice.createInjector(
            binder -> {
              binder.bind(Operations.class).toInstance(operations);
              binder.bind(StagedChanges.class).toInstance(staging);
              binder.bind(StagedFiles.class).toInstance(files);
              binder.bind(Turns.class).toInstance(turns);
              binder.bind(TableIndex.class).toInstance(index);
              binder.bind(CommitFiles.class).toInstance(files);
              binder.bind(UpstreamCommits.class).toInstance(upstream);
              binder.bind(Recovery.class).toInstance(new NeverRestored());
              binder.bind(CommitQueue.class).toInstance(new MemoryCommitQueue(nemesis, scheduler));
              binder.bind(Waiter.class).toInstance(scheduler);
              binder.bind(Appends.class).in(Scopes.NO_SCOPE);
              binder.bind(Workflows.class).toInstance(this);
              binder.bind(Ledger.Waker.class).toInstance(this);
            });
    ledger = real(Ledger.class);
    workers = List.of(injector.getInstance(Appends.class), injector.getInstance(Appends.class));
  }

  /** An instance of one of Junction's own classes. */
  <T> T real(Class<T> type) {
    return type.cast(made.computeIfAbsent(type, injector::getInstance));
  }

  @Override
  public boolean running(String workflowId) {
    nemesis.step();
    return running.contains(workflowId);
  }

  @Override
  public void wake(String workflowId) {
    scheduler.wake(workflowId);
  }

  @Override
  public void cancel(String workflowId) {
    wake(workflowId);
  }

  private void observe(Operation op, Transition transition) {
    promises.beforeTransition(op, transition);
    edges.add(Edge.of(op.state(), transition));
    history.add(new Timed(scheduler.millis(), op.id(), transition.event()));
    Event event = transition.event();
    boolean finding =
        event instanceof Event.Landed
            || event instanceof Event.Lost
            || event instanceof Event.UpstreamReplied
            || event instanceof Event.SenderDismissed;
    if (finding && nemesis.strikes(Fault.DOUBLED_FINDING)) {
      nemesis.later(() -> nemesis.onWorker(() -> ledger.apply(op.id(), event)));
    }
  }
}
