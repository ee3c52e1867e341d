package io.junction.face;

import static org.assertj.core.api.Assertions.assertThat;

import io.junction.ledger.db.Database;
import io.junction.ledger.index.CatalogEntry;
import io.junction.ledger.index.SchemaEntry;
import io.junction.ledger.index.Schemas;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import org.apache.iceberg.catalog.Namespace;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NamespacesTest {
  private static final String ROUTE = "/v1/main/namespaces";
  private static final String BLOCKS_ANOTHER =
      "SELECT count(*) > 0 FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY (pg_blocking_pids(pid))";

  @RegisterExtension final Kit kit = new Kit();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ''                  | {"namespace": ["sales"], "properties": {"a": null}}
          /default/properties | {"updates": {"a": null}}
          /default/properties | {"removals": [null]}
          """)
  void aNullAmongThePropertiesIsRefusedAndChangesNothing(String path, String body)
      throws Exception {
    HttpResponse<String> answer = kit.send("POST", ROUTE + path, body, true);

    assertThat(answer.statusCode()).isEqualTo(400);
    assertThat(kit.catalog().listNamespaces()).containsExactly(Namespace.of("default"));
    assertThat(kit.catalog().loadNamespaceMetadata(Namespace.of("default")))
        .containsOnlyKeys("location");
  }

  @Test
  void aDropThatAnotherOvertakesIsNotCommitted() throws Exception {
    kit.catalog().createNamespace(Namespace.of("sales"));
    CatalogEntry main = kit.get(Schemas.class).catalogs(kit.workspace().id()).get(0);
    SchemaEntry sales = kit.get(Schemas.class).find(main, "sales").orElseThrow();
    FutureTask<HttpResponse<String>> second =
        new FutureTask<>(() -> kit.send("DELETE", ROUTE + "/sales", true));

    kit.get(Database.class)
        .inTransaction(
            h -> {
              kit.get(Schemas.class).drop(sales);
              new Thread(second).start();
              while (!second.isDone() && !h.select(BLOCKS_ANOTHER).mapTo(Boolean.class).one()) {
                LockSupport.parkNanos(Duration.ofMillis(10).toNanos());
              }
            });

    assertThat(second.get().statusCode()).isEqualTo(404);
    List<String> verbs =
        kit.get(Database.class)
            .query(
                h ->
                    h.select(
                            "SELECT verb FROM operations WHERE workspace_id = ?",
                            kit.workspace().id())
                        .mapTo(String.class)
                        .list());
    assertThat(verbs).containsExactly("CREATE SCHEMA");
  }
}
