package io.junction.local;

import io.junction.client.JunctionClient;
import io.junction.contract.Tenancy;
import io.junction.local.faults.Faults;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import picocli.CommandLine.Command;

/** {@code junction demo}. */
@Command(
    name = "demo",
    description = "Starts a throwaway stack, makes real writes, and checks each one's result.")
final class Demo extends StackCommand {

  @Override
  public Integer call() throws IOException {
    System.setProperty(Programs.SHORT_LIVED, "true");
    LocalStack stack = LocalStack.in(Files.createTempDirectory("junction-demo-"));
    // A hook, so that Ctrl-C cleans up too.
    Runtime.getRuntime().addShutdownHook(new Thread(() -> remove(stack)));
    try (Faults faults = new Faults()) {
      LocalWorker worker = stack.addWorker();
      worker.configure(Map.of("JUNCTION_FACE_URL", faults.proxyTo(worker.face()).toString()));
      System.out.println(
          "Starting PostgreSQL, Temporal, Spark and a worker in " + stack.directory());
      stack.start();
      String token = LocalWorkspace.newOwnerToken(worker.api(), stack.adminToken());
      JunctionClient client = JunctionClient.create(worker.api(), token);
      // An entry of upkeep would be open while the tour checks that none is.
      client.workspaces().change(LocalWorkspace.NAME, Tenancy.WorkspaceChange.upkeep(null, false));
      new Tour(new Narrator(client, System.out), faults, new Warehouse(stack.warehouse())).run();
    }
    return 0;
  }

  private static void remove(LocalStack stack) {
    stack.discard();
    DataDirectory.deleteTree(stack.directory());
  }
}
