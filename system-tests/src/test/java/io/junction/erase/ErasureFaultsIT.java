package io.junction.erase;

import static io.junction.erase.ErasureIT.receipt;
import static org.assertj.core.api.Assertions.assertThat;

import io.junction.contract.EraseRequest;
import io.junction.contract.Receipt;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.lab.Alone;
import io.junction.lab.Lake;
import io.junction.lab.SystemTest;
import io.junction.local.faults.Fault;
import io.junction.local.faults.FaultAction;
import io.junction.local.faults.Match;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** An erasure is cancelled, loses its worker, and loses the record of each stage once. */
@SystemTest
@Alone
@Order(Integer.MAX_VALUE) // It leaves the worker cold.
@SuppressWarnings("NullAway.Init")
class ErasureFaultsIT {
  /** To lose a stage's record is to crash at the worst time: with its work done, and unnoted. */
  private static final String LOSE_EVERY_OTHER_STAGE =
      """
      CREATE SEQUENCE public.stages;
      CREATE FUNCTION public.lose_stage() RETURNS trigger LANGUAGE plpgsql AS $$
      BEGIN
        IF nextval('public.stages') % 2 = 1 THEN RAISE query_canceled; END IF;
        RETURN NEW;
      END $$;
      CREATE TRIGGER lose_stage BEFORE UPDATE OF receipt ON junction.operations FOR EACH ROW
        WHEN (OLD.receipt ->> 'stage' <> NEW.receipt ->> 'stage') EXECUTE FUNCTION public.lose_stage()
      """;

  Lake lake;

  @Test
  void itSaysHowFarItGotOrGoesOnFromThere() throws SQLException {
    ValueSearch search = new ValueSearch(lake);
    lake.ok(
        "CREATE TABLE people AS SELECT * FROM VALUES (1, '%s'), (2, 'bo') AS v (id, email)"
            .formatted(search.value));
    EraseRequest erase = EraseRequest.of("people", "email = '" + search.value + "'").applied();

    Fault delete = holdDelete();
    Statement started = lake.client().tables().startErase(erase, "cancelled", Duration.ZERO);
    delete.awaitFired();
    lake.client().cancel(started.id());
    Statement cancelled = lake.await(started);
    delete.releaseAndAwait();
    assertThat(String.valueOf(cancelled.error())).contains("did not finish", "cancelled");
    assertThat(receipt(cancelled).stage()).isEqualTo(Receipt.Stage.STARTED);
    assertThat(lake.client().await(receipt(cancelled).deletes().get(0)).state())
        .isEqualTo(State.CANCELLED);
    assertThat(lake.rows("people", "id")).containsExactlyInAnyOrder("1", "2");

    Statement erased;
    try (Connection connection = lake.jdbc();
        var sql = connection.createStatement()) {
      sql.execute(LOSE_EVERY_OTHER_STAGE);
      try {
        delete = holdDelete();
        started = lake.client().tables().startErase(erase, "crashed", Duration.ZERO);
        delete.awaitFired();
        lake.worker().process().kill();
        lake.worker().process().start();
        delete.release();
        erased = lake.await(started).orThrow();
        try (ResultSet tries = sql.executeQuery("SELECT last_value FROM public.stages")) {
          tries.next();
          assertThat(tries.getInt(1)).as("five stages, each recorded twice").isEqualTo(10);
        }
      } finally {
        sql.execute("DROP FUNCTION public.lose_stage CASCADE; DROP SEQUENCE public.stages");
      }
    }

    assertThat(receipt(erased).stage()).isEqualTo(Receipt.Stage.FINISHED);
    assertThat(receipt(erased).rows()).isEqualTo(1);
    assertThat(lake.rows("people")).containsExactly("2|bo");
    assertThat(search.places()).isEmpty();
  }

  private Fault holdDelete() {
    return lake.faceFaults().once(Match.commit("people"), FaultAction.holdRequest());
  }
}
