package io.junction.workflows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import io.junction.contract.JunctionException;
import io.junction.contract.StatementRequest;
import io.temporal.api.common.v1.Payload;
import io.temporal.api.failure.v1.Failure;
import io.temporal.common.converter.DataConverter;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PayloadKeysTest {
  private static final StatementRequest REQUEST =
      StatementRequest.of("UPDATE t SET pin = :pin").withParameters(Map.of("pin", "żółw-4711"));

  @Test
  void everyStageOfARolloutReadsWhatTheStagesBeforeItWrote() {
    List<DataConverter> stages =
        List.of(
            Payloads.converter(),
            with("none," + key("a")),
            with(key("a")),
            with(key("a") + ", " + key("b")),
            with(key("b") + "," + key("a")),
            with("none," + key("b") + "," + key("a")));
    List<Payload> written = stages.stream().map(s -> s.toPayload(REQUEST).orElseThrow()).toList();

    assertThat(written)
        .map(p -> p.getMetadataOrDefault("encryption-key-id", ByteString.EMPTY).toStringUtf8())
        .containsExactly("", "", "a", "a", "b", "");
    assertThat(written)
        .map(p -> p.getData().toStringUtf8().contains("4711"))
        .containsExactly(true, true, false, false, false, true);
    assertThat(written.get(2)).isNotEqualTo(written.get(3));
    for (int reader = 0; reader < stages.size(); reader++) {
      // A rolling restart runs each stage beside the next.
      for (Payload payload : written.subList(0, Math.min(reader + 2, stages.size()))) {
        assertThat(read(stages.get(reader), payload)).isEqualTo(REQUEST);
      }
    }
  }

  @Test
  void aFailureKeepsItsCodeAndHidesItsWords() {
    DataConverter converter = with(key("a"));
    JunctionException refusal = JunctionException.invalid("Syntax error at '4711-pin'");

    Failure stored = converter.exceptionToFailure(Failures.refused(refusal));

    assertThat(stored.toString()).contains("invalid-request").doesNotContain("4711-pin");
    assertThat(Failures.refusal(converter.failureToException(stored)).orElseThrow())
        .hasMessage(refusal.getMessage());
  }

  @Test
  void aMissingOrWrongKeyAndAChangedPayloadAreNamed() {
    Payload payload = with(key("a")).toPayload(REQUEST).orElseThrow();
    byte[] changed = payload.getData().toByteArray();
    changed[20] ^= 1;

    assertThatThrownBy(() -> read(with(key("b")), payload))
        .hasMessageContaining("key a, which is not among");
    assertThatThrownBy(() -> read(with("a" + key("b").substring(1)), payload))
        .hasMessageContaining("another key");
    assertThatThrownBy(
            () ->
                read(
                    with(key("a")),
                    payload.toBuilder().setData(ByteString.copyFrom(changed)).build()))
        .hasMessageContaining("was changed");
    assertThatThrownBy(() -> read(with(key("a")), payload.toBuilder().clearData().build()))
        .hasMessageContaining("cut short");
  }

  @Test
  void aMalformedListIsRefusedWithoutQuotingAKey() {
    String bare = key("a").substring(2);
    for (String list :
        List.of(
            "",
            bare,
            bare + ":a",
            "a:" + bare.substring(4),
            key("a") + ",",
            key("a") + "," + key("a"),
            key("a") + ",none")) {
      assertThatThrownBy(() -> PayloadKeys.parse(list))
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageNotContaining(bare.substring(4, 20));
    }
  }

  private static StatementRequest read(DataConverter converter, Payload payload) {
    return converter.fromPayload(payload, StatementRequest.class, StatementRequest.class);
  }

  private static DataConverter with(String keys) {
    return Payloads.converter(PayloadKeys.parse(keys));
  }

  private static String key(String name) {
    return name + ":" + Base64.getEncoder().encodeToString(name.repeat(32).getBytes(UTF_8));
  }
}
