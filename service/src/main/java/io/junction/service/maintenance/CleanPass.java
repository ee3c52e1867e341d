package io.junction.service.maintenance;

import static org.apache.commons.lang3.ObjectUtils.max;
import static org.apache.commons.lang3.ObjectUtils.min;

import io.junction.commit.storage.FileKeySet;
import io.junction.commit.storage.FileKeys;
import io.junction.ledger.maintenance.Candidates;
import io.junction.ledger.maintenance.Candidates.Candidate;
import io.junction.ledger.maintenance.Candidates.Found;
import io.junction.ledger.maintenance.Cleanings.Pass;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The steps by which a pass takes files from listed to deleted. Each may be killed anywhere: the
 * next pass checks every stored candidate again, condemned or not.
 */
final class CleanPass {
  /** A count of candidates, with their times if there are any. */
  static final class Tally {
    long files;
    long bytes;
    @Nullable Instant firstDue;
    @Nullable Instant lastDue;
    @Nullable Instant lastFound;

    void add(Candidate file, CleanWaits waits) {
      files++;
      bytes += file.bytes();
      firstDue = min(firstDue, waits.dueAt(file));
      lastDue = max(lastDue, waits.dueAt(file));
      lastFound = max(lastFound, file.foundAt());
    }
  }

  private final Pass pass;
  private final Candidates candidates;
  private final CleanListing listing;
  private final CleanWaits waits;
  private final CleanHeartbeat heartbeat;

  CleanPass(
      Pass pass,
      Candidates candidates,
      CleanListing listing,
      CleanWaits waits,
      CleanHeartbeat heartbeat) {
    this.pass = pass;
    this.candidates = candidates;
    this.listing = listing;
    this.waits = waits;
    this.heartbeat = heartbeat;
  }

  /** Makes the stored candidates those files that nothing reaches now. */
  void mark() {
    heartbeat.beforeStep();
    FileKeySet unneeded = new FileKeySet();
    List<Found> batch = new ArrayList<>();
    listing.eachUnneeded(
        file -> {
          // Where two files share a folded key, the storage tells their spellings apart.
          UUID folded = FileKeys.folded(file.path());
          UUID key = unneeded.contains(folded) ? FileKeys.hash(file.path()) : folded;
          unneeded.add(key);
          batch.add(new Found(key, file.path(), file.bytes(), file.modifiedAt()));
          if (batch.size() == Candidates.PAGE) {
            store(batch);
          }
        });
    store(batch);
    // A condemned file that is missing may have been deleted just before a crash, and must stay
    // refused.
    remove(file -> !file.condemned() && !unneeded.contains(file.key()));
    recheck();
  }

  private void store(List<Found> batch) {
    heartbeat.beforeStep();
    candidates.add(pass, batch);
    batch.clear();
  }

  /** Spares the candidates that a commit has named before it could see them on the list. */
  void recheck() {
    heartbeat.beforeStep();
    candidates.awaitCommits(pass.table());
    listing.catchUp();
    remove(file -> listing.needs(file.path()));
  }

  void condemn(Predicate<Candidate> due) {
    candidates.eachPage(
        pass,
        page -> {
          heartbeat.beforeStep();
          candidates.condemn(pass, page.stream().filter(due).toList());
        });
  }

  /** Comes after a {@link #recheck} of what was condemned, so no commit can name these files. */
  Tally deleteCondemned(Predicate<Candidate> due) {
    Tally deleted = new Tally();
    candidates.eachPage(
        pass,
        page -> {
          List<Candidate> files = page.stream().filter(Candidate::condemned).filter(due).toList();
          heartbeat.beforeStep();
          listing.files().delete(files.stream().map(Candidate::path).toList(), heartbeat);
          heartbeat.beforeStep();
          candidates.markDeleted(pass, files);
          files.forEach(file -> deleted.add(file, waits));
        });
    return deleted;
  }

  Tally count(Predicate<Candidate> wanted) {
    Tally tally = new Tally();
    candidates.eachPage(
        pass,
        page -> {
          heartbeat.run();
          page.stream().filter(wanted).forEach(file -> tally.add(file, waits));
        });
    return tally;
  }

  void remove(Predicate<Candidate> spared) {
    candidates.eachPage(
        pass,
        page -> {
          heartbeat.run();
          candidates.remove(pass, page.stream().filter(spared).toList());
        });
  }
}
