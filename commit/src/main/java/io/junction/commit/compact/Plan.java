package io.junction.commit.compact;

import java.util.List;
import org.apache.iceberg.TableMetadata;

/**
 * What one compaction is to do.
 *
 * @param table the state that the groups were chosen from
 * @param deleteFiles how many delete files will apply to nothing afterwards
 * @param more whether work is left that did not fit into one run
 */
public record Plan(
    TableMetadata table, List<Group> groups, long deleteFiles, Manifests manifests, boolean more) {

  /** Which manifests are rewritten. */
  public enum Manifests {
    /** The small ones and those that change, if there is another reason to commit. */
    ALONG,
    /** The small ones, which are reason enough. */
    SMALL,
    /** Every one, so that none tells of a file that is gone. */
    ALL
  }

  public boolean isEmpty() {
    return groups.isEmpty() && deleteFiles == 0 && manifests == Manifests.ALONG;
  }

  /** Whether it is an erasure's, which neither waits nor spares a file. */
  public boolean erases() {
    return manifests == Manifests.ALL;
  }

  public Figures figures() {
    return new Figures(
        groups.stream().mapToLong(group -> group.files().size()).sum(),
        deleteFiles,
        groups.size(),
        groups.stream().mapToLong(Group::bytes).sum());
  }
}
