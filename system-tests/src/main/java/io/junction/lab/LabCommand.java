package io.junction.lab;

import io.junction.local.DataDirectory;
import io.junction.local.StackCommand;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.BooleanSupplier;
import picocli.CommandLine.Option;

/** What {@code junction chaos} and {@code junction bench} have in common. */
public abstract class LabCommand extends StackCommand {
  @Option(names = "--json", order = 99, description = "Prints the report as JSON.")
  protected boolean json;

  /** A lab in a temporary directory. It stops when the JVM does, so Ctrl-C cleans up too. */
  protected static Lab throwawayLab(String name, BooleanSupplier keep) throws IOException {
    Path directory = Files.createTempDirectory("junction-" + name + "-");
    Lab lab = new Lab(directory);
    Runtime.getRuntime().addShutdownHook(new Thread(() -> close(lab, keep.getAsBoolean())));
    System.err.println("Starting a stack in " + directory);
    return lab;
  }

  private static void close(Lab lab, boolean keep) {
    lab.close();
    if (keep) {
      System.err.println("The logs and data of this run are in " + lab.stack().directory());
    } else {
      DataDirectory.deleteTree(lab.stack().directory());
    }
  }
}
