package io.junction.service.maintenance;

import io.junction.commit.compact.Failure;
import io.junction.commit.compact.Figures;
import io.junction.commit.compact.Plan;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.apache.commons.lang3.ObjectUtils;
import org.jspecify.annotations.Nullable;

/** Adds up what the rounds of one compaction did. */
final class CompactionReport {
  private static final Duration RETRY = Duration.ofSeconds(30);

  private final boolean dryRun;
  private final Set<String> remarks = new LinkedHashSet<>();
  private final List<Failure> failures = new ArrayList<>();
  private Figures figures = Figures.NONE;
  private boolean mergedManifests;
  private long metadataFiles;
  private @Nullable UUID operationId;
  private @Nullable Instant nextDue;

  CompactionReport(boolean dryRun) {
    this.dryRun = dryRun;
  }

  void opened(UUID entry) {
    operationId = entry;
  }

  void planned(Plan plan, int oldMetadata) {
    deletedMetadata(oldMetadata);
    if (!plan.isEmpty()) {
      landed(plan.figures());
    }
    if (plan.more()) {
      remark("More rounds would follow this one.");
    }
  }

  void landed(Figures more) {
    figures = figures.plus(more);
    mergedManifests = true;
  }

  void deletedMetadata(int files) {
    metadataFiles += files;
  }

  void failed(Failure failure) {
    failures.add(failure);
    remark("Some files stay as they are. " + failure.why());
  }

  List<Failure> failures() {
    return failures;
  }

  void remark(String sentence) {
    remarks.add(sentence);
  }

  boolean hasRemarks() {
    return !remarks.isEmpty();
  }

  void gaveWay(String why) {
    remark("It gave way. " + why);
    dueSoon();
  }

  void dueSoon() {
    dueAt(Instant.now().plus(RETRY));
  }

  /** A later round has done what earlier ones left. */
  void finished() {
    nextDue = null;
  }

  /** The earliest counts. */
  void dueAt(Instant time) {
    nextDue = ObjectUtils.min(nextDue, time);
  }

  TaskResult result() {
    List<String> note = new ArrayList<>();
    if (figures.dataFiles() > 0) {
      note.add(
          "%s %s into %s."
              .formatted(
                  dryRun ? "Would rewrite" : "Rewrote",
                  files(figures.dataFiles(), "data"),
                  figures.newFiles()));
    }
    if (figures.deleteFiles() > 0) {
      note.add(
          (dryRun ? "Would drop " : "Dropped ") + files(figures.deleteFiles(), "delete") + ".");
    }
    if (mergedManifests) {
      note.add(dryRun ? "Would merge manifests." : "Merged manifests.");
    }
    if (metadataFiles > 0) {
      note.add(
          (dryRun ? "Would delete " : "Deleted ") + files(metadataFiles, "old metadata") + ".");
    }
    note.addAll(remarks);
    return new TaskResult(
        operationId,
        figures.dataFiles() + figures.deleteFiles(),
        figures.newFiles(),
        figures.bytes(),
        0,
        note.isEmpty() ? "Nothing to compact." : String.join(" ", note),
        nextDue);
  }

  private static String files(long count, String kind) {
    return count + " " + kind + (count == 1 ? " file" : " files");
  }
}
