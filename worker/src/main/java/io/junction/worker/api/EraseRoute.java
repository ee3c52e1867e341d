package io.junction.worker.api;

import static java.util.Objects.requireNonNullElse;

import io.junction.contract.Parameters;
import io.junction.contract.Statement;
import io.junction.ledger.access.Caller;
import io.junction.service.erase.EraseRequests;
import io.junction.service.statement.Wait;
import io.junction.worker.Health;
import jakarta.inject.Inject;
import java.util.concurrent.CompletableFuture;

/** The route that erases rows. */
final class EraseRoute {
  private final EraseRequests erasures;
  private final Health health;

  @Inject
  EraseRoute(EraseRequests erasures, Health health) {
    this.erasures = erasures;
    this.health = health;
  }

  Route.Endpoint endpoint() {
    return new Route(
            Route.Group.WRITES,
            "erase",
            "POST /v1/tables/{name}/erase",
            "Delete rows and forget their values; a preview unless applied")
        .body(Erasing.class)
        .asyncHandler(Statement.class, this::erase);
  }

  private CompletableFuture<Statement> erase(ApiRequest request) {
    Caller.Member caller = request.member();
    Erasing body = request.body(Erasing.class);
    Wait wait =
        Wait.ofSeconds(
            requireNonNullElse(body.waitSeconds(), Wait.DEFAULT_SECONDS), request.executor());
    return health.accept(
        () ->
            erasures.submit(
                caller,
                request.idempotencyKey(),
                request.name(),
                body.where(),
                requireNonNullElse(body.parameters(), Parameters.NONE),
                body.applied(),
                body.options()::applyTo,
                wait));
  }
}
