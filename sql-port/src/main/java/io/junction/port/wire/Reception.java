package io.junction.port.wire;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.http.IdleConnections;
import io.junction.ledger.access.Issuer;
import io.junction.port.Credentials;
import io.junction.port.PortSession;
import java.io.ByteArrayInputStream;
import java.io.OutputStream;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** Takes each connection from its first byte to its end: signs it in, counts it, cleans up. */
final class Reception {
  /** The connections that have not signed in. The oldest makes way for a new one. */
  static final int MAX_STRANGERS = 500;

  private static final int LOOKUP_THREADS = 4;
  private static final int MAX_DISCARDED_BYTES = 64 << 10;

  private record Guest(PortSession session, Shares.Share share) {}

  private final PortConfig.Times times;
  private final Function<Credentials, PortSession> sessions;
  private final Shares shares;
  private final Refusals refusals;
  private final Activity activity;
  private final IdleConnections strangers = new IdleConnections(MAX_STRANGERS);
  private final ExecutorService tokenLookups = lookups("sql-token-%d");

  /** A JWT may wait for its issuer's keys, which must not hold up other tokens. */
  private final ExecutorService jwtLookups = lookups("sql-jwt-%d");

  /** A connection takes two at most: one for its call, and one to close its session. */
  private final ExecutorService threads = Executors.newCachedThreadPool(named("sql-call-%d"));

  Reception(
      PortConfig.Times times,
      Function<Credentials, PortSession> sessions,
      Shares shares,
      Refusals refusals,
      Activity activity) {
    this.times = times;
    this.sessions = sessions;
    this.shares = shares;
    this.refusals = refusals;
    this.activity = activity;
  }

  void receive(PortSocket socket) {
    strangers.onOpened(socket);
    CompletableFuture<Boolean> signIn =
        SaslPlain.read(socket)
            .thenCompose(credentials -> lookUp(socket, credentials))
            .thenApply(guest -> serve(socket, guest))
            .exceptionallyCompose(failure -> turnAway(socket, failure));
    var unused =
        socket
            .within(times.signIn(), () -> refusals.count(Refusal.STALLED), signIn)
            .whenComplete((ended, failure) -> strangers.onClosed(socket));
  }

  void close() {
    tokenLookups.shutdownNow();
    jwtLookups.shutdownNow();
    threads.shutdown();
  }

  private CompletableFuture<Guest> lookUp(PortSocket socket, Credentials credentials) {
    return CompletableFuture.supplyAsync(
        () -> admit(socket, credentials),
        Issuer.mayHaveIssued(credentials.token()) ? jwtLookups : tokenLookups);
  }

  private Guest admit(PortSocket socket, Credentials credentials) {
    if (socket.isClosed()) {
      throw unchecked();
    }
    PortSession session = sessions.apply(credentials);
    try {
      return new Guest(session, shares.join(session.workspaceId()));
    } catch (RuntimeException e) {
      session.close();
      throw e;
    }
  }

  /**
   * The connection counts until its last call has ended. Otherwise a client could leave any number
   * of calls behind.
   */
  private boolean serve(PortSocket socket, Guest guest) {
    Calls calls = new Calls(guest.session(), guest.share(), refusals);
    Conversation conversation = new Conversation(socket, calls, threads, times, refusals, activity);
    CompletableFuture<Boolean> talk =
        socket
            .write(new ByteArrayInputStream(SaslPlain.accepted()))
            .thenCompose(sent -> conversation.start())
            .whenComplete((ended, failure) -> socket.close());
    CompletableFuture<Void> closing =
        socket.closed().thenRunAsync(() -> closeSession(guest.session()), threads);
    var unused =
        CompletableFuture.allOf(talk, closing)
            .whenComplete((ended, failure) -> guest.share().leave());
    return true;
  }

  private static void closeSession(PortSession session) {
    try {
      session.close();
    } catch (RuntimeException e) {
      Refusals.internal(e);
    }
  }

  /** Says why, and reads on: closing with unread bytes would reset the connection and lose that. */
  private CompletableFuture<Boolean> turnAway(PortSocket socket, Throwable failure) {
    if (socket.isClosed()) {
      return CompletableFuture.completedFuture(false);
    }
    Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
    byte[] answer;
    if (cause instanceof SaslPlain.Malformed malformed) {
      refusals.count(Refusal.MALFORMED);
      answer = malformed.answer;
    } else if (cause instanceof JunctionException refused) {
      refusals.count(refused.code().retryable() ? Refusal.BUSY : Refusal.SIGN_IN);
      answer = SaslPlain.refused(refused.detail());
    } else {
      answer = SaslPlain.refused(Refusals.internal(failure));
    }
    return socket
        .write(new ByteArrayInputStream(answer))
        .thenCompose(
            sent -> {
              socket.getEndPoint().shutdownOutput();
              return socket.read(MAX_DISCARDED_BYTES, OutputStream.nullOutputStream());
            })
        .whenComplete((read, gone) -> socket.close());
  }

  private static ExecutorService lookups(String name) {
    return new ThreadPoolExecutor(
        LOOKUP_THREADS,
        LOOKUP_THREADS,
        0,
        TimeUnit.SECONDS,
        new ArrayBlockingQueue<>(MAX_STRANGERS),
        named(name),
        (lookup, full) -> {
          throw unchecked();
        });
  }

  private static ThreadFactory named(String name) {
    return new ThreadFactoryBuilder().setNameFormat(name).setDaemon(true).build();
  }

  private static JunctionException unchecked() {
    return new JunctionException(
        ErrorCode.UNAVAILABLE, "The token could not be checked in time. Connect again.");
  }
}
