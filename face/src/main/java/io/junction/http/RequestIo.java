package io.junction.http;

import static java.util.Objects.requireNonNull;

import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.ClosedChannelException;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.function.IOSupplier;
import org.apache.commons.io.function.Uncheck;
import org.eclipse.jetty.ee10.servlet.HttpOutput;
import org.eclipse.jetty.ee10.servlet.ServletContextRequest;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpVersion;
import org.eclipse.jetty.io.ByteBufferPool;
import org.eclipse.jetty.io.Connection;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Connector;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.thread.Invocable;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The bytes of one request and its answer. No thread waits for the client to move them. */
public final class RequestIo {
  private static final Logger LOG = LoggerFactory.getLogger(RequestIo.class);
  private static final String ATTRIBUTE = RequestIo.class.getName();
  private static final ByteBufferPool.Sized CHUNKS =
      new ByteBufferPool.Sized(ByteBufferPool.NON_POOLING, false, 32 << 10);

  /**
   * A body that is a file.
   *
   * @param content opens it at its start, as often as need be until the request ends
   */
  public record FileBody(IOSupplier<InputStream> content, long bytes, String sha256) {}

  private final Context http;
  private final ServletContextRequest request;
  private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
  private volatile ByteBudget budget = new ByteBudget(ByteBudget.DEFAULT_LIMIT);
  private volatile SpillBuffer body = new SpillBuffer(budget);
  private volatile @Nullable FileBody file;
  private volatile boolean readOnly;
  private volatile boolean streaming;

  private RequestIo(Context http) {
    this.http = http;
    request = ServletContextRequest.getServletContextRequest(http.req());
    readOnly = http.method().equals(HandlerType.GET);
  }

  /** Called before any handler. */
  static void begin(Context http) {
    RequestIo io = new RequestIo(http);
    Request.addCompletionListener(io.request, failure -> io.ended.complete(true));
    http.attribute(ATTRIBUTE, io);
  }

  /** Called after all handlers. Takes over their result, for which Javalin would block. */
  static void finish(Context http) throws IOException {
    InputStream result = http.resultInputStream();
    if (result != null) {
      RequestIo io = of(http);
      SpillBuffer answer = io.newBuffer();
      http.res().setContentLengthLong(result.transferTo(answer));
      // The context would keep the result on the heap until the client has read all of it.
      http.result(InputStream.nullInputStream());
      HttpOutput output = io.request.getHttpOutput();
      http.future(() -> io.write(answer, output::sendContent).exceptionally(io::abort));
    }
  }

  public static RequestIo of(Context http) {
    return requireNonNull(http.attribute(ATTRIBUTE));
  }

  /** The body that {@link WorkspaceShare#serve} received, cut off one byte after its limit. */
  public InputStream body() {
    return Uncheck.get(body::read);
  }

  /** What {@link WorkspaceShare#serveFile} received. Empty if it is longer than the limit. */
  public Optional<FileBody> file() {
    return Optional.ofNullable(file);
  }

  /** The whole body, refused if it is longer than the limit. */
  public byte[] body(int limit, String advice) {
    if (body.size() > limit) {
      throw new JunctionException(
          ErrorCode.TOO_LARGE, "The request's body is over " + (limit >> 20) + " MiB. " + advice);
    }
    return Uncheck.get(() -> body().readAllBytes());
  }

  /** Says that the request, though not a GET, changed nothing. Its answer may then be refused. */
  public void markReadOnly() {
    readOnly = true;
  }

  /** Refuses a part of a read's answer that has taken the share over its budget. */
  public void requireRoomFor(SpillBuffer part) {
    if (part.size() > SpillBuffer.MAX_IN_MEMORY && !budget.hasRoomFor(0)) {
      part.close();
      throw budget.exhausted();
    }
  }

  /** Refuses the handler's result if it is a read's, and would take the share over its budget. */
  void requireRoomForResult() {
    InputStream result = http.resultInputStream();
    int size = result == null ? 0 : Uncheck.getAsInt(result::available);
    if (readOnly && size > SpillBuffer.MAX_IN_MEMORY && !budget.hasRoomFor(size)) {
      throw budget.exhausted();
    }
  }

