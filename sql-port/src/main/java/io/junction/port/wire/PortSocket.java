package io.junction.port.wire;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.eclipse.jetty.io.AbstractConnection;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.server.Connector;
import org.eclipse.jetty.util.BufferUtil;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.IteratingNestedCallback;
import org.eclipse.jetty.util.thread.Invocable;
import org.eclipse.jetty.util.thread.Scheduler;
import org.eclipse.jetty.util.thread.SerializedInvoker;
import org.jspecify.annotations.Nullable;

/**
 * One client's bytes. No thread waits for the client to move them. It reads ahead, so that it
 * notices a client that leaves during a call. A read or a write fails when the socket closes.
 */
final class PortSocket extends AbstractConnection {
  private static final int READ_AHEAD_BYTES = 8 << 10;
  private static final int WRITE_BYTES = 32 << 10;

  /** Bytes that somebody waits for. */
  private static final class Wanted {
    final CompletableFuture<Boolean> arrived = new CompletableFuture<>();
    final OutputStream into;
    int missing;

    Wanted(int count, OutputStream into) {
      this.missing = count;
      this.into = into;
    }
  }

  private final Scheduler scheduler;
  private final Consumer<PortSocket> onOpen;
  private final CompletableFuture<Boolean> closed = new CompletableFuture<>();
  private volatile Callback sending = Callback.NOOP;

  /** Guards the fields below it. */
  private final SerializedInvoker inTurn = new SerializedInvoker(PortSocket.class);

  private final ByteBuffer ahead = BufferUtil.allocate(READ_AHEAD_BYTES);
  private @Nullable Wanted wanted;
  private boolean awaitsBytes;

  PortSocket(Connector connector, EndPoint endPoint, Consumer<PortSocket> onOpen) {
    super(endPoint, connector.getExecutor());
    this.scheduler = connector.getScheduler();
    this.onOpen = onOpen;
  }

  /** Passes the next bytes on as they arrive. */
  CompletableFuture<Boolean> read(int count, OutputStream into) {
    Wanted next = new Wanted(count, into);
    inTurn.run(
        () -> {
          wanted = next;
          pump();
        });
    return next.arrived;
  }

  CompletableFuture<ByteBuffer> read(int count) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    return read(count, bytes).thenApply(arrived -> ByteBuffer.wrap(bytes.toByteArray()));
  }

  /** Completes once the client has taken the bytes. Up to 32 KiB are one write. */
  CompletableFuture<Boolean> write(InputStream bytes) {
    Callback.Completable sent = new Callback.Completable(Invocable.InvocationType.BLOCKING);
    sending = sent;
    if (isClosed()) {
      return CompletableFuture.failedFuture(new ClosedChannelException());
    }
    new IteratingNestedCallback(sent) {
      @Override
      protected Action process() throws IOException {
        byte[] chunk = bytes.readNBytes(WRITE_BYTES);
        if (chunk.length == 0) {
          return Action.SUCCEEDED;
        }
        getEndPoint().write(this, ByteBuffer.wrap(chunk));
        return Action.SCHEDULED;
      }
    }.iterate();
    return sent.thenApply(nothing -> true);
  }

  /** Closes the socket unless the step ends in time. */
  <T> CompletableFuture<T> within(Duration limit, Runnable ifLate, CompletableFuture<T> step) {
    if (step.isDone()) {
      return step;
    }
    Scheduler.Task timer =
        scheduler.schedule(
            () -> {
              ifLate.run();
              close();
            },
            limit);
    return step.whenComplete((result, failure) -> timer.cancel());
  }

  CompletableFuture<Boolean> closed() {
    return closed;
  }

  boolean isClosed() {
    return closed.isDone();
  }

  @Override
  public void onOpen() {
    super.onOpen();
    onOpen.accept(this);
  }

  @Override
  public void onFillable() {
    inTurn.run(
        () -> {
          awaitsBytes = false;
          pump();
        });
  }

  @Override
  public void onFillInterestedFailed(Throwable cause) {
    close();
  }

  @Override
  public void close() {
    super.close();
    end();
  }

  @Override
  public void onClose(@Nullable Throwable cause) {
    super.onClose(cause);
    end();
  }

  private void end() {
    if (closed.complete(true)) {
      sending.failed(new ClosedChannelException());
      inTurn.run(this::pump);
    }
  }

  private void pump() {
    try {
      while (!isClosed()) {
        deliver();
        if (awaitsBytes || ahead.remaining() == ahead.capacity()) {
          return;
        }
        BufferUtil.compact(ahead);
        int filled = getEndPoint().fill(ahead);
        if (filled < 0) {
          close();
        } else if (filled == 0) {
          awaitsBytes = true;
          fillInterested();
        }
      }
    } catch (IOException | RuntimeException broken) {
      close();
    }
    Wanted unserved = wanted;
    wanted = null;
    if (unserved != null) {
      unserved.arrived.completeExceptionally(new ClosedChannelException());
    }
  }

  private void deliver() throws IOException {
    Wanted next = wanted;
    if (next == null) {
      return;
    }
    int count = Math.min(next.missing, ahead.remaining());
    try {
      next.into.write(ahead.array(), ahead.arrayOffset() + ahead.position(), count);
    } catch (IOException e) {
      // Unlike a broken socket, a full disk is the operator's matter.
      throw new IOException(Refusals.internal(e), e);
    }
    ahead.position(ahead.position() + count);
    next.missing -= count;
    if (next.missing == 0) {
      wanted = null;
      next.arrived.complete(true);
    }
  }
}
