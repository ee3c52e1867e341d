package io.junction.commit.storage;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The set of files that a pass keeps. */
class FileKeySetTest {
  @Test
  void itStaysExactOnceItHasLeftTheHeap() {
    FileKeySet set = new FileKeySet();
    int size = 300_000;

    assertThat(IntStream.range(0, size).allMatch(n -> set.add(FileKeys.hash("/" + n)))).isTrue();

    assertThat(set.add(FileKeys.hash("/0"))).isFalse();
    assertThat(
            IntStream.range(0, 2 * size)
                .filter(n -> set.contains(FileKeys.hash("/" + n)) != n < size))
        .isEmpty();
  }
}
