package io.junction.ledger.access;

import io.junction.contract.JunctionException;
import java.util.Arrays;

/** What can be granted. A privilege holds for everything inside the object it is granted on. */
public enum Privilege {
  TABLE_LIST,
  TABLE_READ_DATA,
  TABLE_WRITE_DATA,
  TABLE_ALTER,
  TABLE_CREATE,
  TABLE_DROP,
  CATALOG_MANAGE_CONTENT;

  /** Managing content implies the rest, and any privilege lets its holder see the object. */
  boolean implies(Privilege other) {
    return this == other || this == CATALOG_MANAGE_CONTENT || other == TABLE_LIST;
  }

  boolean changesSomething() {
    return this != TABLE_LIST && this != TABLE_READ_DATA;
  }

  public static Privilege parse(String name) {
    String refusal = "\"privilege\" is one of " + Arrays.toString(values()) + ".";
    return Arrays.stream(values())
        .filter(p -> p.name().equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow(() -> JunctionException.invalid(refusal));
  }
}
