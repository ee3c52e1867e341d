package io.junction.commit.storage;

import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CommonPrefix;
import software.amazon.awssdk.services.s3.model.S3Object;

/** Lists one directory. Iceberg's own listing goes through every file beneath it. */
@Singleton
public final class Listings {
  private static final Configuration HADOOP = new Configuration();

  private final Storage storage;
  private @Nullable S3Client client;

  @Inject
  Listings(Storage storage) {
    this.storage = storage;
  }

  /** The names of its files and directories. None if it does not exist. */
  public List<String> namesIn(String directory) {
    Optional<String> why = storage.whyUnreachable(directory);
    if (why.isPresent()) {
      throw new Storage.Unreachable(why.get());
    }
    return storage.inS3(directory).map(this::inS3).orElseGet(() -> inFileSystem(directory));
  }

  private List<String> inS3(S3Path directory) {
    String prefix = directory.key() + "/";
    return client()
        .listObjectsV2Paginator(
            list -> list.bucket(directory.bucket()).prefix(prefix).delimiter("/"))
        .stream()
        .flatMap(
            page ->
                Stream.concat(
                    page.contents().stream().map(S3Object::key),
                    page.commonPrefixes().stream().map(CommonPrefix::prefix)))
        .map(key -> key.substring(prefix.length()).replace("/", ""))
        .toList();
  }

  /** Never closed, since that would close the credentials that it shares with the storage. */
  private synchronized S3Client client() {
    if (client == null) {
      client = storage.s3().orElseThrow().client();
    }
    return client;
  }

  private static List<String> inFileSystem(String directory) {
    Path path = new Path(directory);
    try {
      return Stream.of(path.getFileSystem(HADOOP).listStatus(path))
          .map(file -> file.getPath().getName())
          .toList();
    } catch (FileNotFoundException e) {
      return List.of();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
