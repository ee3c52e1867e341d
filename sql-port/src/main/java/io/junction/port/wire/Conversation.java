package io.junction.port.wire;

import io.junction.http.SpillBuffer;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import org.apache.thrift.TException;

/**
 * The requests and replies of a connection that has signed in, one at a time. Each is a frame: a
 * length and one message. Only a call takes a thread, and a long frame waits in a file.
 */
final class Conversation {
  /** A request up to this size is read to its end, so that its sender gets to read the refusal. */
  static final int MAX_DISCARDED_BYTES = 64 << 20;

  private final PortSocket socket;
  private final Calls calls;
  private final Executor threads;
  private final PortConfig.Times times;
  private final Refusals refusals;
  private final Activity activity;
  private final CompletableFuture<Boolean> ended = new CompletableFuture<>();

  Conversation(
      PortSocket socket,
      Calls calls,
      Executor threads,
      PortConfig.Times times,
      Refusals refusals,
      Activity activity) {
    this.socket = socket;
    this.calls = calls;
    this.threads = threads;
    this.times = times;
    this.refusals = refusals;
    this.activity = activity;
  }

  /** Completes when the socket is closed and no call runs any more. */
  CompletableFuture<Boolean> start() {
    next();
    return ended;
  }

  private void next() {
    var unused =
        socket
            .within(times.idle(), () -> refusals.count(Refusal.IDLE), socket.read(Integer.BYTES))
            .thenCompose(header -> exchange(header.getInt()))
            .thenRun(this::next)
            .exceptionally(
                gone -> {
                  socket.close();
                  ended.complete(true);
                  return null;
                });
  }

  private CompletableFuture<Boolean> exchange(int size) {
    if (size <= 0 || size > MAX_DISCARDED_BYTES) {
      refusals.count(size <= 0 ? Refusal.MALFORMED : Refusal.TOO_LARGE);
      return CompletableFuture.failedFuture(new IOException("Not the length of a request"));
    }
    SpillBuffer request = SpillBuffer.outsideShares();
    int kept = size > Calls.MAX_REQUEST_BYTES ? Calls.HEAD_BYTES : size;
    CompletableFuture<Boolean> arrival =
        socket
            .read(kept, request)
            .thenCompose(head -> socket.read(size - kept, OutputStream.nullOutputStream()));
    activity.begin();
    return inTime(arrival)
        .thenApplyAsync(arrived -> answer(request, size), threads)
        .whenComplete((reply, failure) -> request.close())
        .thenCompose(this::send)
        .whenComplete((sent, failure) -> activity.end());
  }

  private SpillBuffer answer(SpillBuffer request, int size) {
    try {
      return calls.answer(request, size);
    } catch (TException e) {
      refusals.count(Refusal.MALFORMED);
      throw new CompletionException(e);
    } catch (IOException | RuntimeException | Error e) {
      throw new CompletionException(Refusals.internal(e), e);
    }
  }

  private CompletableFuture<Boolean> send(SpillBuffer reply) {
    byte[] length = ByteBuffer.allocate(Integer.BYTES).putInt((int) reply.size()).array();
    try {
      return inTime(
              socket.write(new SequenceInputStream(new ByteArrayInputStream(length), reply.read())))
          .whenComplete((sent, failure) -> reply.close());
    } catch (IOException e) {
      reply.close();
      throw new CompletionException(Refusals.internal(e), e);
    }
  }

  private CompletableFuture<Boolean> inTime(CompletableFuture<Boolean> transfer) {
    return socket.within(times.transfer(), () -> refusals.count(Refusal.STALLED), transfer);
  }
}
