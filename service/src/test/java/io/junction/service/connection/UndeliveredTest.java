package io.junction.service.connection;

import static org.assertj.core.api.Assertions.assertThat;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.StatementRequest;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.CompletionException;
import org.junit.jupiter.api.Test;

class UndeliveredTest {
  private static final StatementRequest INSERT = StatementRequest.of("INSERT INTO t VALUES (1)");

  private final Undelivered writes = new Undelivered();
  private final Undelivered.Sending first = writes.send(INSERT);
  private final UUID id = UUID.randomUUID();

  @Test
  void aRepeatIsTheSameRequestUntilTheOutcomeIsDelivered() {
    writes.accepted(first, id);
    Undelivered.Sending repeat = writes.send(INSERT.withTimeout(Duration.ofSeconds(5)));

    assertThat(repeat.key()).isEqualTo(first.key());
    assertThat(repeat.timeoutSeconds()).isEqualTo(INSERT.timeoutSeconds());
    writes.delivered(id);
    assertThat(writes.send(INSERT).key()).isNotEqualTo(first.key());
  }

  @Test
  void theTextAloneIsNoKey() {
    assertThat(new Undelivered().send(INSERT).key()).isNotEqualTo(first.key());
    assertThat(writes.send(INSERT.inNamespace("sales")).key()).isNotEqualTo(first.key());
    assertThat(writes.send(INSERT.inTransaction("a")).key()).isNotEqualTo(first.key());
  }

  @Test
  void anUnknownOutcomeKeepsItsKeyThroughALaterRefusal() {
    writes.failed(first, new CompletionException(new JunctionException(ErrorCode.UNAVAILABLE, "")));
    writes.failed(writes.send(INSERT), new JunctionException(ErrorCode.BUSY, ""));

    assertThat(writes.send(INSERT).key()).isEqualTo(first.key());
  }

  @Test
  void aRefusalIsAnOutcome() {
    writes.failed(first, new CompletionException(JunctionException.invalid("")));

    assertThat(writes.send(INSERT).repeat()).isFalse();
  }
}
