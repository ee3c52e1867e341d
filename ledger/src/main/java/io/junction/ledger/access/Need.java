package io.junction.ledger.access;

import io.junction.ledger.index.Securable;
import java.util.List;
import java.util.UUID;

/** A privilege that a statement was found to have, on an object as it was then. */
public record Need(Privilege privilege, List<UUID> path, String fullName) implements Securable {
  @Override
  public UUID id() {
    return path.get(path.size() - 1);
  }
}
