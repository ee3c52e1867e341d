package io.junction.ledger.index;

import java.util.List;
import java.util.UUID;

/** Something that privileges are granted on. */
public interface Securable {
  /** Its id and the ids of all that contain it, the workspace first. */
  List<UUID> path();

  /** Its full logical name, or {@code *} for the workspace. */
  String fullName();

  UUID id();
}
