package io.junction.commit.storage;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.UUID;

/**
 * A set of {@link FileKeys}' keys that takes at most 2 MiB of the heap. A larger one lies in a
 * mapped temporary file, which has no name and so outlasts no crash.
 */
public final class FileKeySet {
  private static final int MAX_SLOTS_ON_HEAP = 1 << 17;

  /** What one mapping can hold. */
  private static final int MAX_SLOTS = 1 << 26;

  /** Two longs for each slot. The first is never zero in a key, which has a UUID's version. */
  private LongBuffer slots = allocate(1 << 8);

  private int size;

  /** False if it was there already. */
  public boolean add(UUID key) {
    boolean added = put(slots, key.getMostSignificantBits(), key.getLeastSignificantBits());
    if (added && ++size > slots.capacity() / 8 * 3) {
      grow();
    }
    return added;
  }

  public boolean contains(UUID key) {
    return slots.get(find(slots, key.getMostSignificantBits(), key.getLeastSignificantBits())) != 0;
  }

  private void grow() {
    int count = slots.capacity() / 2;
    if (count == MAX_SLOTS) {
      throw new IllegalStateException("The table has more than " + (size - 1) + " files");
    }
    LongBuffer larger = allocate(2 * count);
    for (int at = 0; at < slots.capacity(); at += 2) {
      if (slots.get(at) != 0) {
        put(larger, slots.get(at), slots.get(at + 1));
      }
    }
    slots = larger;
  }

  private static boolean put(LongBuffer slots, long high, long low) {
    int at = find(slots, high, low);
    boolean free = slots.get(at) == 0;
    slots.put(at, high).put(at + 1, low);
    return free;
  }

  /** The key's slot, or the free one that it would take. */
  private static int find(LongBuffer slots, long high, long low) {
    int mask = slots.capacity() - 2;
    int at = (int) low & mask;
    while (slots.get(at) != 0 && (slots.get(at) != high || slots.get(at + 1) != low)) {
      at = (at + 2) & mask;
    }
    return at;
  }

  private static LongBuffer allocate(int count) {
    if (count <= MAX_SLOTS_ON_HEAP) {
      return LongBuffer.allocate(2 * count);
    }
    try (FileChannel file =
        FileChannel.open(
            Files.createTempFile("junction-files", null), READ, WRITE, DELETE_ON_CLOSE)) {
      return file.map(FileChannel.MapMode.READ_WRITE, 0, 2L * Long.BYTES * count).asLongBuffer();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
