package io.junction.writes;

import static org.assertj.core.api.Assertions.assertThat;

import io.junction.contract.ErrorCode;
import io.junction.contract.Outcome;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import io.junction.lab.Lake;
import java.time.Duration;

/** The two ways to stop a write, and how each ends when nothing lands. */
enum Stop {
  CANCEL(State.CANCELLED, ErrorCode.CANCELLED),
  TIMEOUT(State.FAILED, ErrorCode.TIMEOUT);

  private final State state;
  private final ErrorCode code;

  Stop(State state, ErrorCode code) {
    this.state = state;
    this.code = code;
  }

  Statement start(Lake lake, String sql, int timeoutSeconds) {
    Duration timeout = Duration.ofSeconds(this == TIMEOUT ? timeoutSeconds : 600);
    return lake.client().submit(StatementRequest.of(sql).withTimeout(timeout), null, Duration.ZERO);
  }

  Statement end(Lake lake, Statement statement) {
    if (this == CANCEL) {
      lake.client().cancel(statement.id());
    }
    return lake.await(statement);
  }

  void assertStops(Lake lake, Statement statement) {
    Statement ended = end(lake, statement);
    assertThat(ended.state()).isEqualTo(state);
    assertThat(ended.error().code()).isEqualTo(code);
    assertThat(ended.outcome()).isEqualTo(Outcome.ABORTED);
  }
}
