package io.junction.simulation;

import static io.junction.simulation.Write.Kind.ALTER;
import static io.junction.simulation.Write.Kind.APPEND;
import static io.junction.simulation.Write.Kind.CREATE;
import static io.junction.simulation.Write.Kind.DROP;
import static io.junction.simulation.Write.Kind.EXPIRE;
import static io.junction.simulation.Write.Kind.TRANSACTION;
import static io.junction.simulation.Write.Kind.TRANSFER;
import static io.junction.simulation.Write.Kind.UPDATE;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.junction.commit.Moments;
import io.junction.commit.PrivateViews;
import io.junction.commit.Settlement;
import io.junction.commit.upstream.UpstreamCommits;
import io.junction.contract.JunctionException;
import io.junction.contract.Outcome;
import io.junction.contract.Proof;
import io.junction.contract.Step;
import io.junction.contract.Waiting;
import io.junction.ledger.access.Isolation;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.operation.Driver;
import io.junction.ledger.operation.Event;
import io.junction.ledger.operation.Operation;
import io.junction.protocol.Action;
import io.junction.protocol.Verdict;
import io.junction.service.upkeep.Undriven;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;

/** One run: some dozens of writes under faults, and then a calm in which everything must settle. */
final class Simulation {
  /** What a run did. Two runs of one seed are equal. */
  record Report(
      List<World.Timed> history,
      Map<Outcome, Long> outcomes,
      Map<Fault, Integer> faults,
      Set<Edge> edges,
      int groups) {}

  static final int WRITES = 50;
  private static final long MAX_MILLIS = Duration.ofMinutes(15).toMillis();
  private static final int READS = 8;
  private static final int RATIFY_MILLIS = 15_000;
  private static final List<Write.Kind> OURS =
      List.of(APPEND, APPEND, APPEND, UPDATE, UPDATE, TRANSFER, ALTER, CREATE, TRANSACTION);
  private static final List<Write.Kind> STATEMENTS =
      List.of(APPEND, APPEND, UPDATE, UPDATE, ALTER, CREATE);
  private static final List<Write.Kind> THEIRS =
      List.of(APPEND, APPEND, APPEND, APPEND, TRANSFER, ALTER, EXPIRE, CREATE);

  private final World world;
  private final Nemesis nemesis;
  private int drops;

  private Simulation(long seed) {
    world = new World(seed);
    nemesis = world.nemesis;
  }

  /** Fails with the seed and the transitions of the entry at fault if a promise is broken. */
  static Report run(long seed) {
    Simulation simulation = new Simulation(seed);
    World world = simulation.world;
    simulation.plan();
    Optional<Throwable> failure = world.scheduler.run();
    if (failure.isPresent()) {
      String message = String.valueOf(failure.get().getMessage());
      throw new AssertionError(
          world.history.stream()
              .filter(step -> message.contains(step.operationId().toString()))
              .map(step -> step.millis() + " ms: " + step.event())
              .collect(
                  joining(
                      "\n",
                      "Seed "
                          + seed
                          + " failed at "
                          + world.scheduler.millis()
                          + " ms. "
                          + message
                          + "\n",
                      "")),
          failure.get());
    }
    return new Report(
        world.history,
        world.operations.entries.values().stream()
            .collect(groupingBy(Operation::outcome, counting())),
        world.nemesis.fired,
        world.edges,
        world.promises.groups);
  }

  private void plan() {
    for (int i = 0; i < 3; i++) {
      Dataset table = MemoryIndex.dataset(nemesis.newId(), "t" + i, Dataset.Stage.LIVE, null);
      world.index.datasets.put(table.id(), table);
      world.upstream.tryApply(
          List.of(new UpstreamCommits.Update(table, MemoryUpstream.creationOf(table).request())));
    }
    int meanGap = nemesis.oneOf(List.of(40, 200, 1_000));
    world.scheduler.spawn(
        0,
        () -> {
          for (int i = 0; i < WRITES; i++) {
            world.scheduler.spawn(nemesis.random.nextInt(meanGap * WRITES), this::write);
          }
          for (int i = 0; i < READS; i++) {
            world.scheduler.spawn(
                nemesis.random.nextInt(meanGap * WRITES), () -> nemesis.onWorker(this::read));
          }
          ratifyUntilSettled();
          world.promises.atEnd();
        });
  }

  private void write() {
    boolean ours = nemesis.chance(0.6);
    List<Dataset> live = new ArrayList<>(world.index.live());
    // Most writes meet on the oldest tables.
    Collections.shuffle(nemesis.chance(0.2) ? live : live.subList(0, 3), nemesis.random);
    Write.Kind kind =
        ours && live.size() > 3 + drops && nemesis.chance(0.08)
            ? DROP
            : nemesis.oneOf(ours ? OURS : THEIRS);
    drops += kind == DROP ? 1 : 0;
    List<Dataset> tables =
        List.copyOf(
            live.subList(0, kind == CREATE || kind == TRANSACTION ? 0 : kind == TRANSFER ? 2 : 1));
    Write write =
        new Write(
            nemesis.newId(),
            kind,
            ours ? "ana" : nemesis.oneOf(List.of("flink", "duckdb")),
            tables,
            limitOf(kind, ours),
            null);
    world.promises.expect(write);
    if (kind == TRANSACTION) {
      new TransactionRun(world, write, this::statement).run();
    } else if (ours) {
      if (kind == APPEND && nemesis.chance(0.15)) {
        addBurst(tables);
      }
      WorkflowRun.run(world, write, null);
    } else {
      new OtherEngine(world, write).run();
    }
  }

