package io.junction.lab;

import io.junction.contract.JunctionException;
import io.junction.local.DataDirectory;
import io.junction.local.StackException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ExecutionException;
import java.util.function.BooleanSupplier;
import picocli.CommandLine;

/** What {@code junction chaos} and {@code junction bench} have in common. */
public final class LabCommands {
  private LabCommands() {}

  /** Runs a command, and returns its exit status. An expected failure is one line. */
  public static int execute(Object command, String[] arguments) {
    return new CommandLine(command)
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExecutionExceptionHandler(LabCommands::explain)
        .execute(arguments);
  }

  /** A lab in a temporary directory. It stops when the JVM does, so Ctrl-C cleans up too. */
  public static Lab throwawayLab(String name, BooleanSupplier keep) throws IOException {
    Path directory = Files.createTempDirectory("junction-" + name + "-");
    Lab lab = new Lab(directory);
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  lab.close();
                  if (keep.getAsBoolean()) {
                    System.err.println("The logs and data of this run are in " + directory);
                  } else {
                    DataDirectory.deleteTree(directory);
                  }
                }));
    System.err.println("Starting a stack in " + directory);
    return lab;
  }

  private static int explain(Exception e, CommandLine command, CommandLine.ParseResult parsed)
      throws Exception {
    Throwable cause = e instanceof ExecutionException ? e.getCause() : e;
    if (cause instanceof StackException || cause instanceof JunctionException) {
      command.getErr().println("junction: " + cause.getMessage());
      return 1;
    }
    throw e;
  }
}
