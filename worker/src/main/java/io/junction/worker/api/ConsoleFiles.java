package io.junction.worker.api;

import com.google.common.hash.Hashing;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The console's files, which hold no data and need no token. */
final class ConsoleFiles {
  /** Nothing inline, nothing from elsewhere, and no way for a script to turn text into markup. */
  private static final String POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
          + " base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
          + " require-trusted-types-for 'script'; trusted-types 'none'";

  private static final Pattern FILE = Pattern.compile("[a-z-]+\\.(html|js|css|svg)");
  private static final Map<String, String> TYPES =
      Map.of(
          "html", "text/html", "js", "text/javascript", "css", "text/css", "svg", "image/svg+xml");

  /** The only files of the editor's WebJar that are served. It also holds pages and demos. */
  private static final Map<String, String> EDITOR_FILES =
      Map.of(
          "ace.js", "src-min-noconflict/ace.js",
          "ace-completion.js", "src-min-noconflict/ext-language_tools.js",
          "ace-search.js", "src-min-noconflict/ext-searchbox.js",
          "ace.css", "css/ace.css");

  private ConsoleFiles() {}

  static void register(RoutesConfig config) {
    config.get("/", http -> serve(http, "index.html"));
    config.get("/console/{file}", http -> serve(http, http.pathParam("file")));
  }

  private static void serve(Context http, String name) throws IOException {
    Matcher file = FILE.matcher(name);
    if (!file.matches()) {
      throw noSuchFile();
    }
    byte[] content;
    try (InputStream in = open(pathOf(name))) {
      content = in.readAllBytes();
    }
    http.contentType(TYPES.get(file.group(1)) + "; charset=utf-8")
        .header("Content-Security-Policy", POLICY)
        .header("X-Content-Type-Options", "nosniff")
        .header("Referrer-Policy", "no-referrer")
        .header("Cache-Control", "no-cache")
        // Javalin answers 304 to a browser that has this content.
        .header("ETag", "\"" + Hashing.murmur3_128().hashBytes(content) + "\"")
        .result(content);
  }

  private static String pathOf(String name) throws IOException {
    String inWebJar = EDITOR_FILES.get(name);
    if (inWebJar == null) {
      return "/io/junction/console/" + name;
    }
    Properties webJar = new Properties();
    try (InputStream in = open("/META-INF/maven/org.webjars.npm/ace-builds/pom.properties")) {
      webJar.load(in);
    }
    return "/META-INF/resources/webjars/ace-builds/"
        + webJar.getProperty("version")
        + "/"
        + inWebJar;
  }

  private static InputStream open(String path) {
    InputStream in = ConsoleFiles.class.getResourceAsStream(path);
    if (in == null) {
      throw noSuchFile();
    }
    return in;
  }

  private static JunctionException noSuchFile() {
    return new JunctionException(ErrorCode.NOT_FOUND, "The console has no such file.");
  }
}
