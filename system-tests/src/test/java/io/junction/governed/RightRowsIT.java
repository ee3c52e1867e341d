package io.junction.governed;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.junction.contract.AffectedRows;
import io.junction.contract.MaintenanceTask;
import io.junction.contract.Outcome;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import io.junction.lab.SideBySide;
import io.junction.rows.RowSearch;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Queries and writes meet exactly the rows that their condition matches. Writes count them exactly,
 * and can be undone. The system properties {@code rows.seed} and {@code rows.cases} choose other or
 * more cases.
 */
@SideBySide
class RightRowsIT extends Governed {
  private static final int CASES_PER_TABLE = 5;

  @Test
  @Timeout(value = 4, unit = TimeUnit.HOURS)
  void statementsAgreeWithInlineValues() throws InterruptedException, ExecutionException {
    long seed = Long.getLong("rows.seed", 2);
    int cases = Integer.getInteger("rows.cases", 20);
    System.out.println("Right rows: -Drows.seed=" + seed + " -Drows.cases=" + cases);
    ExecutorService threads = Executors.newFixedThreadPool(3);
    try {
      List<Future<List<String>>> runs =
          IntStream.range(0, cases / CASES_PER_TABLE)
              .mapToObj(
                  table ->
                      threads.submit(
                          () -> new RowSearch(new Api(table), seed).misses(table, CASES_PER_TABLE)))
              .toList();
      for (Future<List<String>> run : runs) {
        // A long run shows its misses as it goes.
        run.get().forEach(System.out::println);
        run.get().forEach(miss -> soft.fail("%s", miss));
      }
    } finally {
      threads.shutdownNow();
    }
  }

  private final class Api implements RowSearch.Engine {
    private Statement lastWrite;
    private List<String> beforeLastWrite;
    private String toCompact;

    /** Every second table is compacted before its first case. */
    Api(int table) {
      toCompact = table % 2 == 1 ? "t" + table : null;
    }

    @Override
    public void run(String sql) {
      lake.ok(sql);
    }

    @Override
    public List<String> query(String sql) {
      return lake.query(sql);
    }

    @Override
    public List<String> evaluate(String sql) {
      if (toCompact != null) {
        StatementRequest compact = StatementRequest.maintain(toCompact, MaintenanceTask.COMPACT);
        toCompact = null;
        assertThat(succeeded(lake.client(), compact).maintenance().get(0).note())
            .doesNotContain("could not", "did not");
      }
      return lake.query(sql);
    }

    @Override
    public RowSearch.Counts write(String table, String sql) {
      beforeLastWrite = marks(table);
      lastWrite = lake.ok(sql);
      assertThat(lake.query("SELECT id, mark FROM " + table))
          .containsExactlyInAnyOrderElementsOf(marks(table));
      AffectedRows rows = requireNonNull(lastWrite.affectedRows(), "The write has no count.");
      return new RowSearch.Counts(rows.inserted(), rows.updated(), rows.deleted());
    }

    /** Read past Junction. Bare Spark reads some values wrongly, but not these. */
    private List<String> marks(String table) {
      return lake.rows(table, "id, mark");
    }

    @Override
    public void undo(String table) {
      if (lastWrite.outcome() != Outcome.NO_OP) {
        assertThat(lake.client().undo(lastWrite.id()).error()).isNull();
      }
      assertThat(marks(table)).containsExactlyInAnyOrderElementsOf(beforeLastWrite);
    }
  }
}
