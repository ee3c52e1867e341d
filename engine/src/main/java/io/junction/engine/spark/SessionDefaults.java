package io.junction.engine.spark;

import io.junction.engine.Scope;
import io.junction.ledger.access.Secret;

/** What is fixed once a session has set up its default catalog. It names no workspace. */
record SessionDefaults(Secret.Kind credential, String catalog, String schema) {
  static SessionDefaults of(Scope scope, Secret.Kind credential) {
    return new SessionDefaults(credential, scope.defaultCatalog(), scope.defaultSchema());
  }
}
