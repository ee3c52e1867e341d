package io.junction.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.junction.contract.Json;
import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.DigestInputStream;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.function.IOConsumer;

/** A backup on disk: a zip whose last entry is the SHA-256 of all names and contents before it. */
final class BackupFile {
  /**
   * What a backup says of itself.
   *
   * @param warehouses each path by which its tables name the warehouse
   */
  record Contents(
      int format,
      Instant takenAt,
      String schemaVersion,
      List<String> warehouses,
      List<DatabaseDump.Sequence> sequences) {}

  /** Takes the entries of a new backup. */
  interface Entries {
    void add(String name, IOConsumer<OutputStream> content) throws IOException;
  }

  static final int FORMAT = 1;
  static final String CONTENTS = "backup.json";
  private static final String CHECKSUM = "sha256";

  private BackupFile() {}

  /** Writes it with mode 600, whole or not at all, and never over another file. */
  static void write(Path file, IOConsumer<Entries> fill) throws IOException {
    Path directory = requireNonNull(file.getParent());
    Path draft = Files.createTempFile(directory, "." + file.getFileName(), ".part");
    draft.toFile().deleteOnExit();
    try {
      MessageDigest all = DigestUtils.getSha256Digest();
      try (var zip = new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(draft)))) {
        zip.setLevel(Deflater.BEST_SPEED);
        fill.accept(
            (name, content) -> {
              MessageDigest one = DigestUtils.getSha256Digest();
              zip.putNextEntry(new ZipEntry(name));
              content.accept(new DigestOutputStream(zip, one));
              count(all, name, one);
            });
        zip.putNextEntry(new ZipEntry(CHECKSUM));
        zip.write(HexFormat.of().formatHex(all.digest()).getBytes(UTF_8));
      }
      sync(draft);
      Files.move(draft, file);
      sync(directory);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  /** Unpacks it into an empty directory, and fails unless all of it is as it was written. */
  static Contents unpack(Path file, Path directory) throws IOException {
    MessageDigest all = DigestUtils.getSha256Digest();
    String recorded;
    try (ZipFile zip = new ZipFile(file.toFile())) {
      ZipEntry checksum = zip.getEntry(CHECKSUM);
      if (checksum == null || zip.getEntry(CONTENTS) == null) {
        throw new ZipException("it lacks the entries of a backup");
      }
      recorded = new String(zip.getInputStream(checksum).readNBytes(100), UTF_8);
      for (ZipEntry entry : Collections.list(zip.entries())) {
        if (!entry.getName().equals(CHECKSUM)) {
          count(all, entry.getName(), unpack(zip, entry, directory));
        }
      }
    } catch (ZipException | EOFException | IllegalArgumentException e) {
      throw damaged(file, String.valueOf(e.getMessage()));
    }
    if (!recorded.equals(HexFormat.of().formatHex(all.digest()))) {
      throw damaged(file, "its checksum does not match");
    }
    Contents contents = Json.read(Files.readString(directory.resolve(CONTENTS)), Contents.class);
    if (contents.format() != FORMAT) {
      throw new StackException(
          file + " is from a newer release of Junction. Recover it with that.");
    }
    return contents;
  }

  static void sync(Path path) throws IOException {
    try (FileChannel channel = FileChannel.open(path, StandardOpenOption.READ)) {
      channel.force(true);
    }
  }

  private static MessageDigest unpack(ZipFile zip, ZipEntry entry, Path directory)
      throws IOException {
    Path target = directory.resolve(entry.getName()).normalize();
    if (!target.startsWith(directory) || Files.exists(target)) {
      throw new ZipException("it has a stray entry");
    }
    Files.createDirectories(requireNonNull(target.getParent()));
    MessageDigest one = DigestUtils.getSha256Digest();
    try (InputStream in = new DigestInputStream(zip.getInputStream(entry), one)) {
      Files.copy(in, target);
    }
    return one;
  }

  private static void count(MessageDigest all, String name, MessageDigest content) {
    all.update(DigestUtils.sha256(name));
    all.update(content.digest());
  }

  private static StackException damaged(Path file, String why) {
    return new StackException(
        "%s is damaged, cut short or not a backup (%s). Nothing was changed. Use another copy."
            .formatted(file, why));
  }
}
