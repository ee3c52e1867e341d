package io.junction.ledger.access;

import io.junction.contract.Text;
import io.junction.ledger.index.Names;
import io.junction.ledger.operation.Operation;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Who asks. */
public sealed interface Caller {
  /** The holder of the admin token, who sees every workspace. */
  record Admin() implements Caller {}

  /** Junction's own upkeep. The ledger shows the task as the writer. */
  @SuppressWarnings("JavaLangClash") // Always written with its interface's name.
  record System(UUID workspaceId, String task) implements Caller {}

  /** A principal of a workspace. */
  sealed interface Member extends Caller {
    Rights rights();

    default Subject subject() {
      return rights().subject();
    }

    /** Whether it runs a statement that the gate admitted. If not, it is another engine. */
    default boolean gated() {
      return this instanceof Query
          || (this instanceof Attempt attempt && attempt.op().hasWorkflow());
    }

    /** The ids and revisions of the datasets that the gate admitted. */
    default List<UUID> admitted() {
      return List.of();
    }

    default Isolation isolation() {
      return Isolation.NONE;
    }

    default @Nullable UUID statementId() {
      return this instanceof Attempt attempt
          ? attempt.op().id()
          : this instanceof Query query ? query.id() : null;
    }
  }

  /** The holder of an ordinary token. At the face, that is another engine. */
  record Token(Rights rights, @Nullable String userAgent) implements Member {
    /** What the ledger calls its engine. */
    public @Nullable String name() {
      return userAgent == null ? null : Text.shorten(Text.oneLine(userAgent), 200);
    }
  }

  /** One attempt of an operation, with its entry as it was when the call came. */
  record Attempt(
      Rights rights, Operation op, int number, List<UUID> admitted, @Nullable Long moment)
      implements Member {
    @Override
    public Isolation isolation() {
      return new Isolation(op.transactionId(), new Isolation.Writer(op.id(), number), moment);
    }

    public boolean targets(String fullName) {
      return Names.same(op.target(), fullName);
    }
  }

  /** A running query, which may change nothing. */
  record Query(Rights rights, UUID id, List<UUID> admitted, Isolation isolation)
      implements Member {}
}
