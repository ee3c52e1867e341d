package io.junction.http;

import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.WriteListener;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Writes the parts of an answer, one after another, as fast as the client takes them. */
final class ResponseWriter implements WriteListener {
  @SuppressWarnings("ArrayRecordComponent") // A buffer. Parts are never compared.
  private record Part(InputStream bytes, byte[] chunk, CompletableFuture<Boolean> sent) {}

  private static final int CHUNK_BYTES = 32 << 10;

  private final ServletResponse response;
  private final AtomicBoolean listening = new AtomicBoolean();
  private volatile @Nullable Part part;
  private volatile @Nullable Throwable failure;

  ResponseWriter(ServletResponse response) {
    this.response = response;
  }

  CompletableFuture<Boolean> send(SpillBuffer bytes) {
    CompletableFuture<Boolean> sent = new CompletableFuture<>();
    try {
      part = new Part(bytes.read(), new byte[(int) Math.min(CHUNK_BYTES, bytes.size() + 1)], sent);
      Throwable earlier = failure;
      if (earlier != null) {
        sent.completeExceptionally(earlier);
      } else if (listening.getAndSet(true)) {
        onWritePossible();
      } else {
        response.getOutputStream().setWriteListener(this);
      }
    } catch (IOException | IllegalStateException e) {
      sent.completeExceptionally(e);
    }
    return sent;
  }

  @Override
  public void onWritePossible() throws IOException {
    Part current = part;
    if (current != null && write(current)) {
      current.sent().complete(true);
    }
  }

  @Override
  public void onError(Throwable cause) {
    failure = cause;
    Part current = part;
    if (current != null) {
      current.sent().completeExceptionally(cause);
    }
  }

  /** Whether all of the part is out. If not, Jetty calls again when the client has read on. */
  private synchronized boolean write(Part current) throws IOException {
    ServletOutputStream out = response.getOutputStream();
    byte[] chunk = current.chunk();
    while (!current.sent().isDone() && out.isReady()) {
      int length = current.bytes().read(chunk);
      if (length < 0) {
        return true;
      }
      out.write(chunk, 0, length);
    }
    return false;
  }
}
