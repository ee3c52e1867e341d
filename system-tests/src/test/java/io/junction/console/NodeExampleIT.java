package io.junction.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.junction.lab.Lake;
import io.junction.lab.Needs;
import io.junction.lab.Outside;
import io.junction.lab.SideBySide;
import io.junction.lab.SystemTest;
import io.junction.lab.Tools;
import io.junction.local.Build;
import io.junction.local.faults.Fault;
import io.junction.local.faults.FaultAction;
import io.junction.local.faults.Faults;
import io.junction.local.faults.Match;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The backend in examples/node, with a fault proxy between it and the API. */
@SystemTest
@Needs("node")
@SideBySide
class NodeExampleIT {
  private static final String INSERT = "{\"tab\": \"1\", \"sql\": \"INSERT INTO t VALUES (1)\"}";

  @TempDir Path keys;
  Lake lake;
  private final Faults faults = new Faults();
  private Process node;

  @AfterEach
  void stop() {
    if (node != null) {
      node.destroyForcibly();
    }
    faults.close();
  }

  @Test
  void aLostReplyAndACrashWriteOnceAndASecondRunWritesAgain() throws Exception {
    lake.ok("CREATE TABLE t (id INT)");
    URI api = faults.proxyTo(lake.worker().api());
    Fault lost = faults.once(Match.request("POST", "/v1/statements"), FaultAction.dropReply());

    assertThat(start(api).post("/run", INSERT).status()).isEqualTo(503);
    assertThat(lost.timesFired()).isEqualTo(1);
    node.destroyForcibly().waitFor();
    Outside backend = start(api);
    Outside.Answer again = backend.post("/run", INSERT);

    assertThat(lake.rows("t")).containsExactly("1");
    assertThat(again.json().path("replayed").asBoolean()).isTrue();
    assertThat(keys).isEmptyDirectory();

    assertThat(backend.post("/run", INSERT).status()).isEqualTo(200);
    assertThat(backend.post("/run", INSERT, "Origin", api.toString()).status()).isEqualTo(403);
    assertThat(backend.post("/run", "{").status()).isEqualTo(400);
    assertThat(backend.post("/run", "{\"tab\": \"1\", \"sql\": \"SELEC\"}").body())
        .contains("plan-failed");
    assertThat(lake.rows("t")).containsExactly("1", "1");
  }

  private Outside start(URI api) throws IOException {
    ProcessBuilder command =
        new ProcessBuilder(Tools.get("node").toString(), "server.mjs")
            .directory(Build.root().resolve("examples/node").toFile())
            .redirectError(ProcessBuilder.Redirect.DISCARD);
    command
        .environment()
        .putAll(
            Map.of(
                "JUNCTION_URL",
                api.toString(),
                "JUNCTION_TOKEN",
                lake.token(),
                "PORT",
                "0",
                "KEYS_DIR",
                keys.toString()));
    node = command.start();
    String line = node.inputReader(UTF_8).readLine();
    assertThat(line).startsWith("Listening on ");
    return new Outside(URI.create(line.substring("Listening on ".length())), null);
  }
}
