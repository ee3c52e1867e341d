package io.junction.worker.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.contract.OperationRequests;
import io.junction.contract.RowCap;
import io.junction.contract.Tenancy;
import io.junction.contract.Upkeep;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BodiesTest {
  @ParameterizedTest
  @ValueSource(strings = {"", " ", "\\t", "null", " null ", "NULL"})
  void textThatSaysNothingIsNotAFieldLeftOut(String text) {
    assertRefused(Submission.class, "dry_run", text);
    assertRefused(Submission.class, "max_affected_rows", text);
    assertRefused(Submission.class, "timeout_seconds", text);
    assertRefused(Submission.class, "parameters", text);
    assertRefused(TaskOptions.class, "dry_run", text);
    assertRefused(Tenancy.WorkspaceChange.class, "max_affected_rows", text);
    assertRefused(Tenancy.TableChange.class, "tags", text);
    assertRefused(Tenancy.TableChange.class, "origin", text);
    assertRefused(OperationRequests.Open.class, "attributable", text);
    assertRefused(OperationRequests.Close.class, "snapshot_id", text);
    assertRefused(Upkeep.ReconcileRequest.class, "id", text);
  }

  @Test
  void nullsQuotedValuesAndEmptyTextAreRead() {
    assertThat(
            read(
                "{'dry_run': 'true', 'max_affected_rows': '5', 'wait_seconds': null}",
                TaskOptions.class))
        .isEqualTo(new TaskOptions(null, null, true, 5L, null));
    assertThat(
            read("{'outcome': 'committed', 'snapshot_id': '-7'}", OperationRequests.Close.class)
                .snapshotId())
        .isEqualTo(-7);
    assertThat(read("{'max_affected_rows': null}", Tenancy.WorkspaceChange.class).maxAffectedRows())
        .isEqualTo(RowCap.NONE);
    assertThat(read("{'classification': ''}", Tenancy.TableChange.class).classification())
        .isEmpty();
    assertThat(read("{'origin': {'origin_id': ''}}", Tenancy.TableChange.class).origin().originId())
        .isEmpty();
    assertThat(
            read("{'sql': 'null', 'parameters': ['', 'null']}", Submission.class)
                .request()
                .parameters()
                .values())
        .extracting(parameter -> parameter.value())
        .containsExactly("", "null");
  }

  private static void assertRefused(Class<? extends Record> type, String field, String text) {
    assertThatThrownBy(
            () -> read("{'" + field + "': '" + text + "'}", type), "%s of %s", field, type)
        .hasMessageStartingWith("invalid-request: \"" + field + "\"")
        .hasMessageNotContaining("missing");
  }

  private static <T extends Record> T read(String json, Class<T> type) {
    return Bodies.read(json.replace('\'', '"').getBytes(UTF_8), type);
  }
}
