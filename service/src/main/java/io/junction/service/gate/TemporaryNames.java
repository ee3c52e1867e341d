package io.junction.service.gate;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.SqlContext;
import io.junction.contract.TemporaryView;
import io.junction.sql.facts.Name;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The temporary views that hide tables in one text. As in Spark, they hide only names of one part,
 * and in a temporary view only those that they hid when it was defined.
 *
 * @param within null for a statement's own text
 */
record TemporaryNames(SqlContext context, @Nullable TemporaryView within) {
  static final TemporaryNames NONE = new TemporaryNames(SqlContext.NONE, null);

  Optional<TemporaryView> find(Name name) {
    if (name.parts().size() != 1) {
      return Optional.empty();
    }
    String key = name.parts().get(0).toLowerCase(Locale.ROOT);
    if (within == null) {
      return context.view(key);
    } else if (within.uses().stream().noneMatch(use -> use.toLowerCase(Locale.ROOT).equals(key))) {
      return Optional.empty();
    }
    // Spark would go on with a table of that name.
    return Optional.of(context.view(key).orElseThrow(() -> dropped(name)));
  }

  /** Refuses a name that is a temporary view's, where the statement cannot take one. */
  void refuse(Name name, String why) {
    Optional<TemporaryView> view = find(name);
    if (view.isPresent()) {
      throw new JunctionException(
          ErrorCode.VERB_NOT_ALLOWED, view.get().name() + " is a temporary view. " + why);
    }
  }

  private static JunctionException dropped(Name name) {
    return new JunctionException(
        ErrorCode.UNRESOLVED_TABLE,
        "The temporary view " + name + " was dropped. Define it again.");
  }
}