  /** Appends that come close enough together to form groups. */
  private void addBurst(List<Dataset> table) {
    for (int left = nemesis.random.nextInt(3, 7); left > 0; left--) {
      Write append =
          new Write(
              nemesis.newId(),
              APPEND,
              nemesis.oneOf(List.of("ana", "ben")),
              table,
              limitOf(APPEND, true),
              null);
      world.promises.expect(append);
      world.scheduler.spawn(nemesis.random.nextInt(20), () -> WorkflowRun.run(world, append, null));
    }
  }

  private Write statement(UUID transaction) {
    Write.Kind kind = nemesis.oneOf(STATEMENTS);
    List<Dataset> tables =
        kind == CREATE ? List.of() : List.of(nemesis.oneOf(world.index.live().subList(0, 3)));
    Write write = new Write(nemesis.newId(), kind, "ana", tables, limitOf(kind, true), transaction);
    world.promises.expect(write);
    return write;
  }

  /** A query over the three oldest tables. */
  private boolean read() {
    Isolation view = world.real(Moments.class).of(Isolation.NONE, MemoryIndex.WORKSPACE.id(), true);
    Map<UUID, Long> heads = new HashMap<>();
    try {
      for (Dataset table : world.index.live().subList(0, 3)) {
        Snapshot head = world.real(PrivateViews.class).load(view, table).currentSnapshot();
        heads.put(table.id(), head == null ? 0 : head.sequenceNumber());
        world.scheduler.sleep(nemesis.random.nextInt(300));
      }
    } catch (JunctionException expired) {
      return false;
    }
    world.promises.afterRead(heads);
    return true;
  }

  private Write.Limit limitOf(Write.Kind kind, boolean ours) {
    if ((kind == CREATE || kind == TRANSACTION) && ours && nemesis.chance(0.1)) {
      return Write.Limit.DRY_RUN;
    } else if (kind.action != Action.WRITE_DATA || nemesis.chance(0.9)) {
      return Write.Limit.NONE;
    }
    return ours ? nemesis.oneOf(List.of(Write.Limit.values())) : Write.Limit.NO_PRIVILEGE;
  }

  private void ratifyUntilSettled() {
    while (!world.scheduler.alone()
        || !toCompensate().isEmpty()
        || world.operations.entries.values().stream().anyMatch(Operation::open)) {
      world.scheduler.sleep(RATIFY_MILLIS);
      if (world.scheduler.millis() > MAX_MILLIS) {
        Stream<UUID> open =
            world.operations.entries.values().stream().filter(Operation::open).map(Operation::id);
        throw new Violation(
            Violation.Promise.SETTLES,
            "This has not ended: "
                + Stream.concat(open, toCompensate().stream())
                    .findFirst()
                    .map(world.operations.entries::get));
      }
      nemesis.onWorker(this::ratify);
    }
  }

  /** One cycle, as {@code Ratifier} runs it. */
  private boolean ratify() {
    Undriven undriven = world.real(Undriven.class);
    for (Operation op : world.operations.where(Operation::open)) {
      if (undriven.isUndriven(op)
          && undriven.settle(op, false) instanceof Verdict.Unsettled unsettled
          && unsettled.waiting().reason() == Waiting.Reason.UNVERIFIABLE) {
        closeAsAdmin(op.id());
      }
    }
    toCompensate().forEach(world.real(Settlement.class)::compensate);
    return true;
  }

  private List<UUID> toCompensate() {
    return Stream.of(
            world.index.sweeps.values().stream().map(MemoryIndex.Sweep::operationId),
            world.staging.untidy().stream(),
            world.operations.entries.values().stream()
                .filter(op -> op.state().step() == Step.COMPENSATE)
                .map(Operation::id))
        .flatMap(ids -> ids)
        .distinct()
        .toList();
  }

  /**
   * Only a lease may need an admin, who closes it once its writer is surely gone. Nobody here
   * removes history past the face, so the fence must settle every intent by itself.
   */
  private void closeAsAdmin(UUID id) {
    Operation op = world.ledger.get(id);
    if (op.driver() instanceof Driver.Lease
        && !op.committing()
        && world.scheduler.millis() > 2 * Nemesis.CALM_MILLIS) {
      world.ledger.apply(
          id,
          new Event.Ended(
              op.attempt(), null, new Proof(Proof.Kind.OPERATOR, "Its writer is gone.")));
    }
  }
}
