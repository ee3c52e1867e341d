package io.junction.service.maintenance;

import io.junction.commit.Commit;
import io.junction.commit.CommitResult;
import io.junction.commit.MaintenanceEntries;
import io.junction.commit.MaintenanceEntry;
import io.junction.commit.compact.Failure;
import io.junction.commit.compact.Plan;
import io.junction.commit.compact.Rewrite;
import io.junction.commit.storage.Storage;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries out one plan of a compaction, under a ledger entry of its own. */
final class CompactionRounds {
  static final Duration RETRY = Duration.ofSeconds(30);

  private static final Logger LOG = LoggerFactory.getLogger(CompactionRounds.class);

  private final MaintenanceEntries entries;
  private final Storage storage;

  @Inject
  CompactionRounds(MaintenanceEntries entries, Storage storage) {
    this.entries = entries;
    this.storage = storage;
  }

  /** True if a commit landed. The old metadata files go even if the plan has to wait. */
  boolean run(TaskRun run, Plan plan, List<String> oldMetadata, CompactionReport report) {
    if (run.dryRun()) {
      report.planned(plan, oldMetadata.size());
      return false;
    }
    Optional<String> wait =
        plan.isEmpty() ? Optional.empty() : entries.whyWait(run.table(), run.onDemand());
    wait.ifPresent(why -> giveWay(why, report));
    boolean rewrites = !plan.isEmpty() && wait.isEmpty();
    if (!rewrites && oldMetadata.isEmpty()) {
      return false;
    }
    // While the entry is open, Clean spares the files that are written.
    try (MaintenanceEntry entry = entries.open(run.table(), run.principal(), "COMPACT")) {
      report.opened(entry.id());
      BooleanSupplier wanted = () -> run.wanted().getAsBoolean() && entry.renew();
      Background.run(wanted, () -> delete(oldMetadata));
      report.deletedMetadata(oldMetadata.size());
      if (rewrites) {
        return rewrite(plan, entry, wanted, report);
      }
      entry.done("Deleted " + oldMetadata.size() + " old metadata files.");
      return false;
    }
  }

  private void delete(List<String> files) throws InterruptedException {
    for (String file : files) {
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      storage.io().deleteFile(file);
    }
  }

  private boolean rewrite(
      Plan plan, MaintenanceEntry entry, BooleanSupplier wanted, CompactionReport report) {
    Rewrite rewrite = new Rewrite(plan, storage.io());
    List<Failure> failures = new ArrayList<>();
    try {
      Background.run(wanted, () -> rewrite.write(failures::add));
    } catch (RuntimeException e) {
      rewrite.discard();
      throw e;
    }
    failures.stream()
        .map(Failure::why)
        .distinct()
        .forEach(why -> LOG.warn("Compaction {} leaves files as they are: {}", entry.id(), why));
    failures.forEach(report::failed);

    // After a failure from here on the commit may land, so its files stay.
    CommitResult result =
        entry.commit(head -> rewrite.commitOn(head).orElseGet(() -> Commit.to(head)), wanted);
    if (result instanceof CommitResult.Landed landed && !landed.tables().isEmpty()) {
      rewrite.landed();
      report.landed(rewrite.figures());
      if (failures.isEmpty() && rewrite.figures().dataFiles() < plan.figures().dataFiles()) {
        giveWay("Writes changed some files while they were rewritten.", report);
      }
      return true;
    } else if (result instanceof CommitResult.Unknown) {
      throw new JunctionException(
          ErrorCode.UNAVAILABLE, "It is not known yet whether the compaction has landed.");
    }
    rewrite.discard();
    if (result instanceof CommitResult.Refused refused) {
      throw refused.reason();
    } else if (result instanceof CommitResult.Conflict conflict) {
      giveWay(String.valueOf(conflict.reason().getMessage()), report);
    } else if (failures.isEmpty()) {
      giveWay("Writes changed the files while they were rewritten.", report);
    }
    return false;
  }

  private static void giveWay(String why, CompactionReport report) {
    report.remark("It gave way. " + why);
    report.dueAt(Instant.now().plus(RETRY));
  }
}
