package io.junction.worker;

import io.junction.worker.settings.Settings;
import io.junction.worker.settings.SettingsParser;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;

/** {@code junction worker}: one worker against existing services. */
@CommandLine.Command(
    name = "junction worker",
    description = "Runs one worker against existing PostgreSQL, Temporal, Spark and catalog.")
public final class WorkerMain implements Callable<Integer> {
  @CommandLine.Option(
      names = "--config",
      paramLabel = "FILE",
      description = "A file of JUNCTION_…=value lines. The environment overrides it.")
  private @Nullable Path config;

  @CommandLine.Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help and the settings.")
  boolean help;

  @CommandLine.Option(names = "--version", versionHelp = true, description = "Show the version.")
  boolean version;

  public static void main(String[] arguments) {
    // Each part is made once, so generating classes to make them costs more than it saves.
    System.setProperty("guice_bytecode_gen_option", "DISABLED");
    CommandLine command = new CommandLine(new WorkerMain());
    command
        .getCommandSpec()
        .version("junction " + WorkerMain.class.getPackage().getImplementationVersion());
    command
        .getHelpSectionMap()
        .put(
            CommandLine.Model.UsageMessageSpec.SECTION_KEY_FOOTER,
            help -> "\n" + SettingsParser.reference());
    System.exit(command.execute(arguments));
  }

  @Override
  public Integer call() throws InterruptedException {
    try {
      Settings settings = SettingsParser.load(System.getenv(), config);
      Logging.install(settings);
      for (String key : SettingsParser.unknownVariables(System.getenv())) {
        LoggerFactory.getLogger(WorkerMain.class).warn("{} is not a setting, and is ignored", key);
      }
      Server server = Server.start(settings);
      Runtime.getRuntime().addShutdownHook(new Thread(server::drain, "drain"));
      server.connect();
    } catch (Settings.Invalid e) {
      System.err.println(e.getMessage());
      return CommandLine.ExitCode.USAGE;
    }
    new CountDownLatch(1).await();
    return CommandLine.ExitCode.OK;
  }
}
