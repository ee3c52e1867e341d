package io.junction.service.gate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.contract.ErrorCode;
import io.junction.contract.Json;
import io.junction.contract.JunctionException;
import io.junction.contract.Parameter;
import io.junction.contract.Position;
import io.junction.contract.StatementRequest;
import io.junction.engine.Scope;
import io.junction.engine.spark.Literals;
import io.junction.ledger.access.Role;
import io.junction.ledger.access.Subject;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The positions of the gate's refusals, and list parameters. */
class GateRequestsTest extends GateFixture {
  @Test
  void aRefusalIsAtTheNameOrMarker() {
    grants.grant("ana", Role.READER, orders);
    grants.grant("ana", Role.READER, view(home, "v", "SELECT *\nFROM sales.prices"));

    assertAt(2, 11, "SELECT nope,\n '😀' FROM nope");
    assertAt(1, 16, "\uFEFFSELECT * FROM nope");
    assertAt(1, 13, "INSERT INTO orders VALUES (1)");
    assertAt(1, 16, "SHOW TABLES IN nope");
    assertAt(1, 13, "SELECT '😀', :missing");
    // At the view, although its text has a position of its own.
    assertAt(1, 27, "SELECT * FROM orders JOIN v");
    // A hidden table has the position of an absent one.
    assertAt(1, 15, "SELECT * FROM sales.prices");
    assertAt(1, 15, "SELECT * FROM sales.absent");
  }

  @Test
  void inAScriptTheMessageMovesWithThePosition() {
    JunctionException first = refusal("SELECT 1 2").inStatement(3, new Position(4, 10));
    assertThat(first.position()).isEqualTo(new Position(4, 19));
    assertThat(first.statement()).isEqualTo(3);
    assertThat(first.detail()).startsWith("Statement 3: ").contains(" at line 4, column 19:");

    assertThat(refusal("SELECT 1\n2").inStatement(3, new Position(4, 10)).position())
        .isEqualTo(new Position(5, 1));
  }

  @Test
  void theItemsOfAListStayValuesUnderNamesOfTheirOwn() {
    String text = "') OR 1=1 --";
    StatementRequest request =
        StatementRequest.of("SELECT :item1 FROM orders WHERE id IN (:ids)")
            .withParameters(Map.of("ids", List.of(text, 2), "item1", 7));

    Scope scope = admit("owner", request);

    assertThat(scope.sql()).isEqualTo("SELECT :item1 FROM orders WHERE id IN ( :item2 , :item3 )");
    assertThat(Literals.arguments(scope.parameters()))
        .hasSize(3)
        .hasEntrySatisfying("item1", value -> assertThat(value.value()).isEqualTo(7))
        .hasEntrySatisfying("item2", value -> assertThat(value.value()).isEqualTo(text));
    assertThat(Json.read(Json.write(request), StatementRequest.class)).isEqualTo(request);
  }

  @Test
  void anItemIsCheckedAndZonedAsASingleValueIs() {
    StatementRequest request = StatementRequest.of("SELECT 1 WHERE now() IN (?)");
    List<Parameter> times = List.of(new Parameter("TIMESTAMP", "2026-07-01 02:00:00"));

    Scope scope =
        admit(
            "owner", request.withParameters(List.of(times)).inTimeZone(ZoneId.of("Europe/Berlin")));

    assertThat(scope.parameters().positional().get(0).items())
        .containsExactly(new Parameter("TIMESTAMP", "2026-07-01T00:00:00Z"));
    List<Object> wrong = List.of(1, new Parameter("DATE", "soon"));
    assertRefused("owner", request.withParameters(List.of(wrong)), ErrorCode.INVALID_REQUEST)
        .contains("number 1, item 2,", "DATE");
    assertThatThrownBy(() -> Parameter.of(List.of(List.of(1))))
        .hasMessageContaining("further lists");
    StatementRequest large = request.withParameters(List.of(List.of("x".repeat(1 << 20))));
    assertThatThrownBy(large::checkSize).hasMessageContaining("1 MiB");
  }

  @Test
  void aListIsNotTakenForAnArgumentThatACallLeftOut() {
    StatementRequest call =
        StatementRequest.of("CALL system.remove_orphan_files(table => 'orders', dry_run => :dry)")
            .withParameters(Map.of("dry", List.of(true)));

    assertThatThrownBy(() -> part(Calls.class).read(new Subject(workspace, "owner"), call))
        .hasMessageContaining("takes no list");
  }

  @Test
  void maxRowsIsChecked() {
    StatementRequest query = StatementRequest.of("SELECT 1");

    assertThatThrownBy(() -> RequestRules.check(null, query.withMaxRows(-1)))
        .hasMessageContaining("\"max_rows\" is 0 or more");
    assertThat(Json.write(query)).as("stored hashes stay valid").doesNotContain("max_rows");
  }

  private void assertAt(int line, int column, String sql) {
    assertThat(refusal(sql).position()).as("%s", sql).isEqualTo(new Position(line, column));
  }

  private JunctionException refusal(String sql) {
    try {
      admit("ana", sql);
    } catch (JunctionException e) {
      return e;
    }
    throw new AssertionError("Not refused: " + sql);
  }
}
