package io.junction.worker.api;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Text;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.eclipse.jetty.util.UrlEncoded;
import org.jspecify.annotations.Nullable;

/** Reads a query string strictly. Ignoring a parameter could commit what was to be a dry run. */
final class QueryString {
  private QueryString() {}

  /** Refuses a parameter that is malformed, repeated, or not one of the route's. */
  static Map<String, String> read(@Nullable String query, Route route) {
    Map<String, String> values = new LinkedHashMap<>();
    if (query == null) {
      return values;
    }
    try {
      // Javalin's own parser drops what it cannot decode, and uses the charset of the body.
      UrlEncoded.decodeUtf8To(
          query,
          0,
          query.length(),
          (name, value) -> {
            if (!route.parameterNames().contains(name)) {
              throw unknown(name, route);
            } else if (values.put(name, value) != null) {
              throw JunctionException.invalid(
                  quoted(name) + " is given twice. It takes one value.");
            }
          });
    } catch (IllegalArgumentException e) {
      throw new JunctionException(
          ErrorCode.INVALID_REQUEST,
          "The query string is not percent-encoded UTF-8. Write a % as %25.",
          e);
    }
    return values;
  }

  private static JunctionException unknown(String name, Route route) {
    List<String> known = route.parameterNames();
    String advice;
    if (route.fields().contains(name)) {
      advice = "It goes in the JSON body, not in the URL.";
    } else if (route.group == Route.Group.WRITES && name.matches("(?i)(idempotency[-_]?)?key")) {
      advice = "A key goes in the header Idempotency-Key.";
    } else if (known.isEmpty()) {
      advice =
          "This route takes none"
              + (route.fields().isEmpty() ? "." : "; its JSON body takes " + route.fields() + ".");
    } else {
      advice = "The parameters are " + known + ".";
    }
    return JunctionException.invalid("Unknown parameter " + quoted(name) + ". " + advice);
  }

  private static String quoted(String name) {
    return "\"" + Text.shorten(Text.oneLine(name), 100) + "\"";
  }
}
