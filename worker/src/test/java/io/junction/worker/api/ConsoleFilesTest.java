package io.junction.worker.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.javalin.Javalin;
import io.junction.contract.JunctionException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class ConsoleFilesTest {
  private static final HttpClient HTTP = HttpClient.newHttpClient();
  private static final Pattern LINK = Pattern.compile("(?:src|href)=\"([^\"]*)\"");
  private static final Pattern IMPORT = Pattern.compile("import \\{([^}]*)} from '\\./([^']*)'");

  private static Javalin server;

  @BeforeAll
  static void start() {
    server =
        Javalin.create(
                config -> {
                  config.startup.showJavalinBanner = false;
                  config.routes.exception(JunctionException.class, (e, http) -> http.status(404));
                  ConsoleFiles.register(config.routes);
                })
            .start("127.0.0.1", 0);
  }

  @AfterAll
  static void stop() {
    server.stop();
  }

  @Test
  void allThatThePageLinksIsServedAndRelative() {
    List<String> links = LINK.matcher(get("/").body()).results().map(m -> m.group(1)).toList();

    assertThat(links).contains("console/ace.js", "console/main.js");
    assertThat(links)
        .allSatisfy(
            link -> {
              assertThat(link).startsWith("console/");
              assertThat(get("/" + link).statusCode()).as(link).isEqualTo(200);
            });
  }

  /** No build step would notice, and one such fault leaves the whole console blank. */
  @Test
  void eachImportedNameIsExported() {
    Map<String, String> modules = new HashMap<>();

    loadWithImports("main.js", modules);

    assertThat(modules).containsKeys("run-page.js", "ace-editor.js");
  }

  @Test
  void theRestOfTheWebJarIsNotServed() {
    assertThat(get("/console/kitchen-sink.html").statusCode()).isEqualTo(404);
    assertThat(get("/console/mode-sql.js").statusCode()).isEqualTo(404);
  }

  @Test
  void aFileThatTheBrowserHasIsNotSentAgain() {
    String tag = get("/console/ace.js").headers().firstValue("ETag").orElseThrow();

    assertThat(send(request("/console/ace.js").header("If-None-Match", tag)).statusCode())
        .isEqualTo(304);
    assertThat(send(request("/console/main.js").header("If-None-Match", tag)).statusCode())
        .isEqualTo(200);
  }

  private static void loadWithImports(String name, Map<String, String> modules) {
    HttpResponse<String> module = get("/console/" + name);
    assertThat(module.statusCode()).as(name).isEqualTo(200);
    modules.put(name, module.body());
    for (MatchResult imported : IMPORT.matcher(module.body()).results().toList()) {
      String source = imported.group(2);
      if (!modules.containsKey(source)) {
        loadWithImports(source, modules);
      }
      for (String each : imported.group(1).strip().split(",\\s*", 0)) {
        String exported = each.replaceFirst(" as .*", "");
        assertThat(modules.get(source))
            .withFailMessage("%s imports %s, which %s lacks", name, exported, source)
            .containsPattern("export (async )?(function|const|class) " + exported + "\\b");
      }
    }
  }

  private static HttpResponse<String> get(String path) {
    return send(request(path));
  }

  private static HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + server.port() + path))
        .version(HttpClient.Version.HTTP_1_1);
  }

  private static HttpResponse<String> send(HttpRequest.Builder request) {
    return HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString()).join();
  }
}
