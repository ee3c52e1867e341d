package io.junction.face;

import static org.assertj.core.api.Assertions.assertThat;

import io.javalin.Javalin;
import io.junction.commit.upstream.UpstreamGateway;
import io.junction.ledger.access.Caller;
import io.junction.ledger.access.Grants;
import io.junction.ledger.access.Secret;
import io.junction.ledger.access.Subject;
import io.junction.ledger.access.Tokens;
import io.junction.ledger.audit.Auditor;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Datasets;
import io.junction.ledger.index.Schemas;
import io.junction.ledger.operation.Attempts;
import io.junction.ledger.operation.Driver;
import io.junction.ledger.operation.Opening;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.slf4j.MDC;

class OperationLogTest {
  @RegisterExtension final Kit kit = new Kit();

  @Test
  void whatTheFaceLogsForAnAttemptCarriesItsOperationAndNothingLaterDoes() throws IOException {
    TableIdentifier name = TableIdentifier.of("default", "t");
    kit.catalog()
        .createTable(
            name, new Schema(Types.NestedField.optional(1, "id", Types.IntegerType.get())));
    UUID workspace = kit.workspace().id();
    Dataset table =
        kit.get(Datasets.class)
            .find(kit.get(Schemas.class).catalogs(workspace).get(0), "default", "t")
            .orElseThrow();
    Secret credential = Secret.mint(Secret.Kind.ATTEMPT);
    Caller.Token engine =
        new Caller.Token(kit.get(Grants.class).rightsOf(new Subject(kit.workspace(), "kit")), null);
    UUID id =
        kit.get(Attempts.class)
            .openLease(
                Opening.lease(
                    engine, table, new Driver.Lease(Duration.ofMinutes(5), 0, true, false)),
                credential);
    List<String> seen = new CopyOnWriteArrayList<>();
    UpstreamGateway watching =
        new UpstreamGateway(
            () -> {
              seen.add(String.valueOf(MDC.get("operation_id")));
              throw new IllegalArgumentException("There is no upstream.");
            },
            true);
    Javalin face =
        kit.startFace(
            binder -> {
              binder.bind(UpstreamGateway.class).toInstance(watching);
              binder.bind(Auditor.Mode.class).toInstance(Auditor.Mode.OFF);
            });
    try {
      String token = kit.get(Tokens.class).create(kit.workspace(), "kit", false).token();
      // Enough calls for each of the server's threads to serve both callers.
      for (int i = 0; i < 20; i++) {
        for (String secret : List.of(credential.text(), token)) {
          HttpURLConnection call =
              (HttpURLConnection)
                  URI.create(
                          "http://127.0.0.1:"
                              + face.port()
                              + "/v1/main/namespaces/default/tables/t")
                      .toURL()
                      .openConnection();
          call.setRequestProperty("Authorization", "Bearer " + secret);
          assertThat(call.getResponseCode()).isEqualTo(500);
        }
        assertThat(seen).containsExactly(id.toString(), "null");
        seen.clear();
      }
    } finally {
      face.stop();
    }
  }
}
