package io.junction.face;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.junction.contract.Json;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QueryParametersTest {
  private static final String TABLES = "/v1/main/namespaces/default/tables";
  private static final TableIdentifier NAME = TableIdentifier.of("default", "t");
  private static final Schema COLUMNS =
      new Schema(Types.NestedField.optional(1, "id", Types.IntegerType.get()));

  @RegisterExtension final Kit kit = new Kit();
  private Table table;

  @BeforeEach
  void createTable() {
    table = kit.catalog().createTable(NAME, COLUMNS);
  }

  @Test
  void aLoadGivesTheSnapshotsThatItAsksFor() throws Exception {
    table.newAppend().commit();
    table.manageSnapshots().createTag("first", table.currentSnapshot().snapshotId()).commit();
    table.newAppend().commit();
    table.newAppend().commit();

    assertThat(get(TABLES + "/t?snapshots=refs").at("/metadata/snapshots")).hasSize(2);
    assertThat(get(TABLES + "/t?snapshots=all").at("/metadata/snapshots")).hasSize(3);
    assertThat(get(TABLES + "/t?referenced-by=a%1Fv&newer=1").at("/metadata/snapshots")).hasSize(3);
    Table lazy = kit.open("lazy", Map.of("snapshot-loading-mode", "refs")).loadTable(NAME);
    lazy.newAppend().commit();
    assertThat(lazy.snapshots()).hasSize(4);
  }

  @Test
  void aListingComesInPagesThatADropDoesNotShift() throws Exception {
    List.of("a", "b")
        .forEach(name -> kit.catalog().createTable(TableIdentifier.of("default", name), COLUMNS));
    assertThat(get(TABLES + "?pageSize=2").findValuesAsText("name")).hasSize(3);

    JsonNode first = get(TABLES + "?pageSize=2&pageToken=");
    kit.catalog().dropTable(TableIdentifier.of("default", "a"), false);
    JsonNode last = get(TABLES + "?pageSize=2&pageToken=" + first.get("next-page-token").asText());

    assertThat(first.findValuesAsText("name")).containsExactly("a", "b");
    assertThat(last.findValuesAsText("name")).containsExactly("t");
    assertThat(last.hasNonNull("next-page-token")).isFalse();
  }

  @Test
  void icebergsClientFollowsThePages() throws Exception {
    List.of("a b", "é").forEach(name -> kit.catalog().createNamespace(Namespace.of(name)));

    assertThat(get("/v1/main/namespaces?pageSize=1&pageToken=").get("namespaces")).hasSize(1);
    assertThat(kit.open("paged", Map.of("rest-page-size", "1")).listNamespaces())
        .map(Namespace::toString)
        .containsExactly("a b", "default", "é");
  }

  @ParameterizedTest
  @CsvSource({
    "DELETE, /t?purgeRequested=1, purgeRequested",
    "DELETE, /t?purgeRequested=false&purgeRequested=true, more than once",
    "GET, /t?snapshots=none, snapshots",
    "GET, ?pageToken=&pageSize=0, pageSize",
    "GET, ?pageSize=many, pageSize"
  })
  void aValueThatCannotBeFollowedIsRefused(String method, String rest, String named)
      throws Exception {
    HttpResponse<String> answer = kit.send(method, TABLES + rest, true);

    assertThat(answer.statusCode()).isEqualTo(400);
    assertThat(answer.body()).contains(named);
    assertThat(kit.catalog().tableExists(NAME)).isTrue();
  }

  private JsonNode get(String path) throws Exception {
    return Json.read(kit.send("GET", path, true).body(), JsonNode.class);
  }
}
