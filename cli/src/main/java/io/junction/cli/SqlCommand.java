package io.junction.cli;

import io.junction.contract.Parameters;
import io.junction.contract.StatementRequest;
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

  @Mixin RowOptions rows;
  @Mixin TransactionOption transaction;

  @Override
  Submission submission() {
    Parameters values = orUsageError(() -> ParameterOptions.parse(parameters));
    String sql = sql();
    // An argument is where a shell splices text in, which must not be able to add a statement.
    StatementRequest request =
        (text == null ? StatementRequest.script(sql) : StatementRequest.of(sql))
            .withParameters(values)
            .inNamespace(namespace)
            .inTransaction(transaction.idOrName);
    return submission(orUsageError(() -> rows.applyTo(request)));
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
