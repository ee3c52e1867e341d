package io.junction.service.load;

import static java.util.Objects.requireNonNull;

import io.junction.contract.ErrorCode;
import io.junction.contract.FileOptions;
import io.junction.contract.JunctionException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.file.PathUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An upload on this worker's disk, for as long as its request lasts. */
public record ReceivedFile(Path path, String sha256) implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ReceivedFile.class);

  private static final String PREFIX = "junction-upload-";

  /** No request lasts this long. */
  private static final Duration MAX_AGE = Duration.ofDays(1);

  /** Removes the uploads that a killed worker left in the temporary directory. */
  public static void sweep() {
    Instant before = Instant.now().minus(MAX_AGE);
    try (DirectoryStream<Path> uploads =
        Files.newDirectoryStream(PathUtils.getTempDirectory(), PREFIX + "*")) {
      for (Path upload : uploads) {
        if (PathUtils.isOlder(upload, before, LinkOption.NOFOLLOW_LINKS)) {
          remove(upload.resolve("file"));
        }
      }
    } catch (IOException | DirectoryIteratorException e) {
      LOG.debug("Stray uploads are left for the next cycle", e);
    }
  }

  public static ReceivedFile from(InputStream body) {
    try {
      Path path = Files.createTempDirectory(PREFIX).resolve("file");
      try (OutputStream out = Files.newOutputStream(path)) {
        return new ReceivedFile(path, copy(body, out));
      } catch (IOException | RuntimeException e) {
        remove(path);
        throw e;
      }
    } catch (IOException e) {
      LOG.warn("An upload was not received: {}", e.toString());
      throw new JunctionException(
          ErrorCode.UNAVAILABLE,
          "The file did not arrive whole, or the worker could not store it. Send it again.",
          e);
    }
  }

  private static String copy(InputStream body, OutputStream out) throws IOException {
    MessageDigest digest = DigestUtils.getSha256Digest();
    long max = FileOptions.MAX_BYTES;
    if (IOUtils.copyLarge(new DigestInputStream(body, digest), out, 0, max + 1) > max) {

      throw FileOptions.tooLarge();
    }
    return HexFormat.of().formatHex(digest.digest());
  }

  @Override
  public void close() {
    remove(path);
  }

  private static void remove(Path file) {
    try {
      PathUtils.deleteDirectory(requireNonNull(file.getParent()));
    } catch (IOException e) {
      LOG.warn("The upload {} was not removed", file, e);
    }
  }
}
