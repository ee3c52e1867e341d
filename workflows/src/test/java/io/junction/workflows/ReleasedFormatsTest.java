package io.junction.workflows;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.protobuf.ByteString;
import io.junction.contract.Actor;
import io.junction.contract.Json;
import io.junction.contract.Statement;
import io.junction.protocol.WorkflowIds;
import io.junction.protocol.WriteRequest;
import io.junction.temporal.TaskQueues;
import io.junction.workflows.upkeep.UpkeepProtocols;
import io.junction.workflows.write.StatusWorkflow;
import io.junction.workflows.write.WriteWorkflow;
import io.temporal.api.common.v1.Payload;
import io.temporal.common.converter.DataConverter;
import io.temporal.common.metadata.POJOWorkflowImplMetadata;
import io.temporal.common.metadata.POJOWorkflowInterfaceMetadata;
import io.temporal.common.metadata.POJOWorkflowMethodMetadata;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** What released starters send and wait for. The samples are payloads that a release wrote. */
class ReleasedFormatsTest {
  private final DataConverter converter = Payloads.converter();

  @Test
  void theNamesStay() {
    assertThat(TaskQueues.WRITES).isEqualTo("junction-writes");
    assertThat(WorkflowIds.of(new UUID(0, 1))).isEqualTo("write-" + new UUID(0, 1));
    assertThat(methods(WriteWorkflow.class))
        .map(POJOWorkflowMethodMetadata::getName)
        .contains("Write", "wake", "cancel");
    assertThat(POJOWorkflowImplMetadata.newInstance(UpkeepProtocols.class).getWorkflowMethods())
        .map(POJOWorkflowMethodMetadata::getName)
        .contains("Ratify", "Reconcile", "Census", "Adopt", "Forget", "Prune", "Purge");
    assertThat(methods(StatusWorkflow.class))
        .singleElement()
        .satisfies(
            status -> {
              assertThat(status.getName()).isEqualTo("Status");
              assertThat(status.getWorkflowMethod().getParameterTypes())
                  .containsExactly(Actor.class, UUID.class, int.class);
            });
  }

  @Test
  void anInputKeepsEveryField() throws IOException {
    assertRoundTrips("released-inputs.jsonl", WriteRequest.class);
  }

  @Test
  void aResultKeepsEveryField() throws IOException {
    assertRoundTrips("released-results.jsonl", Statement.class);
  }

  private <T> void assertRoundTrips(String file, Class<T> type) throws IOException {
    List<String> samples = Files.readAllLines(Path.of("src/test/resources", file));
    assertThat(samples).isNotEmpty();
    for (String sample : samples) {
      Payload released =
          Payload.newBuilder()
              .putMetadata("encoding", ByteString.copyFromUtf8("json/plain"))
              .setData(ByteString.copyFromUtf8(sample))
              .build();
      Payload today =
          converter.toPayload(converter.fromPayload(released, type, type)).orElseThrow();

      assertHolds(
          Json.read(sample, JsonNode.class),
          Json.read(today.getData().toStringUtf8(), JsonNode.class),
          file);
    }
  }

  /** Today's may have more fields. */
  private static void assertHolds(JsonNode released, JsonNode today, String where) {
    if (released.isObject()) {
      released
          .properties()
          .forEach(
              field ->
                  assertHolds(
                      field.getValue(), today.path(field.getKey()), where + " " + field.getKey()));
    } else {
      assertThat(today).as(where).isEqualTo(released);
    }
  }

  private static List<POJOWorkflowMethodMetadata> methods(Class<?> workflow) {
    return POJOWorkflowInterfaceMetadata.newInstance(workflow).getMethodsMetadata();
  }
}
