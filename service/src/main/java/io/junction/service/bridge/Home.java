package io.junction.service.bridge;

import io.junction.ledger.access.Secret;
import io.junction.service.gate.Scope;

/** What is fixed once a session has set up its default catalog. It names no workspace. */
record Home(Secret.Kind credential, String catalog, String schema) {
  static Home of(Scope scope, Secret credential) {
    return of(scope, credential.is(Secret.Kind.QUERY) ? Secret.Kind.QUERY : Secret.Kind.ATTEMPT);
  }

  static Home of(Scope scope, Secret.Kind credential) {
    return new Home(credential, scope.defaultCatalog(), scope.defaultSchema());
  }
}
