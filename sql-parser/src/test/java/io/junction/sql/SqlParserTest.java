package io.junction.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.sql.facts.Facts;
import io.junction.sql.facts.Name;
import io.junction.sql.facts.SqlRefusal;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SqlParserTest {
  private final SqlParser parser = SharedParser.PARSER;

  @Test
  void variablesAreNotSubstituted() {
    assertThat(System.getenv("PATH")).isNotEmpty();
    Facts facts = parser.read("ALTER TABLE t SET TBLPROPERTIES (a = '${env:PATH}')");
    assertThat(facts.properties()).containsEntry("a", "${env:PATH}");
    // The engine, unlike the gate, would substitute if it were not told otherwise.
    assertThat(SqlParser.settings()).containsEntry("spark.sql.variable.substitute", "false");
  }

  @Test
  void theEngineSharesOnlyTheFacts() throws Exception {
    try (EngineLoader loader = new EngineLoader(SharedParser.CLASS_PATH)) {
      assertThat(loader.loadClass(Facts.class.getName())).isSameAs(Facts.class);
      assertThat(loader.loadClass("org.apache.iceberg.Table").getClassLoader()).isSameAs(loader);
      assertThatThrownBy(() -> loader.loadClass(Test.class.getName()))
          .isInstanceOf(ClassNotFoundException.class);
    }
  }

  @Test
  void opensADirectoryOfJarsWithoutPrinting(@TempDir Path jars) throws IOException {
    for (String entry : SharedParser.CLASS_PATH.split(File.pathSeparator, -1)) {
      Path jar = Path.of(entry);
      Files.createSymbolicLink(jars.resolve(jar.getFileName()), jar);
    }
    PrintStream out = System.out;
    PrintStream err = System.err;
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    System.setOut(new PrintStream(printed));
    System.setErr(new PrintStream(printed));
    try (SqlParser second = SqlParser.open(jars + File.separator + "*")) {
      assertThat(second.sparkVersion()).startsWith("4.1.");
      // Spark logs a warning for this one.
      assertThatThrownBy(() -> second.read("CREATE TEMPORARY TABLE t (a INT) USING csv"))
          .isInstanceOf(SqlRefusal.class);
    } finally {
      System.setOut(out);
      System.setErr(err);
    }
    assertThat(printed.toString(StandardCharsets.UTF_8)).isEmpty();
  }

  @Test
  void aWrongClassPathIsNamed(@TempDir Path empty) {
    assertThatThrownBy(() -> SqlParser.open(empty.resolve("spark.jar").toString()))
        .hasMessageContaining("spark.jar");
    assertThatThrownBy(() -> SqlParser.open(empty + File.separator + "*"))
        .hasMessageContaining("must hold the Spark server's jars");
  }

  @Test
  void theSameTextIsParsedOnce() {
    assertThat(parser.read("SELECT 'cached'")).isSameAs(parser.read("SELECT 'cached'"));
  }

  @Test
  void halfASurrogatePairIsNotTakenForAQuestionMark() {
    assertThat(parser.read("SELECT ?").positionalMarkers()).isEqualTo(1);
    assertThatThrownBy(() -> parser.read("SELECT \ud800")).hasMessageContaining("Unicode");
  }

  @Test
  void windowsLineEndsAreOrdinary() {
    assertThat(parser.read("-- note\r\nSELECT *\r\nFROM t;\r\n").sources())
        .containsExactly(Name.of("t"));
  }

  @Test
  void onlyIcebergStatementsLoseTheirSemicolon() {
    assertThat(parser.engineText("ALTER TABLE `😀;` WRITE UNORDERED; -- done", Map.of()))
        .isEqualTo("ALTER TABLE `😀;` WRITE UNORDERED");
    assertThat(parser.engineText("SELECT ';';", Map.of())).isEqualTo("SELECT ';';");
  }

  @Test
  void likeBecomesAnOption() {
    assertThat(parser.engineText("CREATE TABLE t LIKE s.`u'` USING iceberg -- copy", Map.of()))
        .isEqualTo("CREATE TABLE t USING iceberg OPTIONS ('junction.like' = 's.`u\\'`') -- copy");
  }

  @Test
  void positionalMarkersAreNamedInOrder() {
    assertThat(parser.engineText("SELECT '😀?', ? a, (SELECT ?b) /* ? */ LIMIT?", Map.of()))
        .isEqualTo("SELECT '😀?', :p1 a, (SELECT :p2 b) /* ? */ LIMIT :p3");
    assertThat(SqlParser.positionalName(2)).isEqualTo("p3");
  }

  @Test
  void aNegativeValueCannotBeginAComment() {
    assertThat(parser.engineText("UPDATE t SET a = a-:n WHERE b:c = 1", Map.of()))
        .isEqualTo("UPDATE t SET a = a- :n WHERE b:c = 1");
  }
}