  /** A buffer that counts against the share. It is closed when the request ends, if not before. */
  public SpillBuffer newBuffer() {
    SpillBuffer buffer = new SpillBuffer(budget);
    onCompletion(buffer::close);
    return buffer;
  }

  /** HTTP/1.0 has no chunks, so only a length tells its client that a stream was cut short. */
  public boolean canChunk() {
    return request.getConnectionMetaData().getHttpVersion() == HttpVersion.HTTP_1_1;
  }

  /** States the length of a stream, for a client without chunks. */
  public void setStreamLength(long bytes) {
    // Past the servlet's response, which would count only what its own output has sent.
    request
        .getServletContextResponse()
        .getWrapped()
        .getHeaders()
        .put(HttpHeader.CONTENT_LENGTH, bytes);
  }

  /** Sends the next part of a stream, and closes it. Completes once the client has taken it. */
  public CompletableFuture<Boolean> send(SpillBuffer part) {
    if (!streaming && canChunk()) {
      // After "Connection: close" Jetty would mark the end only by closing, as a cut does too.
      http.header("Transfer-Encoding", "chunked");
    }
    streaming = true;
    Content.Sink leftOpen =
        (last, bytes, sent) -> request.getServletContextResponse().write(false, bytes, sent);
    return write(
        part, (bytes, sent) -> Content.copy(Content.Source.from(CHUNKS, bytes), leftOpen, sent));
  }

  /** Cuts the connection, so that nobody takes a part of the answer for the whole. */
  public boolean abort(Throwable why) {
    LOG.debug("An answer was broken off", why);
    connection().getEndPoint().close(why);
    return false;
  }

  private CompletableFuture<Boolean> write(
      SpillBuffer part, BiConsumer<InputStream, Callback> jetty) {
    Callback.Completable sent = new Callback.Completable(Invocable.InvocationType.BLOCKING);
    onCompletion(() -> sent.failed(new ClosedChannelException()));
    try {
      // Jetty reuses the response of a request that has ended.
      if (!sent.isDone()) {
        jetty.accept(part.read(), sent);
      }
    } catch (IOException | IllegalStateException e) {
      sent.failed(e);
    }
    return sent.whenComplete((nothing, failure) -> part.close()).thenApply(nothing -> true);
  }

  /** Completes with the body's size. From now on all buffers count against the share's budget. */
  CompletableFuture<Long> receive(long limit, ByteBudget shareBudget) {
    budget = shareBudget;
    if (hasNoBody()) {
      return CompletableFuture.completedFuture(0L);
    }
    body = newBuffer();
    return BodyReader.read(http.req(), body, limit, budget);
  }

  /** The same for a file, which is digested as it arrives and counts against its own budget. */
  CompletableFuture<Long> receiveFile(long limit, ByteBudget shareBudget, ByteBudget fileBudget) {
    budget = shareBudget;
    if (request.getLength() > limit) {
      boolean unread =
          request.getLength() > BodyReader.MAX_DISCARDED_BYTES
              || "100-continue".equalsIgnoreCase(http.header("Expect"));
      return unread
          ? CompletableFuture.completedFuture(0L)
          : BodyReader.read(http.req(), OutputStream.nullOutputStream(), 0, budget);
    }
    SpillBuffer bytes = new SpillBuffer(fileBudget);
    onCompletion(bytes::close);
    MessageDigest digest = DigestUtils.getSha256Digest();
    CompletableFuture<Long> received =
        hasNoBody()
            ? CompletableFuture.completedFuture(0L)
            : BodyReader.read(http.req(), new DigestOutputStream(bytes, digest), limit, fileBudget);
    return received.thenApply(
        size -> {
          if (size > limit) {
            return 0L;
          }
          file = new FileBody(bytes::read, size, HexFormat.of().formatHex(digest.digest()));
          return size;
        });
  }

  private boolean hasNoBody() {
    return request.getLength() <= 0 && http.header("Transfer-Encoding") == null;
  }

  /** Runs once the answer is out or the connection is lost, whichever way the request went. */
  void onCompletion(Runnable action) {
    var unused = ended.thenRun(action);
  }

  Connection connection() {
    return request.getConnectionMetaData().getConnection();
  }

  Connector connector() {
    return request.getConnectionMetaData().getConnector();
  }
}
