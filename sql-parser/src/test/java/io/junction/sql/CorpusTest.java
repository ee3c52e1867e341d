package io.junction.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.junction.sql.facts.Facts;
import io.junction.sql.facts.Name;
import io.junction.sql.facts.ProcedureCall;
import io.junction.sql.facts.SqlRefusal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

class CorpusTest {
  record Case(String sql, String expected) {}

  @TestFactory
  Stream<DynamicTest> everyStatementIsReadAsPinned() throws IOException {
    List<Case> corpus = corpus();
    assertThat(corpus).hasSizeGreaterThan(100);
    return corpus.stream().map(entry -> DynamicTest.dynamicTest(entry.sql(), () -> check(entry)));
  }

  @Test
  void concurrentReadsDoNotDisturbEachOther() throws IOException {
    // A trailing space makes each a text that the cache has not seen.
    corpus().parallelStream()
        .filter(entry -> !entry.expected().startsWith("PLAN_FAILED"))
        .forEach(entry -> check(new Case(entry.sql() + " ", entry.expected())));
  }

  private static void check(Case entry) {
    try {
      assertThat(describe(SharedParser.PARSER.read(entry.sql())))
          .as(entry.sql())
          .isEqualTo(entry.expected());
    } catch (SqlRefusal refusal) {
      String[] expected = entry.expected().split(" ", 2);
      assertThat(refusal.reason().name())
          .as("%s: %s", entry.sql(), refusal.getMessage())
          .isEqualTo(expected[0]);
      assertThat(refusal.getMessage()).as(entry.sql()).contains(expected[1]);
    }
  }

  private static List<Case> corpus() throws IOException {
    List<Case> cases = new ArrayList<>();
    StringBuilder sql = new StringBuilder();
    for (String line : Files.readAllLines(Path.of("src/test/resources/corpus.txt"))) {
      if (line.isBlank() || line.startsWith("#")) {
        continue;
      }
      String[] sides = line.split("=> (?=[A-Z])", 2);
      sql.append(sides[0]).append('\n');
      if (sides.length == 2) {
        cases.add(new Case(sql.toString().strip(), sides[1]));
        sql.setLength(0);
      }
    }
    return cases;
  }

  private static String describe(Facts facts) {
    StringJoiner text = new StringJoiner(" ").add(facts.verb().name());
    add(text, "explain", facts.explain());
    add(text, "target", facts.target());
    add(text, "renameTo", facts.renameTo());
    add(text, "conditional", facts.conditional());
    add(text, "sources", facts.sources().stream().map(Name::toString).sorted().toList());
    add(text, "described", facts.described());
    add(text, "namespaces", facts.namespaces());
    add(text, "properties", facts.properties());
    add(text, "removed", facts.removedProperties());
    add(text, "named", new TreeSet<>(facts.namedMarkers()));
    add(text, "positional", facts.positionalMarkers());
    add(text, "replacesWhere", facts.replacesWhere());
    add(text, "inserts", facts.inserts().stream().map(i -> i.verb() + " " + i.target()).toList());
    ProcedureCall call = facts.call();
    if (call != null) {
      add(text, "procedure", call.procedure());
      add(text, "catalog", call.catalog());
      add(text, "arguments", new TreeMap<>(call.arguments()));
    }
    return text.toString();
  }

  private static void add(StringJoiner text, String label, Object value) {
    String shown = String.valueOf(value);
    if (shown.equals("true")) {
      text.add(label);
    } else if (!Set.of("null", "false", "0", "[]", "{}").contains(shown)) {
      text.add(label + "=" + shown);
    }
  }
}
