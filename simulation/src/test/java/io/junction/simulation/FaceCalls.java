package io.junction.simulation;

import io.junction.commit.ChangeSet;
import io.junction.commit.Commit;
import io.junction.commit.CommitResult;
import io.junction.commit.Committer;
import io.junction.commit.Entries;
import io.junction.commit.PendingCommits;
import io.junction.commit.PrivateViews;
import io.junction.commit.Refusals;
import io.junction.commit.SendAgain;
import io.junction.commit.rules.CallerRules;
import io.junction.contract.JunctionException;
import io.junction.ledger.access.Caller;
import io.junction.ledger.access.Privilege;
import io.junction.ledger.access.Rights;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.operation.Driver;
import io.junction.ledger.operation.Intents;
import io.junction.ledger.operation.Operation;
import io.junction.protocol.Action;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NoSuchTableException;

/** The face without HTTP: what its handlers do around the committer, behind a bad network. */
final class FaceCalls {
  /**
   * What a client learns of its request.
   *
   * @param alone whether no other copy of the request can be on its way
   */
  record Answer(CommitResult result, boolean alone) {}

  private static final CommitResult NO_ANSWER = new CommitResult.Unknown("No answer");

  private final World world;
  private final Nemesis nemesis;
  private final Write write;
  private final Supplier<Caller.Member> authenticate;

  private FaceCalls(World world, Write write, Supplier<Caller.Member> authenticate) {
    this.world = world;
    this.nemesis = world.nemesis;
    this.write = write;
    this.authenticate = authenticate;
  }

  static FaceCalls withToken(World world, Write write) {
    return new FaceCalls(world, write, () -> new Caller.Token(rightsOf(world, write), null));
  }

  static FaceCalls withCredential(
      World world, Write write, UUID operationId, int attempt, Long moment) {
    return new FaceCalls(
        world,
        write,
        () -> {
          Operation op = world.ledger.get(operationId);
          if (op.driver() instanceof Driver.Lease && op.open()) {
            world.operations.markUsed(operationId);
          }
          return new Caller.Attempt(rightsOf(world, write), op, attempt, List.of(), moment);
        });
  }

  private static Rights rightsOf(World world, Write write) {
    Rights usual = write.rights();
    return world.nemesis.strikes(Fault.REVOKED_GRANT)
        ? new Rights(usual.subject(), List.of())
        : usual;
  }

  /** Empty if the client is shown no table. */
  Optional<TableMetadata> load(Dataset table) {
    return unlessRefused(
        () -> {
          Caller.Member caller = authenticate.get();
          world.real(PendingCommits.class).settle(caller, table.fullName());
          CallerRules.requireLive(caller);
          TableMetadata metadata =
              world.real(PrivateViews.class).load(caller.isolation(), lookUp(table));
          if (caller instanceof Caller.Attempt attempt && attempt.op().readsTarget()) {
            world.turns.recordRead(
                attempt.op().id(), attempt.number(), table, ChangeSet.headOf(metadata));
          }
          return metadata;
        });
  }

  Optional<Dataset> stage() {
    return unlessRefused(
        () ->
            world
                .real(Entries.class)
                .stage(
                    authenticate.get(),
                    write.target(),
                    Duration.ofSeconds(30),
                    op -> world.index.stage(nemesis.newId(), write.newName(), op.id())));
  }

  Answer commit(Map<Dataset, Commit> commits) {
    boolean copied = nemesis.strikes(Fault.REFUSED_COPY);
    if (copied) {
      world.scheduler.spawn(
          nemesis.random.nextInt(100),
          () -> nemesis.onWorker(() -> commit(withoutGrants(authenticate.get()), commits, false)));
    }
    Answer answer = send(caller -> commit(caller, commits, false));
    return new Answer(answer.result(), answer.alone() && !copied);
  }

