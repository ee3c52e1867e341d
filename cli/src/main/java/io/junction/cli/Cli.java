package io.junction.cli;

import io.junction.client.JunctionClient;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IHelpSectionRenderer;
import picocli.CommandLine.Model.UsageMessageSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The client commands of {@code ./junction}. They speak HTTP only, so they start quickly. */
@Command(
    name = "junction",
    customSynopsis = "junction COMMAND [OPTIONS]",
    description = "Exactly-once, accountable SQL writes to Apache Iceberg tables.",
    footer = {
      "",
      "To begin, run ./junction up, and in another terminal:",
      "  ./junction sql \"SELECT 1\"",
      "",
      "Commands use JUNCTION_URL and JUNCTION_TOKEN, else .junction/local.json.",
      "Exit status: 0 success, 1 failed or refused, 2 usage, 3 outcome not yet known."
    })
public final class Cli {
  private static final List<Class<?>> COMMANDS =
      List.of(
          SqlCommand.class,
          LoadCommand.class,
          StatusCommand.class,
          HistoryCommand.class,
          QueriesCommand.class,
          CancelCommand.class,
          TransactionCommands.Begin.class,
          TransactionCommands.Commit.class,
          TransactionCommands.Rollback.class,
          TransactionCommands.ListOpen.class,
          ChangesCommand.class,
          ReversalCommands.Undo.class,
          ReversalCommands.Restore.class,
          ReversalCommands.Undrop.class,
          MaintainCommand.class,
          EraseCommand.class,
          WorkspaceCommands.class,
          CatalogCommands.class,
          ListingCommands.Schemas.class,
          ListingCommands.Tables.class,
          TableCommands.class,
          TokenCommands.class,
          GrantCommands.Give.class,
          GrantCommands.Revoke.class,
          GrantCommands.ListAll.class,
          AccessEventsCommand.class,
          OperationCommands.class,
          SettleCommands.Ratify.class,
          SettleCommands.Reconcile.class,
          CensusCommands.Census.class,
          CensusCommands.Adopt.class,
          CensusCommands.Forget.class,
          AuditorCommand.class);

  /** The commands that the ./junction script sends to other programs. */
  private static final String SERVER_COMMANDS =
      """

      Running Junction:
        up             Run a local stack in the foreground.
        demo           Tour real writes on a throwaway stack.
        worker         Run one worker against existing services.
        backup         Copy a local stack's data to a directory.
        recover        Bring a local stack back from a backup.
        chaos          Break a stack on purpose and check every write.
        bench          Time Junction against bare Spark.

      Using it:
      """;

  @Option(
      names = "--json",
      scope = ScopeType.INHERIT,
      order = 100,
      description = "Print the answer as JSON.")
  boolean json;

  @Option(
      names = "--user",
      scope = ScopeType.INHERIT,
      order = 101,
      paramLabel = "NAME",
      description = "Act as this end user. The token must allow it.")
  @Nullable String user;

  @Option(
      names = "--admin",
      scope = ScopeType.INHERIT,
      order = 102,
      description = "Use the local stack's admin token.")
  boolean admin;

  @Option(
      names = "--dir",
      scope = ScopeType.INHERIT,
      order = 103,
      paramLabel = "DIR",
      description = "Use the local stack that keeps its data in DIR.")
  @Nullable Path dir;

  @Option(
      names = {"-h", "--help"},
      scope = ScopeType.INHERIT,
      order = 104,
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  @Option(names = "--version", order = 105, versionHelp = true, description = "Show the version.")
  boolean version;

  final Shell shell;
  final Output out;

  private Cli(Shell shell) {
    this.shell = shell;
    this.out = new Output(shell.out());
  }

  public static void main(String[] args) {
    int status = run(Shell.ofProcess(), args);
    // The JVM would wait 300 ms for the HTTP client's thread, and Java 17 cannot close a client.
    Thread.currentThread().getThreadGroup().interrupt();
    System.exit(status);
  }

  static int run(Shell shell, String... args) {
    // The JVM replaces bytes that it cannot decode with U+FFFD, which a write would store.
    if (String.join("", args).indexOf(0xFFFD) >= 0) {
      new Output(shell.err())
          .message(
              "error: An argument holds U+FFFD, which stands for bytes that are not text in this locale. Use a UTF-8 locale, such as LC_ALL=C.UTF-8, or give the SQL in a file.");
      return Exit.USAGE;
    }
    PrintWriter usage = new PrintWriter(shell.out());
    CommandLine cli = new CommandLine(new Cli(shell));
    cli.getCommandSpec().version("junction " + Cli.class.getPackage().getImplementationVersion());
    commandsFor(args).forEach(cli::addSubcommand);
    Converters.register(cli);
    // An argument that starts with @ is a name or a value, never a file to expand.
    cli.setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setOut(usage)
        .setErr(shell.err());
    cli.setParameterExceptionHandler((e, all) -> usageError(shell, e));
    cli.setExecutionExceptionHandler((e, command, parsed) -> internalError(shell, e));
    IHelpSectionRenderer heading =
        help -> help.commandSpec().parent() == null ? SERVER_COMMANDS : help.commandListHeading();
    cli.getHelpSectionMap().put(UsageMessageSpec.SECTION_KEY_COMMAND_LIST_HEADING, heading);
    cli.getSubcommands().values().forEach(Cli::style);
    if (cli.getSubcommands().containsKey("sql")) {
      // SQL may open with a -- comment.
      cli.getSubcommands().get("sql").setUnmatchedOptionsArePositionalParams(true);
    }
    try {
      return cli.execute(args);
    } finally {
      usage.flush();
      shell.err().flush();
    }
  }

  JunctionClient client(boolean adminCommand) {
    JunctionClient client = Endpoint.connect(shell, dir, admin || adminCommand);
    return user == null ? client : client.asUser(user);
  }

  /** Building a command's model takes reflection, so only the one that will run is built. */
  private static List<Class<?>> commandsFor(String[] args) {
    for (Class<?> type : COMMANDS) {
      if (args.length > 0 && type.getAnnotation(Command.class).name().equals(args[0])) {
        return List.of(type);
      }
    }
    return COMMANDS;
  }

  private static void style(CommandLine command) {
    UsageMessageSpec usage = command.getCommandSpec().usageMessage();
    usage.abbreviateSynopsis(true).sortOptions(false).longOptionsMaxWidth(28);
    command.getSubcommands().values().forEach(Cli::style);
  }

  private static int usageError(Shell shell, ParameterException e) {
    CommandLine command = e.getCommandLine();
    if (String.valueOf(e.getMessage()).equals("Missing required subcommand")) {
      command.usage(shell.err());
      return Exit.USAGE;
    }
    Output err = new Output(shell.err());
    err.message("error: " + e.getMessage());
    UnmatchedArgumentException.printSuggestions(e, shell.err());
    err.message("See " + command.getCommandSpec().qualifiedName() + " --help.");
    return Exit.USAGE;
  }

  /** A bug here says nothing about what the server did, so the status must not say "failed". */
  private static int internalError(Shell shell, Exception e) {
    StringWriter trace = new StringWriter();
    e.printStackTrace(new PrintWriter(trace));
    new Output(shell.err()).message("error (internal): " + trace);
    return Exit.UNKNOWN;
  }
}
