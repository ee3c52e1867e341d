package io.junction.cli;

import static java.util.Objects.requireNonNullElse;

import io.junction.client.JunctionClient;
import io.junction.contract.JunctionException;
import io.junction.contract.Outcome;
import io.junction.contract.Parameters;
import io.junction.contract.QueryResult;
import io.junction.contract.ResultFormat;
import io.junction.contract.SqlContext;
import io.junction.contract.SqlSetting;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "sql",
    description = {
      "Run one SQL statement, or a script that lands all or not at all.",
      "A file or standard input is a script. Ctrl-C cancels it."
    },
    footer = {
      "",
      "Examples:",
      "  junction sql \"SELECT * FROM accounts\"",
      "  junction sql \"SELECT * FROM accounts\" --format csv -o accounts.csv",
      "  junction sql -f nightly.sql --key nightly-2026-01-31",
      "  junction sql \"DELETE FROM t WHERE day < :day\" --param day:DATE=2026-01-31"
    })
final class SqlCommand extends WriteCommand {
  @CommandLine.Parameters(arity = "0..1", paramLabel = "SQL", description = "The statement.")
  @Nullable String text;

  @Option(
      names = {"-f", "--file"},
      paramLabel = "FILE",
      description = "Run the script in FILE; - is standard input.")
  @Nullable Path file;

  @Option(
      names = {"-p", "--param"},
      paramLabel = "NAME[:TYPE]=VALUE",
      description =
          "The value of :NAME, or of the first ? if NAME is 1. Without a type, plain numbers, true, false and null are themselves, and the rest is text.")
  List<String> parameters = new ArrayList<>();

  @Option(
      names = "--namespace",
      paramLabel = "SCHEMA",
      description = "Where short table names are looked up.")
  @Nullable String namespace;

  @Option(
      names = "--time-zone",
      paramLabel = "ZONE",
      description = "A region or an offset, for times that have none. UTC unless told.")
  String zone = SqlSetting.TIME_ZONE.defaultValue();

  @Option(names = "--max-rows", paramLabel = "N", description = "Keep a query's first N rows.")
  @Nullable Integer maxRows;

  @Mixin ResultFile resultFile;
  @Mixin RowOptions rows;
  @Mixin TransactionOption transaction;

  @Override
  Submission submission() {
    if (resultFile.format != null && (json() || noWait)) {
      throw usage("--format prints a result, so it goes with neither --json nor --no-wait.");
    }
    String problem = resultFile.problem(shell());
    if (problem != null) {
      throw usage(problem);
    }
    Parameters values = orUsageError(() -> ParameterOptions.parse(parameters));
    String sql = sql();
    // An argument is where a shell splices text in, which must not be able to add a statement.
    StatementRequest request =
        (text == null ? StatementRequest.script(sql) : StatementRequest.of(sql))
            .withParameters(values)
            .inNamespace(namespace)
            .withContext(orUsageError(() -> SqlContext.NONE.with(SqlSetting.TIME_ZONE, zone)))
            .inTransaction(transaction.idOrName);
    return submission(orUsageError(() -> rows.applyTo(request).withMaxRows(maxRows)));
  }

  @Override
  int showEnd(JunctionClient client, Statement statement) {
    ResultFormat format = resultFile.format;
    int exit =
        format == null ? super.showEnd(client, statement) : download(client, statement, format);
    QueryResult result = statement.result();
    if (result != null && result.truncated() && !json()) {
      out().flush();
      err().message("warning: The query has more rows than --max-rows, and those are left out.");
    }
    return exit;
  }

  /** Standard output gets the file and nothing else. */
  private int download(JunctionClient client, Statement statement, ResultFormat format) {
    if (statement.result() == null || statement.outcome() != null) {
      StatementView.brief(err(), statement);
    } else {
      statement.warnings().forEach(warning -> err().message("warning: " + warning));
    }
    if (statement.state() != State.SUCCEEDED) {
      return Exit.of(statement);
    } else if (statement.result() == null && !endsInSelect(statement)) {
      err().message("warning: The statement has no result, so no file was written.");
      return Exit.SUCCESS;
    }
    try (InputStream download = client.download(statement.id(), format)) {
      resultFile.write(download, shell(), out());
      if (out().loss().isEmpty()) {
        return Exit.SUCCESS;
      }
    } catch (JunctionException e) {
      err().message("error (" + e.code().code() + "): No file was written. " + e.detail());
    } catch (IOException e) {
      out().flush();
      err().message("error: The file was cut short: " + e.getMessage() + ".");
    }
    // Success would pass a part for the whole, and failure would have the writes sent again.
    boolean wrote =
        statement.outcome() == Outcome.COMMITTED
            || (statement.outcome() == Outcome.OPEN && statement.statements() != null);
    if (wrote) {
      err().message("The script succeeded. Send it again only with the key " + statement.key());
    }
    return wrote ? Exit.UNKNOWN : Exit.FAILED;
  }

  /** The rows of such a statement are missing only if they have expired, which is an error. */
  private static boolean endsInSelect(Statement statement) {
    List<Statement.Part> parts = requireNonNullElse(statement.statements(), List.of());
    return (parts.isEmpty() ? statement.verb() : parts.get(parts.size() - 1).verb())
        .equals("SELECT");
  }

  private String sql() {
    if (text != null && text.startsWith("-") && text.lines().count() == 1) {
      throw usage("Unknown option: '" + text + "'");
    } else if (text != null && file != null) {
      throw usage("Give the SQL as an argument or with -f, not both.");
    }
    String sql = text != null ? text : read();
    if (sql.isBlank()) {
      throw usage(
          "There is no SQL to run. Give it as an argument, with -f FILE, or on standard input.");
    }
    return sql;
  }

  private String read() {
    if (file != null && !file.toString().equals("-")) {
      return SqlText.read(shell().directory().resolve(file));
    }
    if (shell().inIsTerminal()) {
      err().message("Type the SQL, then Ctrl-D on a new line.");
    }
    return SqlText.read(shell().in(), "standard input");
  }
}