  private static Caller.Member withoutGrants(Caller.Member caller) {
    Rights none = new Rights(caller.subject(), List.of());
    return caller instanceof Caller.Attempt attempt
        ? new Caller.Attempt(none, attempt.op(), attempt.number(), List.of(), attempt.moment())
        : new Caller.Token(none, null);
  }

  Answer drop(Dataset table) {
    return send(
        caller -> {
          Runnable drop =
              () -> {
                if (!world.real(Intents.class).holdQuiet(table)) {
                  throw Nemesis.unavailable();
                } else if (!world.index.move(table, Dataset.Stage.LIVE, Dataset.Stage.DROPPED)) {
                  throw new NoSuchTableException("It is dropped");
                }
                // The purge may come at any time after this.
                world.upstream.tables.remove(table.upstreamName());
                world.promises.afterLanding(write, caller.statementId());
              };
          return world
              .real(Committer.class)
              .commit(
                  caller,
                  ChangeSet.of(
                      new ChangeSet.IndexChange(
                          Action.DROP_TABLE,
                          "DROP TABLE",
                          table.fullName(),
                          table.id(),
                          "",
                          drop)));
        });
  }

  private Answer send(Function<Caller.Member, CommitResult> handler) {
    Supplier<CommitResult> request =
        () -> nemesis.onWorker(() -> handler.apply(authenticate.get())).orElse(NO_ANSWER);
    if (nemesis.strikes(Fault.LOST_REPLY)) {
      var unused = request.get();
      return new Answer(request.get(), true);
    }
    boolean late = nemesis.strikes(Fault.LATE_REQUEST);
    if (!late && !nemesis.strikes(Fault.DOUBLED_REQUEST)) {
      return new Answer(request.get(), true);
    }
    nemesis.later(() -> nemesis.onWorker(request));
    // Iceberg's HTTP client sends a request again after some failures.
    return new Answer(late && nemesis.chance(0.5) ? NO_ANSWER : request.get(), false);
  }

  private CommitResult commit(Caller.Member caller, Map<Dataset, Commit> commits, boolean held) {
    Committer committer = world.real(Committer.class);
    try {
      CallerRules.requireWriter(caller);
      List<ChangeSet.TableChange> tables = new ArrayList<>();
      commits.forEach((table, commit) -> tables.add(changeOf(caller, table, commit)));
      ChangeSet changes = new ChangeSet(tables, List.of());
      return held ? committer.judgeHeld(caller, changes) : committer.commit(caller, changes);
    } catch (SendAgain again) {
      world.scheduler.sleep(nemesis.random.nextInt(1_000));
      return again.reserved().isPresent() ? commit(authenticate.get(), commits, true) : NO_ANSWER;
    } catch (RuntimeException e) {
      return world.real(Refusals.class).refuse(caller, List.copyOf(commits.values()), e);
    }
  }

  private ChangeSet.TableChange changeOf(Caller.Member caller, Dataset table, Commit commit) {
    if (commit.creates()) {
      caller.rights().require(Privilege.TABLE_CREATE, MemoryIndex.WORKSPACE);
    }
    List<Long> read =
        caller instanceof Caller.Attempt attempt && attempt.op().readsTarget()
            ? world.turns.headsRead(attempt.op().id(), attempt.number(), table)
            : List.of();
    return new ChangeSet.TableChange(lookUp(table), read, commit);
  }

  /** A staged table is found only until it is live, and any other only while it is. */
  private Dataset lookUp(Dataset table) {
    return world
        .index
        .find(table.id())
        .filter(now -> now.state() != Dataset.Stage.DROPPED)
        .filter(now -> (now.state() == Dataset.Stage.LIVE) == (table.state() == Dataset.Stage.LIVE))
        .orElseThrow(() -> new NoSuchTableException("No such table"));
  }

  private <T> Optional<T> unlessRefused(Supplier<T> call) {
    try {
      return nemesis.onWorker(call);
    } catch (ForbiddenException | NoSuchTableException | JunctionException refusal) {
      return Optional.empty();
    }
  }
}
