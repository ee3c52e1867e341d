package io.junction.worker;

import static java.util.Objects.requireNonNull;

import io.junction.commit.relocate.Relocation;
import io.junction.commit.relocate.WarehouseCopy;
import io.junction.contract.JunctionException;
import io.junction.ledger.db.Migrations;
import io.junction.ledger.db.PostgresAddress;
import io.junction.ledger.recovery.StoredPaths;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** The steps of {@code junction recover} that need the worker's migrations and Iceberg. */
@Command(name = "recover")
public final class RecoverMain {
  private final PostgresAddress postgres =
      PostgresAddress.parse(requireNonNull(System.getenv("JUNCTION_POSTGRES_URL")));

  private RecoverMain() {}

  public static void main(String[] arguments) {
    System.exit(new CommandLine(new RecoverMain()).setExpandAtFiles(false).execute(arguments));
  }

  /** Makes the tables as they were in the backup's release. */
  @Command(name = "schema")
  int schema(@Parameters(index = "0") String version) {
    try {
      Migrations.applyUpTo(postgres, version);
      return CommandLine.ExitCode.OK;
    } catch (JunctionException e) {
      System.err.println(e.detail());
      return CommandLine.ExitCode.SOFTWARE;
    }
  }

  /** Makes the database and a copy of the warehouse name the place where that copy will be. */
  @Command(name = "relocate")
  int relocate(
      @Parameters(index = "0") Path copy,
      @Parameters(index = "1") String target,
      @Parameters(index = "2..*") List<String> sources)
      throws IOException {
    Relocation relocation = new Relocation(sources, target);
    WarehouseCopy.relocate(copy, relocation);
    StoredPaths.change(postgres, relocation::apply);
    return CommandLine.ExitCode.OK;
  }
}
