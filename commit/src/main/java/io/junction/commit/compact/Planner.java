package io.junction.commit.compact;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.ContentFileUtil;
import org.apache.iceberg.util.PartitionMap;

/**
 * Chooses what to rewrite, from metadata alone. Every group makes one file of several, or frees one
 * of its deletes, so a table that nobody writes runs out of work.
 */
public final class Planner {
  private static final int MIN_FILES = 5;
  private static final int MIN_MANIFESTS = 10;

  /**
   * Files of one tier hold as many rows to within this factor, and merge once so many are there.
   */
  private static final int TIER = 100;

  /** Rewriting this much costs about as much as a commit. */
  private static final long CHEAP_BYTES = 128 << 10;

  /** A file up to this size is rewritten too quickly to lose many races. */
  private static final long QUICK_BYTES = 1 << 20;

  private static final int MAX_DELETE_FILES = 10;
  private static final double MAX_DELETED_SHARE = 0.1;

  private static final long RUN_BYTES = 1L << 30;
  private static final int RUN_READS = 10_000;

  private final HeadFiles head;
  private final List<FileScanTask> files;
  private final long target;

  public Planner(HeadFiles head) {
    this(head, any -> true);
  }

  /** Takes the files that are {@link #candidates}, and which of them it may rewrite. */
  public Planner(HeadFiles head, Predicate<FileScanTask> allowed) {
    this.head = head;
    this.files = head.chosen().values().stream().filter(allowed).toList();
    this.target = targetOf(head.table());
  }

  /** A data file under this size is small. */
  public static long smallBelow(TableMetadata table) {
    return targetOf(table) / 4 * 3;
  }

  public static Predicate<FileScanTask> candidates(TableMetadata table) {
    long small = smallBelow(table);
    return task -> Group.size(task) < small || !task.deletes().isEmpty();
  }

  private static long targetOf(TableMetadata table) {
    long set =
        NumberUtils.toLong(table.properties().get(TableProperties.WRITE_TARGET_FILE_SIZE_BYTES));
    return set > 0 ? set : TableProperties.WRITE_TARGET_FILE_SIZE_BYTES_DEFAULT;
  }

  /** What pays for itself, given what users are doing. */
  public Plan routine(RecentWrites recent) {
    Predicate<FileScanTask> calm = task -> Group.size(task) <= QUICK_BYTES || !recent.changed(task);
    List<Group> groups = new ArrayList<>();
    for (List<FileScanTask> small : smallByPartition(calm)) {
      boolean keepsSmall =
          recent.rewriteFiles()
              || (recent.rewrittenUntil() != null && new Group(small).bytes() > 2 * QUICK_BYTES);
      (keepsSmall ? fullTiers(small) : Stream.of(small))
          .flatMap(alike -> packed(alike).stream())
          .map(Planner::balanced)
          .filter(this::isWorthMerging)
          .forEach(groups::add);
    }
    groups.addAll(alone(groups, calm.and(task -> isWorthFolding(task, recent))));
    return plan(groups, recent.quiet() ? 1 : MIN_FILES, manifestsFrom(MIN_MANIFESTS));
  }

  /** The best shape, whatever it costs. */
  public Plan thorough() {
    List<Group> groups = new ArrayList<>();
    smallByPartition(any -> true).stream()
        .flatMap(alike -> packed(alike).stream())
        .filter(group -> group.files().size() > 1)
        .forEach(groups::add);
    groups.addAll(alone(groups, task -> !task.deletes().isEmpty()));
    return plan(groups, 1, manifestsFrom(2));
  }

  /** Each of the files by itself, and every manifest. */
  public Plan folding() {
    return plan(alone(List.of(), any -> true), 1, Plan.Manifests.ALL);
  }

  public Plan manifestsOnly() {
    return new Plan(head.table(), List.of(), 0, manifestsFrom(2), false);
  }

  private Collection<List<FileScanTask>> smallByPartition(Predicate<FileScanTask> wanted) {
    long small = smallBelow(head.table());
    PartitionMap<List<FileScanTask>> partitions = PartitionMap.create(head.table().specsById());
    for (FileScanTask task : files) {
      if (Group.size(task) < small && wanted.test(task)) {
        partitions
            .computeIfAbsent(task.file().specId(), task.file().partition(), ArrayList::new)
            .add(task);
      }
    }
    return partitions.values();
  }

