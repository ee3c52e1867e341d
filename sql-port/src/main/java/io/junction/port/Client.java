package io.junction.port;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.QueryResult;
import io.junction.contract.Statement;
import io.junction.ledger.access.Caller;
import io.junction.ledger.access.Rights;
import io.junction.ledger.query.Queries;
import io.junction.service.result.StoredRows;
import io.junction.service.statement.Wait;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Who is on a socket. It calls the service as that principal, on its workspace's threads. */
final class Client {
  /** A JDBC query takes six calls. Those that only read memory share a check of the token. */
  private static final Duration CHECK_HOLDS = Duration.ofSeconds(1);

  /** A pattern that matches nothing could load every table in one fetch. */
  private static final Duration MAX_SEARCH = Duration.ofSeconds(10);

  private final Backend backend;
  private final Credentials credentials;
  private final WorkspaceThreads.Share threads;
  private final AtomicBoolean gone;
  private Caller.Member caller;
  private long checkedAt = System.nanoTime();
  private long searchingSince;

  Client(
      Backend backend,
      Credentials credentials,
      Caller.Member caller,
      WorkspaceThreads.Share threads) {
    this(backend, credentials, caller, threads, new AtomicBoolean());
  }

  private Client(
      Backend backend,
      Credentials credentials,
      Caller.Member caller,
      WorkspaceThreads.Share threads,
      AtomicBoolean gone) {
    this.backend = backend;
    this.credentials = credentials;
    this.caller = caller;
    this.threads = threads;
    this.gone = gone;
  }

  /** The same socket for an end user, if its token may act as that one. */
  Client as(String user) {
    Credentials other = new Credentials(user, credentials.token());
    Caller.Member member = onLedger(() -> backend.signIn(other));
    if (!member.subject().principal().equals(user)) {
      throw new JunctionException(
          ErrorCode.NOT_AUTHORIZED,
          "This token lacks act_as_users. Leave out %s, or use a token made with it."
              .formatted(ClientSettings.PROXY_USER));
    }
    return new Client(backend, other, member, threads, gone);
  }

  /** As of the last check of the token. */
  Caller.Member caller() {
    return caller;
  }

  void leave() {
    gone.set(true);
  }

  boolean isGone() {
    return gone.get();
  }

  /** Refuses a token that is no longer valid, for a call that is answered from memory. */
  void check() {
    if (System.nanoTime() - checkedAt > CHECK_HOLDS.toNanos()) {
      var unused = onLedger(this::signIn);
    }
  }

  /** Runs work that needs only PostgreSQL, with the caller's rights as they are now. */
  <T> T ask(Function<Caller.Member, T> work) {
    return onLedger(() -> work.apply(signIn()));
  }

  /** Makes a batch of a listing's rows, which takes PostgreSQL and the upstream catalog. */
  <T> T search(Supplier<T> batch) {
    return onServices(
        () -> {
          signIn();
          searchingSince = System.nanoTime();
          return batch.get();
        });
  }

  /** The rights for the next look-up of a {@link #search}. It fails if that must end. */
  Rights searcher() {
    if (isGone() || System.nanoTime() - searchingSince > MAX_SEARCH.toNanos()) {
      throw new JunctionException(
          ErrorCode.TIMEOUT,
          "The listing has searched for %s seconds. Name a schema or a table."
              .formatted(MAX_SEARCH.toSeconds()));
    }
    return caller.rights();
  }

  Backend.Link connect(@Nullable String namespace, Map<String, String> settings) {
    return ask(member -> backend.connect(member, namespace, settings));
  }

  Statement submit(Backend.Link link, String sql, @Nullable Duration timeout, Duration wait) {
    return await(onServices(() -> link.submit(signIn(), sql, timeout, waitFor(wait))));
  }

  Statement query(String sql, Duration wait) {
    return await(onServices(() -> backend.query(signIn(), sql, waitFor(wait))));
  }

  Statement get(UUID id, Duration wait) {
    return await(ask(member -> backend.get(member, id, waitFor(wait))));
  }

  /** What a client has started is stopped even if its token is no longer valid. */
  void cancel(UUID id) {
    var unused = await(onServices(() -> backend.cancel(caller, id, waitFor(Duration.ZERO))));
  }

  /** Where a statement's pages are read. */
  StoredRows.Source pagesOf(UUID id) {
    return new StoredRows.Source() {
      @Override
      public QueryResult first() {
        return resultOf(get(id, Duration.ZERO));
      }

      @Override
      public QueryResult at(String link) {
        return ask(member -> backend.page(member, link));
      }
    };
  }

  /** The first page of a query that has succeeded. */
  static QueryResult resultOf(Statement query) {
    QueryResult first = query.result();
    if (first == null) {
      throw rowsGone(query.id());
    }
    return first;
  }

  static JunctionException rowsGone(UUID id) {
    return new JunctionException(
        ErrorCode.NOT_FOUND, "The rows of " + id + " are gone. " + Queries.EXPIRY);
  }

  private Caller.Member signIn() {
    caller = backend.signIn(credentials);
    checkedAt = System.nanoTime();
    return caller;
  }

  private Wait waitFor(Duration time) {
    return new Wait(System.nanoTime() + time.toNanos(), threads.ledger());
  }

  private <T> T onServices(Supplier<T> work) {
    return await(CompletableFuture.supplyAsync(work, threads.services()));
  }

  private <T> T onLedger(Supplier<T> work) {
    return await(CompletableFuture.supplyAsync(work, threads.ledger()));
  }

  private static <T> T await(CompletableFuture<T> future) {
    try {
      return future.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }
}
