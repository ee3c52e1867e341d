package io.junction.service.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.junction.contract.StatementRequest;
import io.junction.engine.Scope;
import io.junction.ledger.access.Subject;
import io.junction.ledger.operation.Openings;
import io.junction.ledger.operation.Transactions.Transaction;
import io.junction.protocol.Action;
import io.junction.protocol.Plan;
import io.junction.service.gate.ContextCommands;
import io.junction.service.gate.Gate;
import io.junction.service.gate.TemporaryViews;
import io.junction.service.read.Reads;
import io.junction.sql.facts.SessionCommand;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * Admits a script's statement when its turn has come. The entry of a USE, a SET or the like keeps
 * the namespace and the context that hold after it, so any worker can go on from there.
 */
final class ScriptStatements {
  /** What a statement's entry opens with. */
  record Admitted(StatementRequest request, Plan plan) {}

  private final Gate gate;
  private final ContextCommands contexts;
  private final TemporaryViews views;
  private final Openings openings;

  @Inject
  ScriptStatements(Gate gate, ContextCommands contexts, TemporaryViews views, Openings openings) {
    this.gate = gate;
    this.contexts = contexts;
    this.views = views;
    this.openings = openings;
  }

  static UUID idOf(Transaction script, int number) {
    return UUID.nameUUIDFromBytes(
        (script.id() + "/" + script.run() + "/" + number).getBytes(UTF_8));
  }

  /** Takes the transaction that the script is, or runs in, and a number from 1. */
  Admitted admit(Subject subject, Transaction script, UUID root, Scripts.Cut cut, int number) {
    UUID id = idOf(script, number);
    StatementRequest own = cut.statements().get(number - 1).inTransaction(root.toString());
    Integer earlier = cut.commands().lowerKey(number);
    StatementRequest request =
        earlier == null ? own : own.after(openings.request(idOf(script, earlier)));
    SessionCommand command = cut.commands().get(number);
    if (command != null) {
      Optional<StatementRequest> changed =
          contexts.admit(subject, id, request, command, own.contextOrNone());
      if (changed.isPresent()) {
        return new Admitted(changed.get(), reading(ContextCommands.verbOf(command), id, root));
      }
    } else {
      request = request.withContext(views.usedBy(request.sql(), request.contextOrNone()));
    }
    Scope scope = gate.admit(subject, id, request);
    return new Admitted(
        request, scope.plan() != null ? scope.plan() : reading(Reads.verbOf(scope), id, root));
  }

  private static Plan reading(String verb, UUID id, UUID root) {
    return new Plan(verb, Action.READ, "", null, id, false, List.of()).inTransaction(root);
  }
}
