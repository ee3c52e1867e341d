package io.junction.bench;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.junction.bench.SmallWrites.Verb;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UpkeepSoakTest {
  @Test
  void theSeedDecidesTheWritesAndEveryHundredHasTheSameMix() {
    SmallWrites model = new SmallWrites("t", 1);
    List<SmallWrites.Write> writes = Stream.generate(model::next).limit(200).toList();

    assertThat(Stream.generate(new SmallWrites("t", 1)::next).limit(200)).isEqualTo(writes);
    assertThat(writes.stream().skip(100).collect(groupingBy(SmallWrites.Write::verb, counting())))
        .isEqualTo(Map.of(Verb.INSERT, 80L, Verb.UPDATE, 10L, Verb.DELETE, 10L));
    assertThat(model.rows()).hasSize(140);
  }

  @ParameterizedTest
  @CsvSource({
    "false, true, true, true",
    "true, true, false, true",
    "false, false, true, false",
  })
  void storageMustGrowLinearlyAndMetadataFilesMustGo(
      boolean quadratic, boolean cleaned, boolean linear, boolean level, @TempDir Path table)
      throws IOException {
    Path metadata = Files.createDirectory(table.resolve("metadata"));
    StorageGrowth growth = new StorageGrowth(table, 700);
    for (int write = 1; write <= 700; write++) {
      Files.write(metadata.resolve("snap-" + write + ".avro"), new byte[quadratic ? write : 9]);
      Files.write(metadata.resolve("v.metadata.json"), new byte[cleaned ? write % 47 : write]);
      growth.after(write);
    }
    assertThat(growth.figures()).map(Figure::met).containsExactly(linear, level);
  }
}
