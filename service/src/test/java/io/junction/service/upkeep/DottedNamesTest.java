package io.junction.service.upkeep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.contract.JunctionException;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DottedNamesTest {
  @ParameterizedTest
  @ValueSource(strings = {"plain", "a b", "a.b", ".", "`", "``", "`a`", "a`.`b"})
  void adoptReadsWhatTheCensusLists(String part) {
    TableIdentifier table = TableIdentifier.of(part, "inner", part);
    assertThat(DottedNames.parse(DottedNames.format(table))).isEqualTo(table);
  }

  @Test
  void onlyAPartThatNeedsItIsQuoted() {
    assertThat(DottedNames.format(TableIdentifier.of("a b", "c.d", "e`f")))
        .isEqualTo("a b.`c.d`.`e``f`");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "table", "`a.b`", "a..b", "a.", "a.``", "a.`b", "a.b\nc"})
  void aMalformedNameIsRefused(String name) {
    assertThatThrownBy(() -> DottedNames.parse(name)).isInstanceOf(JunctionException.class);
  }
}
