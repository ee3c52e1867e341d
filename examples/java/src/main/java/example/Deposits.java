package example;

import io.junction.contract.JunctionException;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import io.junction.starter.Caller;
import io.junction.starter.Junction;
import io.junction.workflows.PayloadKeys;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/**
 * Credits accounts exactly once, wherever it crashes. It follows the rule for keys: make one for
 * each statement, keep it until the statement has succeeded, and drop it then.
 */
public final class Deposits {
  private static final String USAGE =
      "Usage: add ACCOUNT AMOUNT | send TEMPORAL_ADDRESS NAMESPACE WORKSPACE PRINCIPAL";

  private Deposits() {}

  public static void main(String[] arguments) throws IOException {
    Outbox outbox = new Outbox(Path.of("outbox"));
    if (String.join(" ", arguments).matches("add [0-9]{1,9} [0-9]{1,9}")) {
      StatementRequest credit =
          StatementRequest.of("UPDATE accounts SET balance = balance + :amount WHERE id = :id")
              .withParameters(
                  Map.of(
                      "id", Integer.valueOf(arguments[1]),
                      "amount", Integer.valueOf(arguments[2])));
      System.out.println(outbox.add(credit));
    } else if (arguments.length == 5 && arguments[0].equals("send")) {
      try (Junction junction = connect(arguments[1], arguments[2])) {
        for (String key : outbox.keys()) {
          System.out.println(key + " " + send(junction.as(arguments[3], arguments[4]), outbox, key));
        }
      }
      System.exit(outbox.keys().isEmpty() ? 0 : 1);
    } else {
      System.err.println(USAGE);
      System.exit(2);
    }
  }

  private static String send(Caller caller, Outbox outbox, String key) throws IOException {
    try {
      Statement done = caller.write(outbox.statement(key), key);
      if (done.state() == State.CANCELLED) {
        // A cancelled write keeps its key, so sending it again would never run it.
        outbox.drop(key);
        return "was cancelled";
      } else if (done.state() == State.FAILED) {
        // Nothing landed. A failure frees its key, so the next send runs the statement again.
        return "is kept: " + done.error().message();
      }
      // A crash here does no harm: the next send gets this same answer, and nothing runs.
      outbox.drop(key);
      if (done.affectedRows() != null && done.affectedRows().total() == 0) {
        return "changed nothing: there is no such account";
      }
      return done.replayed() ? "had succeeded before" : "succeeded";
    } catch (JunctionException e) {
      // Unless it is a refusal, the write may have landed. Only the same key can tell.
      return "is kept: " + e.getMessage();
    }
  }

  private static Junction connect(String address, String namespace) {
    String keys = System.getenv("JUNCTION_PAYLOAD_KEYS");
    return keys == null
        ? Junction.connect(address, namespace)
        : Junction.connect(address, namespace, PayloadKeys.parse(keys));
  }
}
