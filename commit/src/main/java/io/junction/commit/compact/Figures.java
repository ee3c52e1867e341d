package io.junction.commit.compact;

/**
 * What a compaction takes out of a table's head, and what it puts in.
 *
 * @param bytes the size of the data files that it takes out
 */
public record Figures(long dataFiles, long deleteFiles, long newFiles, long bytes) {
  public static final Figures NONE = new Figures(0, 0, 0, 0);

  public Figures plus(Figures other) {
    return new Figures(
        dataFiles + other.dataFiles,
        deleteFiles + other.deleteFiles,
        newFiles + other.newFiles,
        bytes + other.bytes);
  }
}
