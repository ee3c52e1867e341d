package io.junction.cli;

import io.junction.client.IdempotencyKeys;
import io.junction.client.JunctionClient;
import io.junction.contract.JunctionException;
import io.junction.contract.Parameters;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "sql",
    description = {
      "Run one SQL statement.",
      "It comes from the argument, a file or standard input. Ctrl-C cancels it."
    },
    footer = {
      "",
      "Examples:",
      "  junction sql \"SELECT * FROM accounts\"",
      "  junction sql -f nightly.sql --key nightly-2026-01-31",
      "  junction sql \"DELETE FROM t WHERE day < :day\" --param day:DATE=2026-01-31"
    })
final class SqlCommand extends ClientCommand {
  @CommandLine.Parameters(arity = "0..1", paramLabel = "SQL", description = "The statement.")
  @Nullable String text;

  @Option(
      names = {"-f", "--file"},
      paramLabel = "FILE",
      description = "Read it from FILE; - is standard input.")
  @Nullable Path file;

  @Option(
      names = "--key",
      paramLabel = "KEY",
      description = "An idempotency key. A write that is sent again with its key lands once.")
  @Nullable String key;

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
      names = "--timeout",
      paramLabel = "TIME",
      description = "Stop it after this long: 90s, 5m. Default: 1h.")
  Duration timeout = Duration.ofSeconds(StatementRequest.DEFAULT_TIMEOUT_SECONDS);

  @Option(
      names = "--no-wait",
      description = "Return once it is accepted, with status 3 if it has not ended.")
  boolean noWait;

  private boolean maybeSent;

  @Override
  int run() {
    String usedKey = usable(() -> IdempotencyKeys.orRandom(key));
    Parameters values = usable(() -> ParameterOptions.parse(parameters));
    StatementRequest request =
        StatementRequest.of(sql())
            .withParameters(values)
            .inNamespace(namespace)
            .withTimeout(timeout);
    JunctionClient client = client();
    Statement statement = execute(client, request, usedKey);
    Output view = statement.error() == null ? out() : err();
    int exit = showStatement(client, statement, shown -> StatementView.brief(view, shown));
    if (!statement.ended() && !json()) {
      out().line("Follow it with: ./junction status " + statement.id() + " --wait");
    }
    return exit;
  }

  /** With the user's own key, an earlier run may have sent the write even if this one did not. */
  @Override
  int exitWithoutAnswer(boolean neverConnected) {
    return maybeSent || key != null ? Exit.UNKNOWN : Exit.FAILED;
  }

  private Statement execute(JunctionClient client, StatementRequest request, String usedKey) {
    Follower follower = new Follower(shell(), client);
    maybeSent = true;
    try (follower) {
      if (noWait) {
        return follower.start(request, usedKey, Duration.ZERO);
      }
      follower.cancelOnInterrupt();
      return follower.follow(follower.start(request, usedKey, Follower.POLL));
    } catch (JunctionException e) {
      if (!follower.reached()
          && Target.neverConnected(e)
          && e.getCause() instanceof JunctionException cause) {
        maybeSent = false;
        throw new JunctionException(e.code(), cause.detail() + " Nothing was sent.", e);
      }
      throw e;
    }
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
    if (shell().typing()) {
      err().message("Type one statement, then Ctrl-D on a new line.");
    }
    return SqlText.read(shell().in(), "standard input");
  }
}
