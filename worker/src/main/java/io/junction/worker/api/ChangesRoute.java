package io.junction.worker.api;

import io.junction.contract.QueryResult;
import io.junction.service.read.Changes;
import io.junction.worker.Health;
import jakarta.inject.Inject;
import java.util.List;

/** The route for the rows that a write changed. */
final class ChangesRoute {
  private final Changes changes;
  private final Health health;

  @Inject
  ChangesRoute(Changes changes, Health health) {
    this.changes = changes;
    this.health = health;
  }

  List<Route.Endpoint> endpoints() {
    return List.of(
        new Route(
                Route.Group.STATEMENTS,
                "getChanges",
                "GET /v1/statements/{id}/changes",
                "The rows that a write or a transaction deletes and inserts")
            .query("table", String.class, "Needed if it changes more than one")
            .callsServices()
            .asyncHandler(
                QueryResult.class,
                r -> health.accept(() -> changes.of(r.rights(), r.id(), r.query("table")))));
  }
}
