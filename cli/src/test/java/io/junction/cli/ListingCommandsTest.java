package io.junction.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.client.FakeServer;
import io.junction.client.Samples;
import io.junction.contract.ErrorCode;
import io.junction.contract.Json;
import io.junction.contract.JunctionException;
import io.junction.contract.Parameters;
import io.junction.contract.Position;
import io.junction.contract.Problem;
import io.junction.contract.QueryResult;
import io.junction.contract.SchemaList;
import io.junction.contract.Statement;
import io.junction.contract.StatementPage;
import io.junction.contract.TablePage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ListingCommandsTest {
  private FakeShell shell;

  @BeforeEach
  void open(@TempDir Path directory) throws IOException {
    shell = new FakeShell(directory);
  }

  @AfterEach
  void close() {
    shell.close();
  }

  @Test
  void tablesAreListedToTheLastPage() {
    shell.server.answer(
        new TablePage(List.of(table("a")), "/v1/tables?after=main.s.a"),
        new TablePage(List.of(table("b")), null),
        new SchemaList(List.of(new SchemaList.Entry("main.s", "main", "s", true))));

    assertThat(shell.run("tables", "--schema", "s", "--columns").out())
        .contains("main.s.a", "main.s.b", "id INT");
    assertThat(shell.server.lines().get(0)).endsWith("/v1/tables?schema=s&columns=true");
    assertThat(shell.run("schemas", "--json").json().at("/schemas/0/is_default").asBoolean())
        .isTrue();
  }

  @Test
  void runningQueriesAreListed() {
    shell.server.answer(new StatementPage(List.of(Samples.running(Samples.ID)), null));

    assertThat(shell.run("queries", "--running").out()).contains(Samples.ID.toString(), "running");
    assertThat(shell.server.last().line()).endsWith("/v1/statements?kind=query&state=running");
  }

  @Test
  void aCutResultSaysSoHoweverItIsShown() {
    Statement cut =
        Samples.query(
            new QueryResult(
                List.of(new QueryResult.Column("a", "INT")), List.of(), null, 0L, true));
    shell.server.answer(cut, cut);
    String id = Samples.ID.toString();

    assertThat(shell.run("status", id).out()).contains("more rows");
    assertThat(shell.run("status", id, "--json").json().at("/result/truncated").asBoolean())
        .isTrue();
  }

  @Test
  void aRefusalShowsItsPosition() {
    JunctionException refusal =
        new JunctionException(ErrorCode.UNRESOLVED_TABLE, "No t.").at(new Position(2, 7));
    shell.server.answer(
        new FakeServer.Reply(refusal.code().status(), Json.write(Problem.of(refusal)), null));

    assertThat(shell.run("sql", "SELECT * FROM t").err()).contains("at line 2, column 7: No t.");
  }

  @Test
  void aListIsWrittenInJson() {
    assertThat(ParameterOptions.parse(List.of("ids:list=[1, \"a\"]", "none:LIST=[]")))
        .isEqualTo(Parameters.byName(Map.of("ids", List.of(1, "a"), "none", List.of())));
    for (String wrong : List.of("1,2", "7", "[1] [2]", "")) {
      assertThatThrownBy(() -> ParameterOptions.parse(List.of("ids:LIST=" + wrong)))
          .hasMessageContaining("written in JSON");
    }
  }

  private static TablePage.Entry table(String name) {
    List<QueryResult.Column> columns = List.of(new QueryResult.Column("id", "INT"));
    return new TablePage.Entry("main.s." + name, "table", "main", "s", name, columns);
  }
}
