package io.junction.ledger.access;

import io.junction.contract.Coded;
import io.junction.contract.JunctionException;
import java.util.Locale;

/** A bundle of privileges. An owner may also grant and revoke. */
public enum Role implements Coded {
  OWNER,
  EDITOR,
  READER,
  MEMBER;

  boolean implies(Privilege privilege) {
    return switch (this) {
      case OWNER -> true;
      case EDITOR ->
          privilege != Privilege.TABLE_DROP && privilege != Privilege.CATALOG_MANAGE_CONTENT;
      case READER -> Privilege.TABLE_READ_DATA.implies(privilege);
      case MEMBER -> false;
    };
  }

  public static Role parse(String name) {
    return Coded.parse(Role.class, name.toLowerCase(Locale.ROOT))
        .orElseThrow(
            () ->
                JunctionException.invalid("\"role\" is one of owner, editor, reader and member."));
  }
}
