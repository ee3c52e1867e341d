package io.junction.port.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.junction.ledger.access.Secret;
import io.junction.port.Credentials;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.concurrent.CompletableFuture;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.protocol.TMessage;
import org.apache.thrift.protocol.TMessageType;
import org.apache.thrift.transport.sasl.NegotiationStatus;

/**
 * Thrift's SASL negotiation, for PLAIN. Each message is a status byte, a length and a payload.
 * Thrift's own transport would hold a thread, and allocate whatever length a stranger names.
 */
final class SaslPlain {
  /** Twice the API's limit on headers, so that any JWT fits. */
  static final int MAX_BYTES = 16 << 10;

  private static final int HEADER_BYTES = 5;
  private static final byte BARE_THRIFT = (byte) 0x80;
  private static final String ADVICE =
      "This is Junction's SQL port. It takes binary Thrift with SASL PLAIN, and a token as the password.";

  /** The client does not negotiate as it must. */
  static final class Malformed extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** The reason, in the protocol that the client seems to speak. */
    final byte[] answer;

    private Malformed(byte[] answer) {
      super(null, null, false, false);
      this.answer = answer;
    }
  }

  private SaslPlain() {}

  /** Reads the client's two messages. It may fail with {@link Malformed}. */
  static CompletableFuture<Credentials> read(PortSocket socket) {
    return socket
        .read(HEADER_BYTES)
        .thenCompose(header -> socket.read(startLength(header)))
        .thenCompose(
            mechanism -> {
              require(text(mechanism).equals("PLAIN"), "The SASL mechanism is not PLAIN.");
              return socket.read(HEADER_BYTES);
            })
        .thenCompose(header -> socket.read(responseLength(header)))
        .thenApply(SaslPlain::credentials);
  }

  static byte[] accepted() {
    return message(NegotiationStatus.COMPLETE, "");
  }

  static byte[] refused(String why) {
    return message(NegotiationStatus.BAD, why);
  }

  private static int startLength(ByteBuffer header) {
    byte first = header.get();
    if (first == BARE_THRIFT) {
      ByteArrayOutputStream answer = new ByteArrayOutputStream();
      TMessage call = new TMessage("OpenSession", TMessageType.CALL, 0);
      Calls.writeError(answer, call, TApplicationException.PROTOCOL_ERROR, ADVICE);
      throw new Malformed(answer.toByteArray());
    } else if (first >= 'A' && first <= 'Z') {
      String head = "HTTP/1.1 400 Bad Request\r\nConnection: close\r\nContent-Length: ";
      throw new Malformed((head + ADVICE.length() + "\r\n\r\n" + ADVICE).getBytes(UTF_8));
    }
    require(first == NegotiationStatus.START.getValue(), "The client did not start SASL.");
    return length(header);
  }

  private static int responseLength(ByteBuffer header) {
    byte status = header.get();
    require(
        status == NegotiationStatus.OK.getValue()
            || status == NegotiationStatus.COMPLETE.getValue(),
        "The client sent no user name and password.");
    return length(header);
  }

  private static int length(ByteBuffer header) {
    int length = header.getInt();
    require(length >= 0 && length <= MAX_BYTES, "A SASL message is over 16 KiB.");
    return length;
  }

  /** RFC 4616: whom to act as, the user name and the password. */
  private static Credentials credentials(ByteBuffer payload) {
    String[] parts = text(payload).split("\0", -1);
    require(parts.length == 3, "The user name and password are not in PLAIN's format.");
    require(
        parts[0].isEmpty() || parts[0].equals(parts[1]),
        "The authorization identity differs from the user name.");
    return new Credentials(parts[1], new Secret(parts[2].strip()));
  }

  private static String text(ByteBuffer payload) {
    try {
      return UTF_8.newDecoder().decode(payload).toString();
    } catch (CharacterCodingException e) {
      throw malformed("A SASL message is not UTF-8.");
    }
  }

  private static void require(boolean valid, String why) {
    if (!valid) {
      throw malformed(why);
    }
  }

  private static Malformed malformed(String why) {
    return new Malformed(refused(why + " " + ADVICE));
  }

  private static byte[] message(NegotiationStatus status, String text) {
    byte[] payload = text.getBytes(UTF_8);
    return ByteBuffer.allocate(HEADER_BYTES + payload.length)
        .put(status.getValue())
        .putInt(payload.length)
        .put(payload)
        .array();
  }
}
