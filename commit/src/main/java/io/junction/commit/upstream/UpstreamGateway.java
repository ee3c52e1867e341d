package io.junction.commit.upstream;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.github.resilience4j.circuitbreaker.CallNotPermittedException;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.ledger.db.Breakers;
import io.junction.ledger.index.Dataset;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.commons.lang3.Validate;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.exceptions.RESTException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.rest.requests.CreateTableRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The way to the upstream catalog: connects on first use, keeps a circuit breaker, and turns every
 * failure to get an answer into {@link ErrorCode#UNAVAILABLE}.
 */
public final class UpstreamGateway implements UpstreamCommits, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(UpstreamGateway.class);

  /** What the upstream said. None of these is proof. */
  private enum Reply {
    CONFLICT,
    /** It answered, and will not take this request. */
    REFUSED,
    UNKNOWN
  }

  private interface Load {
    Optional<TableMetadata> from(Upstream upstream, TableIdentifier table);
  }

  private final Supplier<Upstream> connect;
  private final boolean atomic;
  private final CircuitBreaker breaker = Breakers.of("upstream", e -> replyOf(e) == Reply.UNKNOWN);
  private final RecentTables recent = new RecentTables();
  private volatile @Nullable Upstream upstream;

  /**
   * It is told whether the catalog commits to several tables atomically. No reply could show it.
   */
  public UpstreamGateway(Supplier<Upstream> connect, boolean atomic) {
    this.connect = connect;
    this.atomic = atomic;
  }

  /** Empty only if the listing lacks the table too: a proxy can answer 404 for anything. */
  @Override
  public Optional<TableMetadata> find(TableIdentifier table) {
    return find(table, Upstream::load);
  }

  private Optional<TableMetadata> find(TableIdentifier table, Load load) {
    Optional<TableMetadata> found = fetch(table, load);
    if (found.isPresent() || !isListed(table)) {
      return found;
    }
    found = fetch(table, load);
    if (found.isEmpty()) {
      throw new JunctionException(
          ErrorCode.UNAVAILABLE, "The upstream catalog lists a table that it does not load.");
    }
    return found;
  }

  private boolean isListed(TableIdentifier table) {
    return tablesIfExists(table.namespace()).orElse(List.of()).contains(table);
  }

  private Optional<TableMetadata> fetch(TableIdentifier table, Load load) {
    long askedAt = System.nanoTime();
    Optional<TableMetadata> found = ask(u -> load.from(u, table));
    found.ifPresent(metadata -> recent.saw(table, askedAt, metadata));
    return found;
  }

  private static Optional<List<TableIdentifier>> listing(Upstream upstream, Namespace namespace) {
    try {
      return Optional.of(upstream.tables(namespace));
    } catch (NoSuchNamespaceException e) {
      return Optional.empty();
    }
  }

  /** A dataset's table, no older than when this attempt first asked this process for it. */
  public TableMetadata loadFor(UUID operationId, int attempt, Dataset table) {
    return recent.since(List.of(operationId, attempt), Upstream.nameOf(table), () -> reload(table));
  }

  /** The same for a query. */
  public TableMetadata loadForQuery(UUID queryId, Dataset table) {
    return recent.since(queryId, Upstream.nameOf(table), () -> reload(table));
  }

  /** A dataset's table for a statement, no older than this call. */
  public TableMetadata reload(Dataset table) {
    TableIdentifier name = Upstream.nameOf(table);
    return recent.sinceNow(
        name, () -> find(name, Upstream::reload).orElseThrow(() -> UpstreamCommits.missing(table)));
  }

  @Override
  public TableMetadata loadUnless(Predicate<TableMetadata> willDo, Dataset table) {
    return recent.newest(Upstream.nameOf(table)).filter(willDo).orElseGet(() -> load(table));
  }

  public TableMetadata stage(Namespace namespace, CreateTableRequest request) {
    try {
      TableMetadata staged = ask(u -> u.stage(namespace, request));
      if (!staged.location().equals(request.location())) {
        throw new JunctionException(
            ErrorCode.INTERNAL,
            "The upstream catalog does not put a new table where it is told to. Ask an operator to check JUNCTION_WAREHOUSE against the catalog's own.");
      }
      return staged;
    } catch (JunctionException e) {
      Throwable cause = e.getCause();
      if (cause instanceof BadRequestException
          || cause instanceof ForbiddenException
          || cause instanceof IllegalArgumentException) {
        throw new JunctionException(
            ErrorCode.INVALID_REQUEST,
            "The upstream catalog refuses to create the table: " + cause.getMessage(),
            cause);
      }
      throw e;
    }
  }

  @Override
  public boolean commitsAtomically() {
    return atomic;
  }

  @Override
  public Optional<String> commit(List<Update> updates) {
    Validate.isTrue(atomic || updates.size() == 1, "This catalog takes one table in a commit");
    List<Dataset> tables = updates.stream().map(Update::table).toList();
    try {
      breaker.executeRunnable(() -> send(updates));
      return Optional.empty();
    } catch (RuntimeException e) {
      Reply reply = replyOf(e);
      if (reply != Reply.CONFLICT) {
        LOG.warn(
            "The upstream catalog did not accept a commit to {}: {}",
            tables.stream().map(Dataset::fullName).collect(joining(", ")),
            e.toString());
      }
      return reply == Reply.REFUSED ? Optional.of(inUserTerms(e, tables)) : Optional.empty();
    }
  }

  private void send(List<Update> updates) {
    if (updates.size() == 1) {
      connected().commit(Upstream.nameOf(updates.get(0).table()), updates.get(0).request());
    } else {
      connected().commitAll(updates.stream().map(UpstreamGateway::named).toList());
    }
  }

  private static UpdateTableRequest named(Update update) {
    return UpdateTableRequest.create(
        Upstream.nameOf(update.table()),
        update.request().requirements(),
        update.request().updates());
  }

  private static String inUserTerms(RuntimeException refusal, List<Dataset> tables) {
    String words = String.valueOf(refusal.getMessage());
    for (Dataset table : tables) {
      words =
          words
              .replace(requireNonNull(table.location()), table.fullName())
              .replace(Upstream.nameOf(table).toString(), table.fullName());
    }
    return words;
  }

  @Override
  public void dropIfPresent(TableIdentifier table) {
    // The listing comes first, since a table whose metadata file is gone does not load.
    if (isListed(table) || fetch(table, Upstream::load).isPresent()) {
      ask(
          u -> {
            u.drop(table);
            return true;
          });
    }
  }

  public List<Namespace> namespaces(Namespace parent) {
    return ask(u -> u.namespaces(parent));
  }

  public List<TableIdentifier> tables(Namespace namespace) {
    return ask(u -> u.tables(namespace));
  }

  /** Empty if there is no such namespace. */
  public Optional<List<TableIdentifier>> tablesIfExists(Namespace namespace) {
    return ask(u -> listing(u, namespace));
  }

  public boolean isNessie() {
    return ask(Upstream::isNessie);
  }

  public boolean sharesLedgerDatabase() {
    return ask(Upstream::sharesLedgerDatabase);
  }

  public void ping() {
    ask(
        u -> {
          u.ping();
          return true;
        });
  }

  private <T> T ask(Function<Upstream, T> question) {
    try {
      return breaker.executeSupplier(() -> question.apply(connected()));
    } catch (NotFoundException e) {
      LOG.error("A table's metadata file is missing", e);
      throw new JunctionException(
          ErrorCode.INTERNAL,
          "The table's metadata file is missing from storage. Tell an operator.",
          e);
    } catch (RuntimeException e) {
      if (!(e instanceof CallNotPermittedException)) {
        LOG.warn("The upstream catalog did not answer: {}", e.toString());
      }
      throw new JunctionException(
          ErrorCode.UNAVAILABLE, "The upstream catalog is not answering.", e);
    }
  }

  private Upstream connected() {
    Upstream known = upstream;
    return known != null ? known : connectOnce();
  }

  private synchronized Upstream connectOnce() {
    Upstream known = upstream;
    if (known == null) {
      known = connect.get();
      upstream = known;
    }
    return known;
  }

  private static Reply replyOf(Throwable e) {
    if (e instanceof CommitFailedException || e instanceof AlreadyExistsException) {
      return Reply.CONFLICT;
    } else if (e instanceof BadRequestException
        || e instanceof ValidationException
        || e instanceof IllegalArgumentException
        || e instanceof ForbiddenException
        || e instanceof NotFoundException) {
      return Reply.REFUSED;
    } else if (e.getClass() == RESTException.class && e.getCause() == null) {
      // A status that Iceberg's client has no type for, such as 413. An I/O error has a cause.
      return Reply.REFUSED;
    }
    return Reply.UNKNOWN;
  }

  @Override
  public void close() {
    Upstream known = upstream;
    if (known != null) {
      known.close();
    }
  }
}
