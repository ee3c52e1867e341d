package io.junction.protocol;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the gate admitted, as the ledger records it.
 *
 * @param target the full logical name of the table, view or schema that is changed
 * @param datasetId the target's dataset, if it exists
 * @param turn what the write queues on: the dataset, or the name when there is no dataset yet
 * @param sharesTurn whether it is a plain append, which may run beside other plain appends
 * @param others the further tables and names that it changes, and queues on
 * @param transactionId the transaction that it runs in
 * @param inWorker whether it is small and probably needs no engine. It is a hint for the workflow
 */
public record Plan(
    String verb,
    Action action,
    String target,
    @Nullable UUID datasetId,
    UUID turn,
    boolean sharesTurn,
    List<String> warnings,
    List<Target> others,
    @Nullable UUID transactionId,
    boolean inWorker) {
  /** One thing that a write queues on. */
  public record Target(@Nullable UUID datasetId, UUID turn, boolean sharesTurn) {}

  public Plan {
    // The input of a workflow that an earlier release started has none.
    others = others == null ? List.of() : others;
  }

  public Plan(
      String verb,
      Action action,
      String target,
      @Nullable UUID datasetId,
      UUID turn,
      boolean sharesTurn,
      List<String> warnings) {
    this(verb, action, target, datasetId, turn, sharesTurn, warnings, List.of(), null, false);
  }

  /** That of a transaction, which has no target of its own. */
  public static Plan ofTransaction(String verb, List<Target> targets) {
    return new Plan(verb, Action.TRANSACTION, "", null, UUID.randomUUID(), false, List.of())
        .withOthers(targets);
  }

  public Plan withOthers(List<Target> more) {
    return new Plan(
        verb, action, target, datasetId, turn, sharesTurn, warnings, more, transactionId, inWorker);
  }

  public Plan withWarnings(List<String> more) {
    List<String> all = Stream.concat(warnings.stream(), more.stream()).toList();
    return new Plan(
        verb, action, target, datasetId, turn, sharesTurn, all, others, transactionId, inWorker);
  }

  public Plan inTransaction(@Nullable UUID id) {
    return new Plan(
        verb, action, target, datasetId, turn, sharesTurn, warnings, others, id, inWorker);
  }

  public Plan inWorker(boolean small) {
    return new Plan(
        verb, action, target, datasetId, turn, sharesTurn, warnings, others, transactionId, small);
  }

  /** All that it queues on, each once. A turn is shared only if every use of it allows that. */
  public List<Target> targets() {
    Map<UUID, Target> byTurn = new TreeMap<>();
    Stream.concat(Stream.of(new Target(datasetId, turn, sharesTurn)), others.stream())
        .forEach(
            next ->
                byTurn.merge(next.turn(), next, (one, other) -> one.sharesTurn() ? other : one));
    return List.copyOf(byTurn.values());
  }
}
