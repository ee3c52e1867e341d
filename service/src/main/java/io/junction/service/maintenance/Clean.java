package io.junction.service.maintenance;

import io.junction.commit.recovery.Recovery;
import io.junction.commit.storage.FileKeys;
import io.junction.commit.storage.Storage;
import io.junction.commit.upstream.UpstreamGateway;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.maintenance.Candidates;
import io.junction.ledger.maintenance.Candidates.Candidate;
import io.junction.ledger.maintenance.Cleanings;
import io.junction.ledger.maintenance.Policies;
import io.junction.service.StepCancelled;
import io.junction.service.maintenance.CleanListing.AllStay;
import io.junction.service.upkeep.SharedLocations;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Deletes the files of a table that nothing within its retention reaches. */
public final class Clean implements TableTask {
  /** By how much the storage's clock may be ahead of ours without a file escaping an erasure. */
  private static final Duration CLOCK_SKEW = Duration.ofSeconds(2);

  private final Policies policies;
  private final Cleanings cleanings;
  private final Candidates candidates;
  private final Storage storage;
  private final UpstreamGateway upstream;
  private final NeededFiles needed;
  private final SharedLocations shared;
  private final CleanSweep sweep;
  private final Recovery recovery;

  @Inject
  Clean(
      Policies policies,
      Cleanings cleanings,
      Candidates candidates,
      Storage storage,
      UpstreamGateway upstream,
      NeededFiles needed,
      SharedLocations shared,
      CleanSweep sweep,
      Recovery recovery) {
    this.policies = policies;
    this.cleanings = cleanings;
    this.candidates = candidates;
    this.storage = storage;
    this.upstream = upstream;
    this.needed = needed;
    this.shared = shared;
    this.sweep = sweep;
    this.recovery = recovery;
  }

  @Override
  public TaskResult run(TaskRun run) {
    Duration retention = policies.of(run.table()).retention();
    if (retention == null) {
      return TaskResult.nothing("The table has no retention, so every file stays.", null);
    }
    recovery.catchUp(run.table().workspaceId());
    Optional<Instant> heldUntil = recovery.heldSince(run.table()).map(at -> at.plus(retention));
    if (heldUntil.isPresent() && heldUntil.get().isAfter(cleanings.now())) {
      return TaskResult.nothing(
          "The ledger was restored and may lack trimmed snapshots, so every file stays for one retention.",
          heldUntil.get());
    }
    Duration interval = CleanWaits.interval(retention);
    Optional<Instant> notBefore =
        run.onDemand() ? Optional.empty() : cleanings.notBefore(run.table(), interval);
    return notBefore.isPresent()
        ? TaskResult.nothing("No pass is due yet.", notBefore.get())
        : run(run, CleanWaits.of(retention, run.onDemand()));
  }

  TaskResult run(TaskRun run, CleanWaits waits) {
    try {
      return run.dryRun() ? preview(run, waits, null) : clean(run, waits, null);
    } catch (AllStay stay) {
      return TaskResult.nothing("The table's files stay: " + stay.getMessage() + ".", null);
    }
  }

  /**
   * For an erasure: deletes every unneeded file from before a time, whatever the retention, with
   * the log's metadata files and the directories that are left empty. A {@code nextDue} means that
   * some wait for running work, and the caller must ask again.
   *
   * @throws JunctionException if the table's files must stay
   */
  public TaskResult now(TaskRun run, Instant before) {
    recovery.catchUp(run.table().workspaceId());
    try {
      Instant limit = before.plus(CLOCK_SKEW);
      return run.dryRun()
          ? preview(run, CleanWaits.ERASING, limit)
          : clean(run, CleanWaits.ERASING, limit);
    } catch (AllStay stay) {
      throw new JunctionException(
          ErrorCode.CONFLICT,
          "The files of %s cannot be deleted: %s."
              .formatted(run.table().fullName(), stay.getMessage()));
    }
  }

  /** Why none of a table's files can be deleted, as a clause. */
  public Optional<String> refusal(Dataset table, BooleanSupplier wanted) {
    return CleanRules.whyAllStay(table, upstream.load(table), storage.warehouse())
        .or(() -> Optional.of(CleanRules.SHARED).filter(why -> isShared(table, wanted)));
  }

  private boolean isShared(Dataset table, BooleanSupplier wanted) {
    return shared.isShared(
        table, CleanRules.homeOf(table), cleanings.now(), new CleanHeartbeat(wanted, () -> {}));
  }

  private TaskResult clean(TaskRun run, CleanWaits waits, @Nullable Instant erasingBefore) {
    Cleanings.Pass started = cleanings.start(run.table());
    CleanHeartbeat heartbeat = new CleanHeartbeat(run.wanted(), () -> cleanings.renew(started));
    CleanListing listing = listing(run, heartbeat, erasingBefore);
    CleanPass pass = new CleanPass(started, candidates, listing, waits, heartbeat);
    try {
      pass.mark();
      TaskResult result = sweep.sweep(run, pass, waits, listing.erasing(), heartbeat);
      if (listing.erasing()) {
        listing.files().deleteEmptyDirectories(heartbeat);
      }
      while (candidates.pruneSome()) {
        heartbeat.run();
      }
      cleanings.finish(started);
      return result;
    } catch (StepCancelled | Cleanings.Superseded stopped) {
      return TaskResult.nothing("The run was stopped, or another took over.", cleanings.now());
    } catch (RuntimeException failed) {
      // A pass that fails late costs as much as one that works, so it is spaced like one.
      cleanings.finish(started);
      throw failed;
    }
  }

  /** Counts the files that would go if they were listed now. It stores no candidate. */
  private TaskResult preview(TaskRun run, CleanWaits waits, @Nullable Instant erasingBefore) {
    CleanListing listing = listing(run, new CleanHeartbeat(run.wanted(), () -> {}), erasingBefore);
    Instant now = cleanings.now();
    CleanPass.Tally due = new CleanPass.Tally();
    CleanPass.Tally young = new CleanPass.Tally();
    listing.eachUnneeded(
        file -> {
          Candidate found =
              new Candidate(
                  FileKeys.hash(file.path()),
                  file.path(),
                  file.bytes(),
                  file.modifiedAt(),
                  now,
                  false);
          (waits.dueAt(found).isAfter(now.plus(waits.delay())) ? young : due).add(found, waits);
        });
    listing.catchUp();
    if (due.files > 0 && isShared(run.table(), run.wanted())) {
      throw new AllStay(CleanRules.SHARED);
    }
    String note =
        "Would delete %s.".formatted(CleanSweep.files(due.files)) + CleanSweep.waiting(young.files);
    return new TaskResult(null, due.files, 0, due.bytes, 0, note, null);
  }

  private CleanListing listing(TaskRun run, Runnable heartbeat, @Nullable Instant erasingBefore) {
    return new CleanListing(
        run.table(), storage, needed.new Walk(run.table(), heartbeat), heartbeat, erasingBefore);
  }
}
