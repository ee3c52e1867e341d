package io.junction.workflows;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.junction.contract.Json;
import io.junction.temporal.SearchKeys;
import io.temporal.api.enums.v1.IndexedValueType;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowClientOptions;
import io.temporal.testing.TestEnvironmentOptions;
import io.temporal.testing.TestWorkflowEnvironment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.TestInfo;

/**
 * A Temporal test environment whose histories can be checked in. With {@code -Dhistories.record},
 * each test writes its history unless that file exists: a recorded history is never replaced.
 */
public final class Recordings {
  static final Path DIRECTORY = Path.of("src/test/resources/histories");

  private Recordings() {}

  public static TestWorkflowEnvironment environment() {
    TestEnvironmentOptions.Builder options =
        TestEnvironmentOptions.newBuilder()
            .setUseTimeskipping(false)
            .setWorkflowClientOptions(
                WorkflowClientOptions.newBuilder()
                    .setIdentity("test")
                    .setDataConverter(Payloads.converter())
                    .build());
    SearchKeys.all()
        .forEach(
            key ->
                options.registerSearchAttribute(
                    key.getName(), IndexedValueType.INDEXED_VALUE_TYPE_KEYWORD));
    return TestWorkflowEnvironment.newInstance(options.build());
  }

  /** Records the history if asked to, and requires that the test has a recording. */
  public static void keep(WorkflowClient client, String workflowId, TestInfo test)
      throws IOException {
    Path file = DIRECTORY.resolve(test.getTestMethod().orElseThrow().getName() + ".json");
    if (System.getProperty("histories.record") != null && !Files.exists(file)) {
      Files.createDirectories(DIRECTORY);
      JsonNode history =
          Json.read(
              client.fetchHistory(workflowId, firstRun(client, workflowId)).toJson(false),
              JsonNode.class);
      history
          .findParents("stackTrace")
          .forEach(failure -> ((ObjectNode) failure).remove("stackTrace"));
      Files.writeString(
          file,
          history
              .get("events")
              .valueStream()
              .map(JsonNode::toString)
              .collect(joining(",\n", "{\"events\": [\n", "\n]}\n")));
    }
    assertThat(file).as("record this path with -Dhistories.record").exists();
  }

  private static String firstRun(WorkflowClient client, String workflowId) {
    return client
        .fetchHistory(workflowId)
        .getEvents()
        .get(0)
        .getWorkflowExecutionStartedEventAttributes()
        .getFirstExecutionRunId();
  }
}
