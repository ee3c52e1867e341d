package io.junction.commit.upstream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Test;

class RecentTablesTest {
  private static final TableIdentifier TABLE = TableIdentifier.of("n", "t");

  private final RecentTables recent = new RecentTables();
  private final TableMetadata older = table("older");
  private final TableMetadata newer = table("newer");

  @Test
  void aReadersFirstAnswerIsFresh() {
    recent.saw(TABLE, 1, older);
    recent.since("one", TABLE, () -> older);

    assertThat(recent.since("another", TABLE, () -> newer)).isSameAs(newer);
  }

  @Test
  void aSlowLoadDoesNotReplaceALaterOne() {
    recent.saw(TABLE, 2, newer);
    recent.saw(TABLE, 1, older);

    assertThat(recent.newest(TABLE).orElse(newer)).isSameAs(newer);
  }

  @Test
  void aStalledLoadFromBeforeTheReadersFirstIsNotServed() {
    long stalledSince = System.nanoTime() - 1;
    recent.since("one", TABLE, () -> newer);
    recent.saw(TABLE, stalledSince, older);

    assertThat(recent.since("one", TABLE, () -> newer)).isSameAs(newer);
  }

  @Test
  void aFailedFirstLoadDoesNotMakeAnOlderAnswerFresh() {
    recent.saw(TABLE, 1, older);
    assertThatIllegalStateException()
        .isThrownBy(
            () ->
                recent.since(
                    "one",
                    TABLE,
                    () -> {
                      throw new IllegalStateException();
                    }));

    assertThat(recent.since("one", TABLE, () -> newer)).isSameAs(newer);
  }

  @Test
  void aCallDuringTheFirstLoadWaitsForIt() {
    recent.saw(TABLE, 1, older);
    CompletableFuture<TableMetadata> second = new CompletableFuture<>();

    recent.since(
        "one",
        TABLE,
        () -> {
          new Thread(() -> second.complete(recent.since("one", TABLE, () -> older))).start();
          assertThat(second).failsWithin(Duration.ofMillis(100));
          recent.saw(TABLE, System.nanoTime(), newer);
          return newer;
        });

    assertThat(second.join()).isSameAs(newer);
  }

  private static TableMetadata table(String location) {
    return TableMetadata.newTableMetadata(
        new Schema(), PartitionSpec.unpartitioned(), location, Map.of());
  }
}
