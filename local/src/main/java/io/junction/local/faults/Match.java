package io.junction.local.faults;

import java.util.regex.Pattern;

/** Which requests a fault applies to. The named ones are calls of the Iceberg REST protocol. */
@FunctionalInterface
public interface Match {
  boolean matches(Request request);

  static Match any() {
    return request -> true;
  }

  /** That method, and a decoded path that the regular expression matches whole. */
  static Match request(String method, String pathPattern) {
    Pattern path = Pattern.compile(pathPattern);
    return request -> request.method().equals(method) && path.matcher(request.path()).matches();
  }

  /** A commit to one table or to several, including the one that ends a CTAS. */
  static Match commit() {
    return request("POST", ".*/(namespaces/[^/]+/tables/[^/]+|transactions/commit)");
  }

  static Match commit(String table) {
    return commit().table(table);
  }

  static Match load() {
    return request("GET", ".*/namespaces/[^/]+/tables/[^/]+");
  }

  static Match load(String table) {
    return load().table(table);
  }

  /** The creation of a table, staged or not. */
  static Match create() {
    return request("POST", ".*/namespaces/[^/]+/tables");
  }

  static Match drop() {
    return request("DELETE", ".*/namespaces/[^/]+/tables/[^/]+");
  }

  default Match and(Match other) {
    return request -> matches(request) && other.matches(request);
  }

  /** Only for a table of that name: the logical one at the face, the physical one upstream. */
  default Match table(String name) {
    return and(request -> request.path().endsWith("/tables/" + name));
  }

  default Match bodyContaining(String text) {
    return and(request -> request.body().contains(text));
  }

  /** Only with that text in the path or the body, such as a workspace's upstream namespace. */
  default Match mentioning(String text) {
    return and(request -> request.path().contains(text) || request.body().contains(text));
  }
}
