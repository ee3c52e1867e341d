package io.junction.worker.api;

import static io.junction.worker.api.Route.Group.ACCESS;
import static io.junction.worker.api.Route.Group.STATEMENTS;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.junction.contract.Overview;
import io.junction.contract.Viewer;
import io.junction.ledger.access.Caller;
import io.junction.ledger.operation.Overviews;
import io.temporal.client.WorkflowClient;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The routes that sum up for the console. */
@Singleton
final class ConsoleRoutes {
  private final Overviews overviews;
  private final @Nullable String workflowsUrl;

  @Inject
  ConsoleRoutes(Overviews overviews, Api.Config config, WorkflowClient temporal) {
    this.overviews = overviews;
    String temporalUi = config.temporalUi();
    String namespace = URLEncoder.encode(temporal.getOptions().getNamespace(), UTF_8);
    String path = "/namespaces/" + namespace.replace("+", "%20") + "/workflows/";
    workflowsUrl = temporalUi == null ? null : temporalUi.replaceFirst("/+$", "") + path;
  }

  List<Route.Endpoint> endpoints() {
    return List.of(
        new Route(ACCESS, "getViewer", "GET /v1/viewer", "Whom the token stands for")
            .handler(Viewer.class, this::viewer),
        new Route(
                STATEMENTS, "getOverview", "GET /v1/overview", "Outcomes, latency and open entries")
            .query("window_seconds", Long.class, "60 to 604800; 3600 by default")
            .handler(Overview.class, this::overview));
  }

  private Viewer viewer(ApiRequest request) {
    return request.caller() instanceof Caller.Member member
        ? new Viewer(
            member.subject().workspace().name(), member.subject().principal(), workflowsUrl)
        : new Viewer(null, null, workflowsUrl);
  }

  private Overview overview(ApiRequest request) {
    long seconds = request.number("window_seconds", 3_600, 60, Duration.ofDays(7).toSeconds());
    return overviews.of(request.caller(), Duration.ofSeconds(seconds));
  }
}
