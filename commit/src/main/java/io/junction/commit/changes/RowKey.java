package io.junction.commit.changes;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.variants.Variant;
import org.apache.iceberg.variants.VariantValue;
import org.jspecify.annotations.Nullable;

/**
 * 128 bits of a row's SHA-256. Two rows have the same key if they store the same: NULL equals NULL
 * and NaN equals NaN, the two zeros differ, and the order of a map's entries does not count.
 */
record RowKey(long high, long low) implements Comparable<RowKey> {
  private static final Comparator<RowKey> ORDER =
      Comparator.comparingLong(RowKey::high).thenComparingLong(RowKey::low);

  /** Takes a row, or any value in one, as Iceberg's generic readers give it. */
  static RowKey of(@Nullable Object value) {
    MessageDigest digest = DigestUtils.getSha256Digest();
    add(digest, value);
    ByteBuffer bits = ByteBuffer.wrap(digest.digest());
    return new RowKey(bits.getLong(), bits.getLong());
  }

  @Override
  public int compareTo(RowKey other) {
    return ORDER.compare(this, other);
  }

  /** Each value starts with its length, so that no two rows give the same bytes. */
  private static void add(MessageDigest digest, @Nullable Object value) {
    if (value == null) {
      addNumber(digest, -1);
    } else if (value instanceof Record struct) {
      addNumber(digest, struct.size());
      for (int i = 0; i < struct.size(); i++) {
        add(digest, struct.get(i));
      }
    } else if (value instanceof List<?> list) {
      addNumber(digest, list.size());
      list.forEach(element -> add(digest, element));
    } else if (value instanceof Map<?, ?> map) {
      add(
          digest,
          map.entrySet().stream()
              .map(entry -> of(Arrays.asList(entry.getKey(), entry.getValue())))
              .sorted()
              .toList());
    } else if (value instanceof Variant variant) {
      add(digest, plain(variant.value()));
    } else {
      ByteBuffer bytes = bytes(value);
      addNumber(digest, bytes.remaining());
      digest.update(bytes);
    }
  }

  private static ByteBuffer bytes(Object leaf) {
    if (leaf instanceof ByteBuffer binary) {
      return binary.duplicate();
    } else if (leaf instanceof byte[] fixed) {
      return ByteBuffer.wrap(fixed);
    } else if (leaf instanceof Double || leaf instanceof Float) {
      return ByteBuffer.allocate(Long.BYTES)
          .putLong(0, Double.doubleToLongBits(((Number) leaf).doubleValue()));
    }
    return ByteBuffer.wrap(leaf.toString().getBytes(UTF_8));
  }

  /** A variant's kind and content, without the layout of its dictionary. */
  private static List<@Nullable Object> plain(VariantValue value) {
    List<@Nullable Object> parts = new ArrayList<>(List.of(value.type()));
    switch (value.type()) {
      case OBJECT -> {
        Map<String, Object> fields = new HashMap<>();
        value
            .asObject()
            .fieldNames()
            .forEach(name -> fields.put(name, plain(value.asObject().get(name))));
        parts.add(fields);
      }
      case ARRAY ->
          IntStream.range(0, value.asArray().numElements())
              .forEach(i -> parts.add(plain(value.asArray().get(i))));
      default -> parts.add(value.asPrimitive().get());
    }
    return parts;
  }

  private static void addNumber(MessageDigest digest, int number) {
    digest.update(ByteBuffer.allocate(Integer.BYTES).putInt(0, number));
  }
}
