package io.junction.commit.storage;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.aws.s3.S3FileIO;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.DelegateFileIO;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.util.LocationUtil;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** The files of the tables, in S3 or in a file system. Each location's scheme says which. */
public final class Storage {
  private static final Logger LOG = LoggerFactory.getLogger(Storage.class);

  /** Thrown for a file on storage that this worker cannot use. Iceberg does not retry this type. */
  public static final class Unreachable extends NotFoundException {
    private static final long serialVersionUID = 1L;

    Unreachable(String why) {
      super("%s", why);
    }
  }

  private static final Set<String> FILE_SYSTEMS = Set.of("file", "hdfs", "viewfs");

  private final String warehouse;
  private final @Nullable S3Access s3;
  private final ByScheme io;
  private final FileSync disk;

  /**
   * The warehouse is a directory, a URI that Hadoop's client knows, or in S3 given access to it.
   */
  public Storage(String warehouse, @Nullable S3Access s3) {
    this(warehouse, s3, Map.of());
  }

  /** The same with settings for Hadoop's client, where its own files have none. */
  public Storage(String warehouse, @Nullable S3Access s3, Map<String, String> hadoopSettings) {
    Configuration hadoop = new Configuration();
    hadoopSettings.forEach(hadoop::setIfUnset);
    this.warehouse =
        LocationUtil.stripTrailingSlash(
            warehouse.startsWith("/") ? "file:" + warehouse : warehouse);
    this.s3 = s3;
    this.io = new ByScheme(new FileSystemIO(hadoop), s3 == null ? null : open(s3));
    this.disk = new FileSync(this.warehouse);
  }

  /** Whether a failure is that of a disk or of an object store. */
  public static boolean isFault(Throwable failure) {
    return ExceptionUtils.getThrowableList(failure).stream()
        .anyMatch(cause -> cause instanceof IOException || cause instanceof SdkException);
  }

  /** Where new tables go. */
  public String warehouse() {
    return warehouse;
  }

  public FileIO io() {
    return io;
  }

  DelegateFileIO ioOf(String location) {
    return io.of(location);
  }

  public FileSync disk() {
    return disk;
  }

  /** Why the worker cannot use the storage of a location. It asks no storage. */
  public Optional<String> whyUnreachable(String location) {
    return io.whyUnreachable(location);
  }

  public Optional<S3Access> s3() {
    return Optional.ofNullable(s3);
  }

  /** A location's place in the S3 store, if it is there and the worker has a key to it. */
  public Optional<S3Path> inS3(String location) {
    return s3 == null ? Optional.empty() : S3Path.of(location);
  }

  /** Deletes everything at a location. */
  public void deleteAll(String location) {
    io.of(location).deletePrefix(location + "/");
    // Hadoop reports a failed delete by a return value, which Iceberg drops.
    if (io.newInputFile(location).exists()) {
      throw new UncheckedIOException(new IOException("The worker may not delete " + location));
    }
  }

  /** Fails unless the warehouse answers. A directory that is not there yet is fine. */
  public void ping() {
    var unused =
        inS3(warehouse).isPresent()
            ? io.of(warehouse).listPrefix(warehouse + "/ready/").iterator().hasNext()
            : io.newInputFile(warehouse).exists();
  }

  /** Why S3 refuses to list the warehouse. Empty if it lists it, and if it does not answer. */
  public Optional<String> refusal() {
    if (inS3(warehouse).isPresent()) {
      try {
        var unused = io.of(warehouse).listPrefix(warehouse + "/").iterator().hasNext();
      } catch (SdkException e) {
        if (e instanceof S3Exception answer
            && answer.statusCode() < 500
            && !answer.isThrottlingException()) {
          return Optional.of(
              answer.awsErrorDetails().errorCode() + " (" + answer.statusCode() + ")");
        }
        LOG.warn("S3 did not list the warehouse: {}", e.toString());
      }
    }
    return Optional.empty();
  }

  private static S3FileIO open(S3Access access) {
    S3Client client = access.client();
    S3FileIO io = new S3FileIO(() -> client);
    io.initialize(Map.of());
    return io;
  }

  /** Iceberg's own ResolvingFileIO would need the clients of four more AWS services. */
  private record ByScheme(DelegateFileIO files, @Nullable DelegateFileIO objects)
      implements FileIO {
    DelegateFileIO of(String location) {
      Optional<String> why = whyUnreachable(location);
      if (why.isPresent()) {
        throw new Unreachable(why.get());
      }
      return S3Path.of(location).isEmpty() ? files : requireNonNull(objects);
    }

    Optional<String> whyUnreachable(String location) {
      if (S3Path.of(location).isPresent()) {
        return objects != null
            ? Optional.empty()
            : Optional.of(location + " is in S3. Set JUNCTION_S3_REGION on the workers first.");
      }
      return Location.of(location).filter(at -> FILE_SYSTEMS.contains(at.scheme())).isPresent()
          ? Optional.empty()
          : Optional.of(
              location
                  + " is neither in S3 nor an absolute path on a file system. Junction cannot use other storage, such as Google's or Azure's.");
    }

    @Override
    public InputFile newInputFile(String location) {
      return of(location).newInputFile(location);
    }

    @Override
    public InputFile newInputFile(String location, long length) {
      return of(location).newInputFile(location, length);
    }

    @Override
    public OutputFile newOutputFile(String location) {
      return of(location).newOutputFile(location);
    }

    @Override
    public void deleteFile(String location) {
      of(location).deleteFile(location);
    }

    @Override
    public Map<String, String> properties() {
      return Map.of();
    }
  }
}
