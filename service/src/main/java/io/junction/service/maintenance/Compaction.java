package io.junction.service.maintenance;

import static java.util.Objects.requireNonNullElse;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.junction.commit.compact.Failure;
import io.junction.commit.compact.HeadFiles;
import io.junction.commit.compact.Plan;
import io.junction.commit.compact.Planner;
import io.junction.commit.compact.RecentWrites;
import io.junction.commit.past.ColumnChanges;
import io.junction.commit.storage.Storage;
import io.junction.commit.upstream.UpstreamGateway;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.service.maintenance.CompactionRounds.Outcome;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.TableMetadata;

/** Merges small files and manifests, folds in deletes, and deletes old metadata files. */
@Singleton
public final class Compaction implements TableTask {
  /** A caller is answered in the end, even if writers add files as fast as they are merged. */
  private static final int MAX_ROUNDS = 100;

  private static final Duration FIRST_PAUSE = Duration.ofMinutes(5);
  private static final Duration LAST_PAUSE = Duration.ofDays(1);

  /**
   * How long the schedule leaves a file alone. After the last pause it takes a write to try again.
   */
  private record Pause(Instant until, Duration length) {}

  private final UpstreamGateway upstream;
  private final Storage storage;
  private final ColumnChanges columnChanges;
  private final CompactionRounds rounds;
  private final OldMetadataFiles oldMetadata;

  /** The files that could not be rewritten, and until when this worker leaves them alone. */
  private final Cache<String, Pause> failed =
      Caffeine.newBuilder().maximumSize(50_000).expireAfterWrite(Duration.ofDays(30)).build();

  @Inject
  Compaction(
      UpstreamGateway upstream,
      Storage storage,
      ColumnChanges columnChanges,
      CompactionRounds rounds,
      OldMetadataFiles oldMetadata) {
    this.upstream = upstream;
    this.storage = storage;
    this.columnChanges = columnChanges;
    this.rounds = rounds;
    this.oldMetadata = oldMetadata;
  }

  /** The schedule gets one bounded round. A caller gets as many as the table needs. */
  @Override
  public TaskResult run(TaskRun run) {
    CompactionReport report = new CompactionReport(run.dryRun());
    for (int round = 0; round < MAX_ROUNDS; round++) {
      TableMetadata table = upstream.load(run.table());
      List<String> old = round == 0 ? oldMetadata.toDelete(run, table, report) : List.of();
      Plan plan = plan(run, table, report);
      Outcome outcome = rounds.run(run, plan, old, report);

      if (outcome == Outcome.NO_COMMIT || !plan.more()) {
        break;
      } else if (!run.onDemand() || round == MAX_ROUNDS - 1) {
        report.dueAt(Instant.now());
        break;
      }
    }
    report.failures().forEach(this::remember);
    return report.result();
  }

  public TaskResult rewriteManifests(TaskRun run) {
    CompactionReport report = new CompactionReport(run.dryRun());
    HeadFiles head = files(run, upstream.load(run.table()), none -> false);
    rounds.run(run, new Planner(head).manifestsOnly(), List.of(), report);
    return report.result();
  }

  /**
   * For an erasure: rewrites every file that has deletes now, and then every manifest. The head
   * then holds no trace of a row that was deleted before the call.
   *
   * @return with a {@code nextDue} if it is not done, and has to be called again
   */
  public TaskResult rewrite(TaskRun run) {
    CompactionReport report = new CompactionReport(run.dryRun());
    HeadFiles head = files(run, upstream.load(run.table()), task -> !task.deletes().isEmpty());
    if (head.table().currentSnapshot() == null) {
      return report.result();
    }
    Set<String> chosen = head.chosen().keySet();
    boolean incomplete = head.cutShort();
    if (!incomplete && !head.othersDeletes().isEmpty()) {
      throw new JunctionException(
          ErrorCode.CONFLICT,
          run.table().fullName() + " lists a data file twice. Overwrite the table with itself.");
    }
    for (int round = 0; round < MAX_ROUNDS; round++) {
      Plan plan = new Planner(head).folding();
      Outcome outcome = rounds.run(run, plan, List.of(), report);
      if (!report.failures().isEmpty()) {
        Failure failure = report.failures().get(0);
        throw new JunctionException(
            failure.lasting() ? ErrorCode.CONFLICT : ErrorCode.UNAVAILABLE,
            run.table().fullName() + " could not be rewritten. " + failure.why());
      } else if (outcome == Outcome.ALL_LANDED && !plan.more() && !incomplete) {
        report.finished();
        return report.result();
      } else if (outcome == Outcome.NO_COMMIT || plan.groups().isEmpty()) {
        break;
      }
      head = files(run, upstream.load(run.table()), t -> chosen.contains(t.file().location()));
    }
    report.dueAt(Instant.now());
    return report.result();
  }

  private Plan plan(TaskRun run, TableMetadata table, CompactionReport report) {
    HeadFiles head = files(run, table, Planner.candidates(table));
    Planner planner = new Planner(head, allowed(run, table, head, report));
    if (run.onDemand()) {
      return planner.thorough();
    }
    RecentWrites recent = RecentWrites.of(table, Instant.now());
    Instant eases = recent.quietAt() != null ? recent.quietAt() : recent.rewrittenUntil();
    if (eases != null && !planner.routine(RecentWrites.NONE).isEmpty()) {
      report.dueAt(eases);
    }
    return planner.routine(recent);
  }

  private Predicate<FileScanTask> allowed(
      TaskRun run, TableMetadata table, HeadFiles head, CompactionReport report) {
    Optional<ColumnChanges.Hold> hold = columnChanges.hold(run.table(), table);
    Predicate<FileScanTask> held =
        task ->
            hold.isPresent()
                && requireNonNullElse(task.file().fileSequenceNumber(), 0L)
                    <= hold.get().sequenceNumber();
    if (head.chosen().values().stream().anyMatch(held)) {
      Instant until = hold.orElseThrow().until();
      report.dueAt(until);
      report.remark(
          "Files from before a change of columns stay until %s, so that it can be undone."
              .formatted(until.truncatedTo(ChronoUnit.SECONDS)));
    }
    Set<String> skipped = new HashSet<>();
    report.failures().forEach(failure -> skipped.addAll(failure.locations()));
    if (!run.onDemand()) {
      failed.getAllPresent(head.chosen().keySet()).entrySet().stream()
          .filter(file -> file.getValue().until().isAfter(Instant.now()))
          .forEach(
              file -> {
                skipped.add(file.getKey());
                if (file.getValue().length().compareTo(LAST_PAUSE) < 0) {
                  report.dueAt(file.getValue().until());
                }
              });
    }
    return held.negate().and(task -> !skipped.contains(task.file().location()));
  }

  private void remember(Failure failure) {
    for (String location : failure.locations()) {
      Pause last = failed.getIfPresent(location);
      Duration next = last == null ? FIRST_PAUSE : last.length().multipliedBy(4);
      Duration length = failure.lasting() ? LAST_PAUSE : ObjectUtils.min(next, LAST_PAUSE);
      failed.put(location, new Pause(Instant.now().plus(length), length));
    }
  }

  private HeadFiles files(TaskRun run, TableMetadata table, Predicate<FileScanTask> wanted) {
    return Background.call(run.wanted(), () -> HeadFiles.of(table, storage.io(), wanted));
  }
}
