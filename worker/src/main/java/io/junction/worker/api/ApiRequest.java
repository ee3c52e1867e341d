package io.junction.worker.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.javalin.http.Context;
import io.junction.contract.Coded;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Text;
import io.junction.http.RequestIo;
import io.junction.http.WorkKind;
import io.junction.http.WorkspaceShare;
import io.junction.ledger.Store;
import io.junction.ledger.access.Caller;
import io.junction.ledger.access.Headers;
import io.junction.ledger.access.Rights;
import io.junction.ledger.access.Secret;
import io.junction.ledger.access.Subject;
import io.junction.ledger.index.Names;
import io.junction.ledger.index.Workspace;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One authenticated request.
 *
 * @param viewer the caller's rights; null for the admin, who has no workspace
 * @param threads where the request goes on after a wait
 */
record ApiRequest(
    Context http,
    Store store,
    @Nullable Rights viewer,
    Map<String, String> parameters,
    Executor threads) {
  /** JSON can take six bytes for a character of SQL. */
  static final int MAX_JSON_BYTES = 8 << 20;

  /** Authenticates a request, and refuses whatever in it the route would pass over. */
  static ApiRequest read(
      Context http, RouteList.Route route, WorkspaceShare share, Api.Services services) {
    for (String name :
        List.of("Authorization", "Idempotency-Key", "Junction-User", "Junction-Workspace")) {
      if (Set.copyOf(Collections.list(http.req().getHeaders(name))).size() > 1) {
        throw JunctionException.invalid("The header " + name + " has two values. It takes one.");
      }
    }
    Store store = services.lake().store();
    ApiRequest call =
        new ApiRequest(
            http,
            store,
            authenticate(http, store, services.adminToken()),
            QueryParameters.read(http.queryString(), route),
            share.threads(WorkKind.LEDGER));
    if (route.body() == null) {
      Bodies.requireEmpty(call.json(), route.parameters());
    }
    return call;
  }

  private static @Nullable Rights authenticate(Context http, Store store, Secret adminToken) {
    Secret secret = Secret.bearer(http.header("Authorization"));
    if (secret.matches(adminToken)) {
      return null;
    }
    Subject subject = store.tokens().authenticate(secret, http.header("Junction-User"));
    String named = http.header("Junction-Workspace");
    if (named != null) {
      requireOwnWorkspace(subject, Headers.decode("Junction-Workspace", named));
    }
    return store.grants().rightsOf(subject);
  }

  Caller caller() {
    return viewer == null ? new Caller.Admin() : new Caller.Token(viewer, null);
  }

  /** The rights of a caller that must have a workspace. */
  Rights rights() {
    if (viewer == null) {
      throw new JunctionException(
          ErrorCode.NO_WORKSPACE,
          "The admin token belongs to no workspace. Use it to make a workspace token, and send that.");
    }
    return viewer;
  }

  Subject subject() {
    return rights().subject();
  }

  void requireAdmin() {
    if (viewer != null) {
      throw new JunctionException(ErrorCode.NOT_AUTHORIZED, "This route needs the admin token.");
    }
  }

  /** A workspace by name: any for the admin, and only its own for anyone else. */
  Workspace workspace(String name) {
    if (viewer == null) {
      return store.workspaces().named(name);
    }
    requireOwnWorkspace(viewer.subject(), name);
    return viewer.subject().workspace();
  }

  /** The workspace in the path, for the admin or one of its owners. */
  Workspace managedWorkspace() {
    Workspace workspace = workspace(http.pathParam("name"));
    if (viewer != null) {
      viewer.requireOwner(workspace);
    }
    return workspace;
  }

  <T extends Record> T body(Class<T> type) {
    return Bodies.read(json(), type);
  }

  private byte[] json() {
    return RequestIo.of(http).body(MAX_JSON_BYTES, "SQL and parameters may take 1 MiB.");
  }

  /** An id in the path. One that is malformed names nothing. */
  UUID id() {
    try {
      return UUID.fromString(http.pathParam("id"));
    } catch (IllegalArgumentException e) {
      throw new JunctionException(
          ErrorCode.NOT_FOUND, "There is nothing with this id. An id is a UUID.", e);
    }
  }

  @Nullable String query(String name) {
    String value = parameters.get(name);
    return value == null || value.isEmpty() ? null : Text.storable(value);
  }

  /** For a route on which an empty value, such as that of dry_run, must not count as left out. */
  void requireValues() {
    parameters.forEach(
        (name, value) -> {
          if (value.isEmpty()) {
            throw JunctionException.invalid(
                "\"" + name + "\" takes one value, which is not empty.");
          }
        });
  }

  /** A parameter's parts between commas. */
  List<String> list(String name) {
    String text = query(name);
    return text == null ? List.of() : Stream.of(text.split(",", -1)).map(String::strip).toList();
  }

  boolean flag(String name) {
    String text = requireNonNullElse(query(name), "false");
    if (!text.equals("true") && !text.equals("false")) {
      throw JunctionException.invalid("\"" + name + "\" is true or false.");
    }
    return text.equals("true");
  }

  <E extends Enum<E> & Coded> @Nullable E choice(String name, Class<E> type) {
    String text = query(name);
    return text == null
        ? null
        : Coded.parse(type, text)
            .orElseThrow(
                () ->
                    JunctionException.invalid(
                        "\""
                            + name
                            + "\" is one of "
                            + Stream.of(type.getEnumConstants()).map(e -> e.code()).toList()
                            + "."));
  }

  long number(String name, long fallback, long least, long most) {
    return requireNonNullElse(optionalNumber(name, least, most), fallback);
  }

  /** A number in the path or the query. */
  @Nullable Long optionalNumber(String name, long least, long most) {
    String text = http.pathParamMap().getOrDefault(name, query(name));
    return text == null ? null : wholeNumber(name, text, least, most);
  }

  static long wholeNumber(String name, String text, long least, long most) {
    // Any 19 digits fit in 64 bits. Those beyond a long's range come out negative.
    long number = text.matches("[0-9]{1,19}") ? Long.parseUnsignedLong(text) : -1;
    if (number < 0 || number < least || number > most) {
      throw JunctionException.invalid(
          "\"" + name + "\" is a whole number from " + least + " to " + most + ".");
    }
    return number;
  }

  /** How long the caller wants to wait for its statement to end. */
  Statements.Wait patience(int fallbackSeconds) {
    return waiting(
        Duration.ofSeconds(
            number("wait_seconds", fallbackSeconds, 0, Submission.LONGEST_WAIT_SECONDS)));
  }

  Statements.Wait waiting(Duration limit) {
    return new Statements.Wait(System.nanoTime() + limit.toNanos(), threads);
  }

  /** Snapshot ids use all 64 bits. */
  @Nullable Long snapshotId(String name) {
    String text = query(name);
    try {
      return text == null ? null : Long.valueOf(text);
    } catch (NumberFormatException e) {
      throw new JunctionException(
          ErrorCode.INVALID_REQUEST, "\"" + name + "\" is a snapshot's id.", e);
    }
  }

  /** A page of a list that runs newest first, by sequence number. */
  record Paging(long before, int limit) {}

  Paging paging() {
    return new Paging(
        number("before", Long.MAX_VALUE, 0, Long.MAX_VALUE), (int) number("limit", 50, 1, 500));
  }

  /** This request's path and filters, continuing below a sequence number. */
  String continuedBefore(long seq) {
    StringBuilder path = new StringBuilder(http.path()).append("?before=").append(seq);
    parameters.forEach(
        (name, value) -> {
          if (!name.equals("before")) {
            path.append('&')
                .append(URLEncoder.encode(name, UTF_8))
                .append('=')
                .append(URLEncoder.encode(value, UTF_8));
          }
        });
    return path.toString();
  }

  private static void requireOwnWorkspace(Subject subject, String name) {
    if (!Names.same(subject.workspace().name(), name)) {
      throw new JunctionException(
          ErrorCode.CROSS_WORKSPACE,
          "This token belongs to the workspace "
              + subject.workspace().name()
              + ". Use a token of the workspace that the request names.");
    }
  }
}
