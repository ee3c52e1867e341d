package io.junction.cli;

import io.junction.contract.Statement;
import io.junction.contract.Text;
import io.junction.contract.Waiting;
import java.time.Duration;

/** One line on a terminal's standard error that is redrawn in place. Elsewhere it is silent. */
final class Progress implements AutoCloseable {
  private static final String ERASE = "\r\033[K";

  /** A line that wraps cannot be erased. */
  private static final int MAX_WIDTH = 78;

  private final Shell shell;
  private final long began = System.nanoTime();
  private boolean drawn;

  Progress(Shell shell) {
    this.shell = shell;
  }

  void show(Statement statement) {
    Waiting waiting = statement.waiting();
    show(
        statement.verb()
            + ": "
            + (waiting == null ? Output.words(statement.step()) : waiting.detail()));
  }

  synchronized void show(String text) {
    if (shell.errIsTerminal()) {
      long seconds = Duration.ofNanos(System.nanoTime() - began).toSeconds();
      String line = Text.shorten(Printable.line(seconds + " s  " + text), MAX_WIDTH);
      while (Printable.width(line) > MAX_WIDTH) {
        line = Text.shorten(line, line.length() - 1);
      }
      shell.err().print(ERASE + line);
      shell.err().flush();
      drawn = true;
    }
  }

  /** A line that stays, on a terminal or not. */
  synchronized void note(String text) {
    close();
    new Output(shell.err()).message(text);
  }

  @Override
  public synchronized void close() {
    if (drawn) {
      shell.err().print(ERASE);
      shell.err().flush();
      drawn = false;
    }
  }
}
