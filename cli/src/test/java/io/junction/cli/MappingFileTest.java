package io.junction.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.contract.Upkeep;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MappingFileTest {
  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "upstream,name\nsales.orders,shop.orders\nsales.eu.städte,shop.städte\n",
        "\uFEFFName;Owner;Upstream;\r\n shop.orders ;ana;sales.orders\r\n;;\r\n\"shop.städte\";;sales.eu.städte",
        "sep=;\nOur upstream tables;\n;\nupstream;name\nsales.orders;shop.orders\nsales.eu.städte;shop.städte",
        "# Moving in\n\nsales.orders = shop.orders\nsales.eu.städte=shop.städte\u00a0\n",
        "upstream\tname\nsales.orders\tshop.orders\nupstream\tname\nsales.eu.städte\tshop.städte\n"
      })
  void readsTheFormsThatPeopleSave(String text) throws IOException {
    assertThat(read(text))
        .containsExactly(
            new Upkeep.Adoption("sales.orders", "shop.orders"),
            new Upkeep.Adoption("sales.eu.städte", "shop.städte"));
  }

  @Test
  void withOneColumnTablesKeepTheirNames() throws IOException {
    assertThat(read("sales.orders\n"))
        .containsExactly(new Upkeep.Adoption("sales.orders", "sales.orders"));
  }

  @ParameterizedTest
  @org.junit.jupiter.params.provider.CsvSource(
      delimiter = '>',
      quoteCharacter = '^',
      textBlock =
          """
          Our tables/a.b,c      > Line 1 > namespace.table
          x.y,z/Title/upstream,name/a.b,c > Line 2 > namespace.table
          upstream,target/a.b,c > Line 1 > header
          a.b,c/a.d,            > Line 2 > no name
          a.b,c/a.d,e,f         > Line 2 > more columns
          a.b/a.d;e             > Line 2 > delimiter
          a.b,c # for now       > Line 1 > comment
          a.b,'c'               > Line 1 > quote
          a.b,"c                > Line 1 > quotes do not match
          upstream,name         > tables.csv > lists no table
          """)
  void namesTheLineOfAMistake(String lines, String where, String why) {
    assertThatThrownBy(() -> read(lines.replace('/', '\n'))).hasMessageContainingAll(where, why);
  }

  private List<Upkeep.Adoption> read(String text) throws IOException {
    return MappingFile.read(Files.writeString(directory.resolve("tables.csv"), text));
  }
}
