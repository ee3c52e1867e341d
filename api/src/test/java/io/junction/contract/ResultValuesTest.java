package io.junction.contract;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import org.junit.jupiter.api.Test;

class ResultValuesTest {
  @Test
  void negativeZeroKeepsItsSignWhereverItIs() {
    assertThat(Json.write(List.of(ResultValues.number(-0.0f), ResultValues.number(0.0))))
        .isEqualTo("[-0.0,0.0]");
    String rows = "[[-0.0,0.0,[-0.0],{\"a\":-0.0}]]";
    String page = "{\"rows\":" + rows + "}";

    assertThat(Json.write(ResultValues.read(rows))).isEqualTo(rows);
    assertThat(Json.write(Json.read(page, QueryResult.class).rows())).isEqualTo(rows);
    assertThat(Json.write(Json.read(page, RowPage.class).rows())).isEqualTo(rows);
  }

  @Test
  void aBareNanOrInfinityBecomesAString() {
    assertThat(Json.write(ResultValues.read("[NaN,{\"a\":-Infinity},1E+400]")))
        .isEqualTo("[\"NaN\",{\"a\":\"-Infinity\"},1E+400]");
  }

  @Test
  void allElseIsReadAsJacksonReadsIt() {
    String json = "[1,9007199254740993,99999999999999999999,1.50,4.9E-324,true,null,\"a\",{},[[]]]";
    assertThat(ResultValues.read(json)).isEqualTo(Json.read(json, JsonNode.class));
    assertThat(Json.write(ResultValues.read(json))).isEqualTo(json);
  }
}
