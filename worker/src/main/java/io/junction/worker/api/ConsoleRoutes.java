package io.junction.worker.api;

import static io.junction.worker.api.Route.Group.ACCESS;
import static io.junction.worker.api.Route.Group.STATEMENTS;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Overview;
import io.junction.contract.Viewer;
import io.junction.ledger.access.Caller;
import io.junction.ledger.operation.Overviews;
import io.temporal.client.WorkflowClient;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The console's files, which hold no data and need no token, and the routes that sum up for it. */
@Singleton
final class ConsoleRoutes {
  /** Nothing inline, nothing from elsewhere, and no way for a script to turn text into markup. */
  private static final String POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
          + " base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
          + " require-trusted-types-for 'script'; trusted-types 'none'";

  private static final Pattern FILE = Pattern.compile("[a-z-]+\\.(html|js|css|svg)");
  private static final Map<String, String> TYPES =
      Map.of(
          "html", "text/html", "js", "text/javascript", "css", "text/css", "svg", "image/svg+xml");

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

  static void registerFiles(RoutesConfig config) {
    config.get("/", http -> serve(http, "index.html"));
    config.get("/console/{file}", http -> serve(http, http.pathParam("file")));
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

  private static void serve(Context http, String name) throws IOException {
    Matcher file = FILE.matcher(name);
    String path = "/io/junction/console/" + name;
    try (InputStream in = file.matches() ? ConsoleRoutes.class.getResourceAsStream(path) : null) {
      if (in == null) {
        throw new JunctionException(ErrorCode.NOT_FOUND, "The console has no such file.");
      }
      http.contentType(TYPES.get(file.group(1)) + "; charset=utf-8")
          .header("Content-Security-Policy", POLICY)
          .header("X-Content-Type-Options", "nosniff")
          .header("Referrer-Policy", "no-referrer")
          .header("Cache-Control", "no-cache")
          .result(in.readAllBytes());
    }
  }
}
