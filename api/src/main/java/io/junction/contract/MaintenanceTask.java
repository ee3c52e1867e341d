package io.junction.contract;

import com.fasterxml.jackson.annotation.JsonEnumDefaultValue;
import java.util.List;

/** The tasks that look after a table, in the order in which they run. */
public enum MaintenanceTask implements Coded {
  COMPACT,
  TRIM,
  CLEAN,
  @JsonEnumDefaultValue
  UNRECOGNIZED;

  public static List<MaintenanceTask> all() {
    return Coded.known(MaintenanceTask.class).toList();
  }

  /** The task of this name, or a refusal that lists the names. */
  public static MaintenanceTask named(String name) {
    return Coded.parse(MaintenanceTask.class, name)
        .orElseThrow(
            () ->
                JunctionException.invalid(
                    "There is no task \"%s\". The tasks are compact, trim and clean."
                        .formatted(Text.shorten(name, 100))));
  }
}
