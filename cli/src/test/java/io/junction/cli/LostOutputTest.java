package io.junction.cli;

import static io.junction.client.Samples.ID;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.junction.cli.FakeShell.Result;
import io.junction.client.FakeServer.Reply;
import io.junction.client.Samples;
import io.junction.contract.Json;
import io.junction.contract.Tenancy;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.stream.Stream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Standard output that cannot be written, as on a full disk. */
@Timeout(60)
class LostOutputTest {
  static Stream<Arguments> commands() {
    Object row = Samples.query(Samples.page("[[\"1\", \"a\"]]", null));
    Object token = new Tenancy.TokenInfo(ID, "bo", true, Instant.EPOCH, null, "s3cret");
    ObjectNode dryRun = Json.mapper().valueToTree(Samples.committed(ID));
    dryRun.put("dry_run", true).put("outcome", "no_op").remove("snapshot_id");
    return Stream.of(
        Arguments.of("sql INSERT --dry-run", dryRun, Exit.FAILED),
        Arguments.of("table rows t --stream", row, Exit.FAILED),
        Arguments.of("sql SELECT", row, Exit.FAILED),
        Arguments.of("sql SELECT --json", row, Exit.FAILED),
        Arguments.of("token create bo --workspace w", token, Exit.FAILED),
        Arguments.of("sql INSERT", Samples.committed(ID), Exit.SUCCESS),
        Arguments.of("sql INSERT --json", Samples.committed(ID), Exit.SUCCESS),
        Arguments.of("sql INSERT --no-wait", Samples.running(ID), Exit.UNKNOWN),
        Arguments.of("status " + ID, Samples.committed(ID), Exit.SUCCESS),
        Arguments.of(
            "operation close " + ID + " --outcome committed", Samples.committed(ID), Exit.SUCCESS),
        Arguments.of("cancel " + ID, Samples.cancelled(ID), Exit.SUCCESS));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("commands")
  void isReportedAndNeverChangesAWritesStatus(
      String command, Object answer, int exit, @TempDir Path directory) throws IOException {
    try (FakeShell shell = new FakeShell(directory)) {
      shell.server.otherwise(request -> Reply.ok(answer));
      shell.diskFull = true;

      Result result = shell.run(command.split(" ", -1));

      assertThat(result.err()).containsOnlyOnce("was not written: No space left on device.");
      assertThat(result.exit()).isEqualTo(exit);
    }
  }
}
