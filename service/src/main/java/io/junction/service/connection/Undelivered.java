package io.junction.service.connection;

import io.junction.contract.Json;
import io.junction.contract.JunctionException;
import io.junction.contract.StatementRequest;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/**
 * A connection's writes whose outcome has not reached its client. Each has a random key, which a
 * repeat of its request gets too. So the ledger joins the two, or runs the repeat if the first has
 * failed.
 */
final class Undelivered {
  /** Beyond this, the oldest is forgotten. */
  private static final int MAX_WRITES = 1_000;

  /** One submission, under the key and with the timeout of the first that was like it. */
  record Sending(String digest, String key, int timeoutSeconds, boolean repeat) {}

  /** Its statement is null until it is known. */
  private record Write(Sending sending, @Nullable UUID statement) {}

  private final Map<String, Write> byDigest = new LinkedHashMap<>();

  synchronized Sending send(StatementRequest request) {
    String digest = DigestUtils.sha256Hex(Json.write(request.withTimeout(Duration.ZERO)));
    Write earlier = byDigest.get(digest);
    if (earlier != null) {
      return new Sending(digest, earlier.sending().key(), earlier.sending().timeoutSeconds(), true);
    }
    Sending first =
        new Sending(digest, UUID.randomUUID().toString(), request.timeoutSeconds(), false);
    byDigest.put(digest, new Write(first, null));
    if (byDigest.size() > MAX_WRITES) {
      byDigest.remove(byDigest.keySet().iterator().next());
    }
    return first;
  }

  synchronized void accepted(Sending sending, UUID statement) {
    if (isCurrent(sending)) {
      byDigest.put(sending.digest(), new Write(sending, statement));
    }
  }

  /** Only the refusal of a first submission tells that nothing runs under its key. */
  synchronized void failed(Sending sending, Throwable failure) {
    if (!sending.repeat()
        && isCurrent(sending)
        && Futures.causeOf(failure) instanceof JunctionException e
        && e.refusal()) {
      byDigest.remove(sending.digest());
    }
  }

  synchronized void delivered(UUID statement) {
    byDigest.values().removeIf(write -> statement.equals(write.statement()));
  }

  private boolean isCurrent(Sending sending) {
    Write write = byDigest.get(sending.digest());
    return write != null && write.sending().key().equals(sending.key());
  }
}
