package io.junction.local;

import io.junction.contract.JunctionException;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The commands that run a stack of their own. */
@Command(
    name = "junction",
    subcommands = {Up.class, Demo.class})
public final class LocalMain {
  private LocalMain() {}

  public static void main(String[] arguments) {
    System.exit(
        new CommandLine(new LocalMain())
            .setExpandAtFiles(false)
            .setExecutionExceptionHandler(LocalMain::explain)
            .execute(arguments));
  }

  private static int explain(Exception e, CommandLine command, CommandLine.ParseResult parsed)
      throws Exception {
    if (e instanceof StackException || e instanceof JunctionException) {
      command.getErr().println("junction: " + e.getMessage());
      return 1;
    }
    throw e;
  }
}
