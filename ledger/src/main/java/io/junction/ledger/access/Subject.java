package io.junction.ledger.access;

import io.junction.contract.Actor;
import io.junction.ledger.index.Workspace;

/** An authenticated principal with its workspace. */
public record Subject(Workspace workspace, String principal) {
  public Actor actor() {
    return new Actor(workspace.name(), principal);
  }
}
