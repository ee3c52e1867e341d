package io.junction.local;

import io.junction.contract.JunctionException;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** A command that runs a stack of its own. */
public abstract class StackCommand implements Callable<Integer> {
  @Option(
      names = {"-h", "--help"},
      order = 100,
      usageHelp = true,
      description = "Shows this help.")
  boolean help;

  @Spec private CommandSpec spec;

  /** Runs a command and exits with its status. An expected failure is printed as one line. */
  public static void runAndExit(Object command, String[] arguments) {
    System.exit(
        new CommandLine(command)
            .setExpandAtFiles(false)
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setExecutionExceptionHandler((e, failed, parsed) -> explain(e))
            .execute(arguments));
  }

  protected final void checkUsage(boolean valid, String message) {
    if (!valid) {
      throw new ParameterException(spec.commandLine(), message);
    }
  }

  private static int explain(Exception e) throws Exception {
    if (e instanceof StackException || e instanceof JunctionException) {
      System.err.println("junction: " + e.getMessage());
      return 1;
    }
    throw e;
  }
}
