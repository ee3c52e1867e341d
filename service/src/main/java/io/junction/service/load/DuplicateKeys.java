package io.junction.service.load;

import io.junction.contract.Json;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.IOUtils;

/** Finds the lines that share a key. Digests go to disk in buckets, read one at a time. */
final class DuplicateKeys implements Closeable {
  private static final long FILE_BYTES_PER_BUCKET = 1 << 20;
  private static final int RECORD_BYTES = 3 * Long.BYTES;
  private static final int MAX_NAMED = 5;

  /** A line, and the first line with its key. */
  record Pair(long first, long again) {}

  private final List<Path> files = new ArrayList<>();
  private final List<DataOutputStream> buckets = new ArrayList<>();

  /** Keeps its buckets in the directory, which the caller removes. */
  DuplicateKeys(Path directory, long fileBytes) throws IOException {
    for (int i = 0; i <= fileBytes / FILE_BYTES_PER_BUCKET; i++) {
      files.add(directory.resolve("keys-" + i));
      buckets.add(
          new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(files.get(i)))));
    }
  }

  void add(List<String> key, long line) {
    ByteBuffer digest = ByteBuffer.wrap(DigestUtils.sha256(Json.write(key)));
    DataOutputStream bucket = buckets.get(Math.floorMod(digest.getInt(), buckets.size()));
    try {
      bucket.writeLong(digest.getLong());
      bucket.writeLong(digest.getLong());
      bucket.writeLong(line);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The first few lines that repeat a key. */
  List<Pair> find() throws IOException {
    close();
    List<Pair> pairs = new ArrayList<>();
    for (Path file : files) {
      Map<UUID, Long> firsts = new HashMap<>();
      int enough = pairs.size() + MAX_NAMED;
      try (DataInputStream in =
          new DataInputStream(new BufferedInputStream(Files.newInputStream(file)))) {
        long records = Files.size(file) / RECORD_BYTES;
        for (long i = 0; i < records && pairs.size() < enough; i++) {
          UUID digest = new UUID(in.readLong(), in.readLong());
          long line = in.readLong();
          Long first = firsts.putIfAbsent(digest, line);
          if (first != null) {
            pairs.add(new Pair(first, line));
          }
        }
      }
    }
    return pairs.stream().sorted(Comparator.comparingLong(Pair::again)).limit(MAX_NAMED).toList();
  }

  @Override
  public void close() throws IOException {
    IOUtils.close(buckets.toArray(Closeable[]::new));
  }
}