  /**
   * Copy-on-write copies a whole file to change one row. Merging into ever larger files would make
   * each such statement cost more than the last, in time and in storage. Tiers go by rows, since a
   * small file's bytes are mostly its footer.
   */
  private static Stream<List<FileScanTask>> fullTiers(List<FileScanTask> files) {
    return files.stream().collect(groupingBy(Planner::tier)).entrySet().stream()
        .filter(tier -> tier.getKey() == 0 || tier.getValue().size() >= TIER)
        .map(tier -> tier.getValue());
  }

  private static int tier(FileScanTask task) {
    int tier = 0;
    for (long rows = task.file().recordCount(); rows >= TIER; rows /= TIER) {
      tier++;
    }
    return tier;
  }

  /** In the order of their age, which keeps together the values that were written together. */
  private List<Group> packed(List<FileScanTask> small) {
    List<Group> groups = new ArrayList<>();
    List<FileScanTask> open = new ArrayList<>();
    long bytes = 0;
    long reads = 0;
    for (FileScanTask task :
        small.stream().sorted(comparing(one -> one.file().dataSequenceNumber())).toList()) {
      if (bytes + Group.size(task) > target || reads + Group.reads(task) > RUN_READS) {
        groups.add(new Group(open));
        open = new ArrayList<>();
        bytes = 0;
        reads = 0;
      }
      open.add(task);
      bytes += Group.size(task);
      reads += Group.reads(task);
    }
    groups.add(new Group(open));
    return groups;
  }

  /** Leaves out the files that would grow by less than half, so a row is rewritten seldom. */
  private static Group balanced(Group group) {
    long limit = CHEAP_BYTES;
    long smaller = 0;
    for (long size : group.files().stream().mapToLong(Group::size).sorted().toArray()) {
      if (size <= 2 * smaller) {
        limit = Math.max(limit, size);
      }
      smaller += size;
    }
    long largest = limit;
    return new Group(group.files().stream().filter(task -> Group.size(task) <= largest).toList());
  }

  private boolean isWorthMerging(Group group) {
    return group.files().size() >= (group.bytes() >= smallBelow(head.table()) ? 2 : MIN_FILES);
  }

  private static boolean isWorthFolding(FileScanTask task, RecentWrites recent) {
    long deletedRows =
        task.deletes().stream()
            .filter(ContentFileUtil::isFileScoped)
            .mapToLong(DeleteFile::recordCount)
            .sum();
    return !task.deletes().isEmpty()
        && (task.deletes().size() >= MAX_DELETE_FILES
            || deletedRows >= MAX_DELETED_SHARE * task.file().recordCount()
            || (recent.quiet() && Group.size(task) <= QUICK_BYTES));
  }

  /** A group for each wanted file that is in none yet. */
  private List<Group> alone(List<Group> groups, Predicate<FileScanTask> wanted) {
    Set<String> taken = locations(groups);
    return files.stream()
        .filter(task -> !taken.contains(Group.location(task)) && wanted.test(task))
        .map(task -> new Group(List.of(task)))
        .toList();
  }

  private Plan.Manifests manifestsFrom(int count) {
    boolean many =
        head.manifests().stream()
            .filter(manifest -> manifest.hasAddedFiles() || manifest.hasExistingFiles())
            .filter(manifest -> ReplaceSnapshot.isSmall(manifest, head.table()))
            .collect(groupingBy(one -> List.of(one.content(), one.partitionSpecId()), counting()))
            .values()
            .stream()
            .anyMatch(alike -> alike >= count);
    return many ? Plan.Manifests.SMALL : Plan.Manifests.ALONG;
  }

  /** The cheapest groups go first, as many as fit into a run. */
  private Plan plan(List<Group> all, int minDangling, Plan.Manifests manifests) {
    List<Group> groups = new ArrayList<>();
    long bytes = 0;
    long count = 0;
    for (Group group : all.stream().sorted(comparingLong(Group::bytes)).toList()) {
      bytes += group.bytes();
      count += group.files().stream().mapToLong(Group::reads).sum();
      if (!groups.isEmpty() && (bytes > RUN_BYTES || count > RUN_READS)) {
        break;
      }
      groups.add(group);
    }
    long dangling = head.deletesBeyond(head.deletesWithout(locations(groups)));
    boolean commits = !groups.isEmpty() || manifests != Plan.Manifests.ALONG;
    return new Plan(
        head.table(),
        groups,
        commits || dangling >= minDangling ? dangling : 0,
        manifests,
        groups.size() < all.size() || (head.cutShort() && !groups.isEmpty()));
  }

  static Set<String> locations(List<Group> groups) {
    return groups.stream()
        .flatMap(group -> group.files().stream())
        .map(Group::location)
        .collect(toSet());
  }
}
