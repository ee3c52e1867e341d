package io.junction.sql.engine;

import io.junction.sql.facts.Argument;
import io.junction.sql.facts.Evaluation;
import io.junction.sql.facts.FactReader;
import io.junction.sql.facts.Facts;
import io.junction.sql.facts.Reading;
import io.junction.sql.facts.Script;
import io.junction.sql.facts.SessionCommand;
import io.junction.sql.facts.SqlRefusal;
import io.junction.sql.facts.TableColumns;
import io.junction.sql.facts.Template;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;
import org.apache.spark.SparkBuildInfo;
import org.apache.spark.sql.catalyst.analysis.UnresolvedInlineTable;
import org.apache.spark.sql.catalyst.plans.logical.InsertIntoStatement;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;

/**
 * The entry point inside the engine's class loader. It parses on threads of its own, which bounds
 * both the stack of one parse and the number of parse trees in memory.
 */
public final class EngineReader implements FactReader {
  /** Well above what {@link Budget#MAX_DEPTH} levels need. */
  private static final long STACK_BYTES = 32L << 20;

  /** Longer texts are parsed one at a time, and short ones never wait behind them. */
  private static final int LONG_TEXT = 32 << 10;

  static final int MAX_PARSED_TEXT = 1 << 20;
  private static final int MAX_PASTED_TEXT = 2 << 20;

  private static final List<String> WARM_UP =
      List.of(
          "WITH c AS (SELECT a, count(*) AS n FROM s.t WHERE b IN (1, 2.5) GROUP BY a)"
              + " SELECT CAST(c.a AS STRING), CASE WHEN n > 1 THEN 'x' END FROM c"
              + " JOIN u ON c.a = u.a WHERE d < DATE '2026-01-01' + INTERVAL 1 DAY"
              + " ORDER BY 1 LIMIT 5",
          "INSERT INTO t VALUES (1, 'a', TIMESTAMP '2026-01-01 00:00:00'), (:n, NULL, NULL)",
          "UPDATE t SET a = a + ? WHERE b = ?",
          "DELETE FROM t WHERE a <> 1",
          "MERGE INTO t USING s ON t.a = s.a WHEN MATCHED THEN UPDATE SET *"
              + " WHEN NOT MATCHED THEN INSERT *",
          "CREATE TABLE t (a BIGINT, b DECIMAL(9, 2)) USING iceberg PARTITIONED BY (bucket(4, a))",
          "ALTER TABLE t ADD PARTITION FIELD bucket(4, a)",
          "SELECT FROM WHERE (");

  private final ExecutorService shortTexts = Executors.newFixedThreadPool(2, EngineReader::thread);
  private final ExecutorService longTexts = Executors.newFixedThreadPool(1, EngineReader::thread);
  private final PlanParser parser;
  private final InsertEvaluator evaluator;
  private @Nullable CompletableFuture<Void> evaluatorLoaded;

  public EngineReader(Map<String, String> settings) {
    try {
      parser = await(shortTexts.submit(() -> start(settings)));
    } catch (RuntimeException | Error e) {
      close();
      throw e;
    }
    evaluator = new InsertEvaluator(parser);
  }

  private static PlanParser start(Map<String, String> settings) {
    EngineLog.silence();
    SQLConf conf = new SQLConf();
    settings.forEach(conf::setConfString);
    // The gate computes nothing. Evaluating VALUES early, as the engine does, only folds rows of
    // constants, so both still see the same tables and functions.
    conf.setConfString("spark.sql.parser.eagerEvalOfUnresolvedInlineTable", "false");
    SQLConf.setSQLConfGetter(() -> conf);
    PlanParser parser = new PlanParser(conf);
    for (String sql : WARM_UP) {
      try {
        Budget budget = new Budget(Duration.ofMinutes(1));
        var parsed = parser.statement(sql, budget);
        StatementReader.read(parsed.plan(), parsed.markers(), false, budget);
      } catch (SqlRefusal refusal) {
        if (!sql.equals(WARM_UP.get(WARM_UP.size() - 1))) {
          throw new IllegalStateException("The engine's parser cannot read: " + sql, refusal);
        }
      }
    }
    return parser;
  }

  @Override
  public Reading read(String sql) {
    // Each step has its own budget, or the scan's tokens would buy time for a parse.
    Optional<Reading> cut =
        scan(sql).flatMap(scanned -> run(sql, budget -> readFirstRow(scanned, budget)));
    if (cut.isEmpty() && sql.length() > MAX_PARSED_TEXT) {
      throw Refusals.tooLarge("The SQL takes more than 1 MiB, and is not only rows of casts.");
    }
    return cut.orElseGet(() -> run(sql, budget -> read(sql, budget)));
  }

