package io.junction.sql.engine;

import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/** The CTE names that hide tables at one place in a plan. */
record CteScope(String name, @Nullable CteScope outer) {
  static final CteScope NONE = new CteScope("", null);

  CteScope with(String cte) {
    return new CteScope(cte, this);
  }

  boolean hides(Seq<String> table) {
    if (table.size() == 1) {
      for (CteScope scope = this; scope.outer != null; scope = scope.outer) {
        if (scope.name.equalsIgnoreCase(table.head())) {
          return true;
        }
      }
    }
    return false;
  }
}
