package io.junction.face;

import io.javalin.http.Context;
import io.junction.contract.JunctionException;
import java.util.List;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;

/**
 * The query parameters of Iceberg's REST specification. A value that it does not allow is refused.
 * Other parameters are ignored, since newer clients add some.
 */
record RestQuery(Context http) {
  Optional<String> warehouse() {
    return single("warehouse")
        .map(value -> StringUtils.substringBefore(value, '/'))
        .filter(name -> !name.isEmpty());
  }

  /** The name after the slash in {@code main/Trino}, for an engine that can send no header. */
  Optional<String> engine() {
    Optional<String> name =
        single("warehouse")
            .filter(value -> value.contains("/"))
            .map(value -> StringUtils.substringAfter(value, '/'));
    if (name.isPresent() && !name.get().matches("\\w[\\w .-]{0,99}")) {
      throw JunctionException.invalid(
          "\"warehouse\" is a catalog's name. A slash and the engine's name may follow, in up to 100 letters, digits, spaces, dots and dashes.");
    }
    return name;
  }

  String parent() {
    return single("parent").orElse("");
  }

  void checkPurgeRequested() {
    var unused = isChosen("purgeRequested", "true", "false");
  }

  /** Whether a load is for only those snapshots that a branch or tag names. */
  boolean onlyReferencedSnapshots() {
    return isChosen("snapshots", "refs", "all");
  }

  /** A client that sends no token gets everything, whatever size it names. */
  Page.Request page() {
    int size = single("pageSize").map(RestQuery::pageSize).orElse(Integer.MAX_VALUE);
    return single("pageToken").map(after -> new Page.Request(after, size)).orElse(Page.Request.ALL);
  }

  private static int pageSize(String text) {
    if (!text.matches("0*[1-9][0-9]{0,17}")) {
      throw JunctionException.invalid("\"pageSize\" is a whole number from 1.");
    }
    return (int) Math.min(Integer.MAX_VALUE, Long.parseLong(text));
  }

  /** PyIceberg writes True and False. */
  private boolean isChosen(String name, String choice, String byDefault) {
    String value = single(name).orElse(byDefault);
    if (!value.equalsIgnoreCase(choice) && !value.equalsIgnoreCase(byDefault)) {
      throw JunctionException.invalid("\"%s\" is %s or %s.".formatted(name, choice, byDefault));
    }
    return value.equalsIgnoreCase(choice);
  }

  private Optional<String> single(String name) {
    List<String> values = http.queryParams(name);
    if (values.size() > 1) {
      throw JunctionException.invalid("\"" + name + "\" is given more than once.");
    }
    return values.stream().findFirst();
  }
}
