package io.junction.workflows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import io.junction.contract.Text;
import io.temporal.api.common.v1.Payload;
import io.temporal.payload.codec.PayloadCodec;
import io.temporal.payload.codec.PayloadCodecException;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.crypto.Cipher;
import javax.crypto.SecretKey;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * The keys that encrypt payloads in Temporal's histories, with AES-256-GCM. The first key encrypts
 * and all decrypt. A payload that was never encrypted is read as it is.
 */
public final class PayloadKeys implements PayloadCodec {
  /** In first place, it stops encrypting and keeps decrypting. */
  private static final String NONE = "none";

  private static final String ENCODING = "encoding";
  private static final String KEY_ID = "encryption-key-id";
  private static final ByteString ENCRYPTED = ByteString.copyFromUtf8("binary/encrypted");
  private static final int KEY_BYTES = 32;
  private static final int NONCE_BYTES = 12;
  private static final int TAG_BITS = 128;
  private static final SecureRandom RANDOM = new SecureRandom();

  private final String current;
  private final Map<String, SecretKey> keys;

  private PayloadKeys(String current, Map<String, SecretKey> keys) {
    this.current = current;
    this.keys = keys;
  }

  /**
   * Reads {@code name:key,name:key}, where a key is 32 bytes in Base64.
   *
   * @throws IllegalArgumentException with a message that holds no key
   */
  public static PayloadKeys parse(String text) {
    List<String> entries = Stream.of(text.split(",", -1)).map(String::strip).toList();
    boolean encrypts = !entries.get(0).equals(NONE);
    Map<String, SecretKey> keys = new LinkedHashMap<>();
    for (String entry : entries.subList(encrypts ? 0 : 1, entries.size())) {
      String[] parts = entry.split(":", 2);
      if (parts.length != 2 || !parts[0].matches("[\\w.-]{1,32}") || parts[0].equals(NONE)) {
        throw new IllegalArgumentException(
            "each entry must be name:key, with a name of up to 32 letters, digits, _ . and -");
      } else if (keys.put(parts[0], key(parts[0], parts[1])) != null) {
        throw new IllegalArgumentException("two keys are named " + parts[0]);
      }
    }
    return new PayloadKeys(encrypts ? keys.keySet().iterator().next() : NONE, keys);
  }

  @Override
  public List<Payload> encode(List<Payload> payloads) {
    return current.equals(NONE) ? payloads : payloads.stream().map(this::encrypt).toList();
  }

  @Override
  public List<Payload> decode(List<Payload> payloads) {
    return payloads.stream()
        .map(p -> ENCRYPTED.equals(p.getMetadataMap().get(ENCODING)) ? decrypt(p) : p)
        .toList();
  }

  private Payload encrypt(Payload plain) {
    byte[] nonce = new byte[NONCE_BYTES];
    RANDOM.nextBytes(nonce);
    try {
      byte[] sealed = cipher(Cipher.ENCRYPT_MODE, current, nonce).doFinal(plain.toByteArray());
      return Payload.newBuilder()
          .putMetadata(ENCODING, ENCRYPTED)
          .putMetadata(KEY_ID, ByteString.copyFromUtf8(current))
          .setData(ByteString.copyFrom(nonce).concat(ByteString.copyFrom(sealed)))
          .build();
    } catch (GeneralSecurityException e) {
      throw new PayloadCodecException("This JVM cannot encrypt with AES-256-GCM.", e);
    }
  }

  private Payload decrypt(Payload sealed) {
    String name = sealed.getMetadataOrDefault(KEY_ID, ByteString.EMPTY).toStringUtf8();
    String subject = "A payload is encrypted with the key " + Text.shorten(Text.oneLine(name), 40);
    ByteString data = sealed.getData();
    if (!keys.containsKey(name)) {
      throw new PayloadCodecException(subject + ", which is not among the payload keys.");
    } else if (data.size() < NONCE_BYTES + TAG_BITS / 8) {
      throw new PayloadCodecException(subject + ", and was cut short.");
    }
    try {
      return Payload.parseFrom(
          cipher(Cipher.DECRYPT_MODE, name, data.substring(0, NONCE_BYTES).toByteArray())
              .doFinal(data.substring(NONCE_BYTES).toByteArray()));
    } catch (GeneralSecurityException | com.google.protobuf.InvalidProtocolBufferException e) {
      throw new PayloadCodecException(
          subject + ", and was changed since, or that name now stands for another key.", e);
    }
  }

  private Cipher cipher(int mode, String name, byte[] nonce) throws GeneralSecurityException {
    Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
    cipher.init(mode, requireNonNull(keys.get(name)), new GCMParameterSpec(TAG_BITS, nonce));
    cipher.updateAAD(name.getBytes(UTF_8));
    return cipher;
  }

  private static SecretKey key(String name, String base64) {
    if (!base64.matches("[A-Za-z0-9+/]{43}=?")) {
      throw new IllegalArgumentException(
          "the key %s must be %d bytes in Base64, as from `openssl rand -base64 %d`"
              .formatted(name, KEY_BYTES, KEY_BYTES));
    }
    return new SecretKeySpec(Base64.getDecoder().decode(base64), "AES");
  }
}
