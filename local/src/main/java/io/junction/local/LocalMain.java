package io.junction.local;

import picocli.CommandLine.Command;

/** The commands that run a stack of their own. */
@Command(
    name = "junction",
    subcommands = {Up.class, Demo.class, Backup.class, Recover.class})
public final class LocalMain {
  private LocalMain() {}

  public static void main(String[] arguments) {
    StackCommand.runAndExit(new LocalMain(), arguments);
  }
}
