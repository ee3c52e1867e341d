package io.junction.ledger.operation;

import java.util.Set;

/** The state to which an event takes an operation, and what must be done with it. */
public record Transition(Event event, OperationState state, Set<Effect> effects) {
  /** All but the signals to workflows happen in the transaction that stores the state. */
  public enum Effect {
    /** Deletes the intents, which are lost. */
    DROP_INTENTS,
    /** Drops the requests of the intents, which have landed. */
    DROP_REQUESTS,
    /** Makes a new table visible. */
    PUBLISH,
    /** Applies a transaction's edits to the index. */
    APPLY_EDITS,
    /** Puts the operation into the history of each of its tables. */
    LIST_TABLES,
    /** Gives a statement's new table to its transaction. */
    HAND_OVER,
    /** Gives a transaction's staged statements its outcome. */
    CLOSE_STATEMENTS,
    /** Aborts a script's staged statements, and starts its next run. */
    DISCARD_STATEMENTS,
    /** Takes a staged table out of the index, and notes its location for deletion. */
    COMPENSATE,
    /** Lets a new write have the idempotency key. */
    FREE_KEY,
    /** Leaves the queues of its targets, and wakes the workflows whose turn has come. */
    PASS_TURNS,
    /** Wakes the operation's own workflow, which has something new to do. */
    WAKE_WORKFLOW
  }
}
