package io.junction.port;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Strings;
import com.google.common.primitives.Ints;
import io.junction.commit.SqlTypes;
import io.junction.contract.JunctionException;
import io.junction.contract.Text;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a client sends when it opens a session, less what its driver adds by itself.
 *
 * @param user the end user, if the client names one beside the user who signed in
 * @param settings for the connection, which honours or refuses each
 */
record ClientSettings(
    @Nullable String namespace,
    @Nullable String user,
    int fetchSize,
    Map<String, String> settings) {
  static final String PROXY_USER = "hive.server2.proxy.user";
  static final String FETCH_SIZE = "hive.server2.thrift.resultset.default.fetch.size";

  private static final int DEFAULT_FETCH_SIZE = 1_000;
  private static final Pattern PREFIX = Pattern.compile("^set:hive(conf|var):");

  /** These only describe the client. */
  private static final Set<String> LABELS =
      Set.of("kyuubi.client.ipAddress", "kyuubi.client.version", "wmapp");

  static ClientSettings of(@Nullable Map<String, String> configuration) {
    Map<String, String> rest = new TreeMap<>();
    if (configuration != null) {
      configuration.forEach((key, value) -> add(rest, PREFIX.matcher(key).replaceFirst(""), value));
    }
    rest.keySet().removeAll(LABELS);
    String catalog = Strings.emptyToNull(rest.remove("use:catalog"));
    String schema = Strings.emptyToNull(rest.remove("use:database"));
    String user = Strings.emptyToNull(rest.remove(PROXY_USER));
    String fetchSize = rest.remove(FETCH_SIZE);
    return new ClientSettings(
        catalog == null ? schema : catalog + "." + requireNonNullElse(schema, "default"),
        user,
        fetchSize(fetchSize),
        rest);
  }

  /** The text to run. Kyuubi's driver gets and sets the catalog by a key of the overlay. */
  static String statement(String sql, @Nullable Map<String, String> overlay) {
    String text = sql;
    for (Map.Entry<String, String> each :
        requireNonNullElse(overlay, Map.<String, String>of()).entrySet()) {
      text =
          switch (each.getKey()) {
            case "kyuubi.operation.get.current.catalog" -> "SELECT current_catalog()";
            case "kyuubi.operation.set.current.catalog" -> "USE " + SqlTypes.quote(each.getValue());
            // These come with SQL that does the same.
            case "kyuubi.operation.get.current.database", "kyuubi.operation.set.current.database" ->
                text;
            default ->
                throw JunctionException.invalid(
                    "%s cannot be set for one statement. Use SET, or give it when you connect."
                        .formatted(shown(each.getKey())));
          };
    }
    return text;
  }

  private static void add(Map<String, String> all, String key, String value) {
    String before = all.put(key, value);
    if (before != null && !before.equals(value)) {
      throw JunctionException.invalid(shown(key) + " is given with two values. Give one.");
    }
  }

  /** Kyuubi's driver sends its own, which is 0 if it has none. */
  private static int fetchSize(@Nullable String given) {
    Integer rows = given == null ? Integer.valueOf(0) : Ints.tryParse(given);
    if (rows == null || rows < 0) {
      throw JunctionException.invalid(FETCH_SIZE + " is a number of rows.");
    }
    return rows == 0 ? DEFAULT_FETCH_SIZE : rows;
  }

  private static String shown(String key) {
    return Text.shorten(Text.oneLine(key), 200);
  }
}