  private Optional<CastRowScanner.Scanned> scan(String sql) {
    return sql.length() < CastRowScanner.MIN_LENGTH
        ? Optional.empty()
        : run(sql, budget -> parser.lex(sql, budget, l -> CastRowScanner.scan(sql, l, budget)));
  }

  private Optional<Reading> readFirstRow(CastRowScanner.Scanned scanned, Budget budget) {
    var first = parser.statement(scanned.withFirstRow(), budget);
    if (!(first.plan() instanceof InsertIntoStatement insert)
        || !(insert.query() instanceof UnresolvedInlineTable)
        || !first.markers().all().isEmpty()) {
      return Optional.empty();
    }
    boolean literal = LiteralInsert.of(first.plan()).isPresent();
    Facts facts = StatementReader.read(first.plan(), Markers.NONE, literal, scanned.rows(), budget);
    return Optional.of(new Reading(facts, null, Layouts.of(first)));
  }

  private Reading read(String sql, Budget budget) {
    var parsed = parser.statement(sql, budget);
    Markers markers = parsed.markers();
    Optional<LiteralInsert> insert = LiteralInsert.of(parsed.plan());
    Facts facts = StatementReader.read(parsed.plan(), markers, insert.isPresent(), budget);
    String respelled = parsed.text().equals(sql) ? null : parsed.text();
    if (insert.isPresent() && markers.all().isEmpty() && respelled == null && !parsed.readClock()) {
      evaluator.expect(sql, insert.get());
    }
    return new Reading(facts, respelled, Layouts.of(parsed));
  }

  @Override
  public Script split(String sql) {
    return run(
        sql,
        budget -> Scripts.split(sql, parser.lex(sql, budget, lexer -> Piece.of(lexer, budget))));
  }

  @Override
  public boolean beginsScript(String sql) {
    return run(sql, budget -> parser.lex(sql, budget, Scripts::begins));
  }

  @Override
  public Optional<SessionCommand> sessionCommand(String sql) {
    return run(sql, budget -> SessionCommands.read(sql, parser, budget));
  }

  @Override
  public List<String> comments(String sql) {
    return run(sql, budget -> parser.lex(sql, budget, lexer -> Comments.of(lexer, budget)));
  }

  @Override
  public synchronized Future<?> warmUpEvaluation() {
    if (evaluatorLoaded == null) {
      Executor ownThread = work -> thread(work).start();
      evaluatorLoaded = CompletableFuture.runAsync(evaluator::load, ownThread);
      var unused = evaluatorLoaded.thenRunAsync(evaluator::exercise, ownThread);
    }
    // A caller that gives up cancels only its copy.
    return evaluatorLoaded.thenApply(loaded -> true);
  }

  @Override
  public Evaluation evaluate(
      Template statement, Map<String, Argument> arguments, TableColumns table, String user) {
    long length = PastedArguments.length(statement, arguments);
    if (length > MAX_PASTED_TEXT) {
      return new Evaluation.Declined("The parameters make the text too long");
    }
    await(warmUpEvaluation());
    return run(length, budget -> evaluator.evaluate(statement, arguments, table, user, budget));
  }

  @Override
  public Map<String, String> literals(Map<String, Argument> arguments) {
    return run(
        0,
        budget -> {
          Map<String, String> literals = new HashMap<>();
          arguments.forEach((name, value) -> literals.put(name, PastedArguments.sql(value)));
          return literals;
        });
  }

  @Override
  public String sparkVersion() {
    return SparkBuildInfo.spark_version();
  }

  @Override
  public void close() {
    shortTexts.shutdown();
    longTexts.shutdown();
  }

  private <T> T run(String text, Function<Budget, T> work) {
    return run(text.length(), work);
  }

  private <T> T run(long length, Function<Budget, T> work) {
    ExecutorService threads = length > LONG_TEXT ? longTexts : shortTexts;
    return await(threads.submit(() -> work.apply(new Budget(Budget.ALLOWANCE))));
  }

  private static <T> T await(Future<T> result) {
    try {
      return result.get();
    } catch (InterruptedException e) {
      result.cancel(false);
      Thread.currentThread().interrupt();
      throw new IllegalStateException("Interrupted while waiting for the SQL parser", e);
    } catch (ExecutionException e) {
      if (e.getCause() instanceof SqlRefusal refusal) {
        throw refusal;
      }
      if (e.getCause() instanceof StackOverflowError) {
        throw Refusals.tooDeep();
      }
      throw new IllegalStateException("The SQL parser failed: " + e.getCause(), e.getCause());
    }
  }

  private static Thread thread(Runnable work) {
    Thread thread = new Thread(null, work, "sql-parser", STACK_BYTES);
    thread.setDaemon(true);
    thread.setContextClassLoader(EngineReader.class.getClassLoader());
    return thread;
  }
}
