package io.junction.local;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class ProgramsTest {
  @Test
  void aShortLivedJvmHasRoomForTheCodeThatSparkCompiles() {
    List<String> flags = new ArrayList<>(Programs.SHORT_LIVED_FLAGS);
    flags.add("-XX:+PrintFlagsFinal");

    String printed = Programs.run(Programs.java(flags, "", "-version")).output();

    Matcher size = Pattern.compile(" ReservedCodeCacheSize += (\\d+)").matcher(printed);
    assertThat(size.find()).as(printed).isTrue();
    assertThat(Long.parseLong(size.group(1))).isGreaterThan(200L << 20);
  }
}
