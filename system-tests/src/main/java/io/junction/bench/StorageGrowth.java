package io.junction.bench;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;

/**
 * Sets the last third of a run of writes against the middle third. Bytes that grow linearly add as
 * much in both, and bytes that grow quadratically add 5/3 as much in the last.
 */
final class StorageGrowth {
  private static final int SAMPLE_EVERY = 10;

  private final Path table;
  private final int third;
  private final int skipped;
  private final List<Long> lastingBytes = new ArrayList<>();
  private final List<LongSummaryStatistics> metadataBytes =
      Stream.generate(LongSummaryStatistics::new).limit(3).toList();

  StorageGrowth(Path table, int writes) {
    this.table = table;
    third = writes / 3;
    skipped = writes % 3;
  }

  /** To be called after every write, counted from 1. */
  void after(int write) {
    int counted = write - skipped;
    if (counted > 0 && counted % SAMPLE_EVERY == 0) {
      metadataBytes
          .get((counted - 1) / third)
          .accept(Uncheck.apply(StorageUse::metadataBytes, table));
    }
    if (counted > 0 && counted % third == 0) {
      lastingBytes.add(StorageUse.of(table).lastingBytes());
    }
  }

  /**
   * The metadata files are averaged over many cycles of upkeep, and must level off. If none were
   * ever deleted, their mean would be at least 5/3 as large in the last third.
   */
  List<Figure> figures() {
    return List.of(
        Figure.atMost(
            "Storage added, last third against middle third",
            "MiB",
            (lastingBytes.get(1) - lastingBytes.get(0)) / StorageUse.MIB,
            (lastingBytes.get(2) - lastingBytes.get(1)) / StorageUse.MIB,
            1.2),
        Figure.atMost(
            "Metadata files held, mean, last third against middle",
            "MiB",
            metadataBytes.get(1).getAverage() / StorageUse.MIB,
            metadataBytes.get(2).getAverage() / StorageUse.MIB,
            1.4));
  }
}
