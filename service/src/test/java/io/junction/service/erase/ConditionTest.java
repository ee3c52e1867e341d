package io.junction.service.erase;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.contract.Parameters;
import io.junction.sql.SqlParser;
import io.junction.sql.facts.SqlRefusal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConditionTest {
  private static SqlParser parser;

  @BeforeAll
  static void openParser() throws IOException {
    parser = SqlParser.open(Files.readString(Path.of("../sql-parser/target/engine.classpath")));
  }

  @ParameterizedTest
  @ValueSource(strings = {"true", "opted_out", "id = 1 OR id = 2 -- both"})
  void oneConditionIsTaken(String where) {
    assertThatCode(() -> check(where)).doesNotThrowAnyException();
  }

  @ParameterizedTest
  @ValueSource(strings = {"id = 1) OR (true", "id = 1)) OR ((true", "id = 1; DROP TABLE t"})
  void textThatLeavesItsParenthesesIsRefused(String where) {
    assertThatThrownBy(() -> check(where)).isInstanceOf(SqlRefusal.class);
  }

  private static void check(String where) {
    new Condition(where, Parameters.NONE).check(parser::read);
  }
}
