package io.junction.cli;

import static java.util.Objects.requireNonNull;

import io.junction.client.JunctionClient;
import io.junction.contract.JunctionException;
import io.junction.contract.Position;
import io.junction.contract.Problem;
import io.junction.contract.QueryResult;
import io.junction.contract.Statement;
import java.io.UncheckedIOException;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.Supplier;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** A command that talks to the HTTP API. It reports errors and picks their exit status. */
abstract class ClientCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;
  private boolean exitIsOutcome;

  /** Does the work and returns the exit status. */
  abstract int run();

  /** The exit status when the server failed, or gave no answer. */
  int exitWithoutAnswer(boolean neverConnected) {
    return neverConnected ? Exit.FAILED : Exit.UNKNOWN;
  }

  @Override
  public final Integer call() {
    try {
      int exit = run();
      return out().loss().map(reason -> reportLostOutput(reason, exit)).orElse(exit);
    } catch (JunctionException e) {
      report(e);
      return e.refusal() ? Exit.FAILED : exitWithoutAnswer(Endpoint.neverConnected(e));
    } catch (UncheckedIOException e) {
      err().message("error: " + requireNonNull(e.getCause()).getMessage());
      return Exit.FAILED;
    }
  }

  /** A write that landed must not exit as failed, or its caller would send it again. */
  private int reportLostOutput(String reason, int exit) {
    err().message("error: The command ran, but its answer was not written: " + reason + ".");
    return exit == Exit.SUCCESS && !exitIsOutcome ? Exit.FAILED : exit;
  }

  private void report(JunctionException e) {
    // Half a listing stays invalid JSON, so that no script takes it for the whole.
    if (json() && !out().used()) {
      out().json(Problem.of(e));
    }
    out().flush();
    String hint =
        Endpoint.neverConnected(e)
            ? "\nIs Junction running? ./junction up starts a local one."
            : "";
    Position position = e.position();
    String where =
        position == null || e.detail().contains(position.toString()) ? "" : " at " + position;
    err().message("error (" + e.code().code() + ")" + where + ": " + e.detail() + hint);
  }

  final JunctionClient client() {
    return cli().client(false);
  }

  /** With the local stack's admin token. A token from the environment serves as it is. */
  final JunctionClient admin() {
    return cli().client(true);
  }

  /** Prints the answer as JSON or in words, as the user asked. */
  final <T> int show(T answer, Consumer<T> inWords) {
    if (json()) {
      out().json(answer);
    } else {
      inWords.accept(answer);
    }
    return Exit.SUCCESS;
  }

  /** Prints a statement. Except for a dry run, lost output then leaves the exit status as it is. */
  final void showOutcome(Statement statement, Consumer<Statement> view) {
    exitIsOutcome = !statement.dryRun();
    show(statement, view);
  }

  /** Prints a write in this view, and the rows of a query or of a script's last statement. */
  final int showStatement(JunctionClient client, Statement statement, Consumer<Statement> view) {
    QueryResult result = statement.result();
    if (result == null) {
      showOutcome(statement, view);
    } else if (statement.outcome() == null) {
      showRows(client, statement, result);
      if (!json()) {
        statement.warnings().forEach(warning -> err().message("warning: " + warning));
      }
    } else {
      showScript(client, statement, result, view);
    }
    return Exit.of(statement);
  }

  /** A script that landed must not exit as failed because its rows were lost. */
  private void showScript(
      JunctionClient client, Statement script, QueryResult result, Consumer<Statement> view) {
    exitIsOutcome = !script.dryRun();
    if (!json()) {
      view.accept(script);
    }
    try {
      showRows(client, script, result);
    } catch (JunctionException e) {
      out().flush();
      err().message("warning: The script succeeded, but its rows were cut short. " + e.detail());
    }
  }

  private void showRows(JunctionClient client, Statement statement, QueryResult result) {
    if (json()) {
      ResultView.json(out(), statement, result, client.rows(statement));
    } else {
      ResultView.table(out(), result.columns(), client.rows(statement));
    }
  }

  final ParameterException usage(String message) {
    return new ParameterException(spec.commandLine(), message);
  }

  /** Turns a check's refusal into a usage error. */
  final <T> T orUsageError(Supplier<T> check) {
    try {
      return check.get();
    } catch (JunctionException e) {
      throw usage(e.detail());
    }
  }

  final boolean json() {
    return cli().json;
  }

  final Shell shell() {
    return cli().shell;
  }

  final Output out() {
    return cli().out;
  }

  final Output err() {
    return new Output(shell().err());
  }

  private Cli cli() {
    return (Cli) spec.root().userObject();
  }
}
