package io.junction.commit.storage;

import io.junction.contract.Text;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** An object in S3, or a prefix of objects. */
public record S3Path(String bucket, String key) {
  static final List<String> SCHEMES = List.of("s3://", "s3a://", "s3n://");

  /** Empty for a location that is not in S3. Iceberg's locations are not URL-encoded. */
  public static Optional<S3Path> of(String location) {
    return SCHEMES.stream()
        .filter(location::startsWith)
        .findFirst()
        .map(scheme -> location.substring(scheme.length()).split("/", 2))
        .map(parts -> new S3Path(parts[0], parts.length == 2 ? parts[1] : ""));
  }

  /** Whether another path is in this directory. A whole bucket is nobody's directory. */
  public boolean holds(S3Path other) {
    return !key.isEmpty() && bucket.equals(other.bucket) && other.key.startsWith(key + "/");
  }

  /** Whether every store and proxy takes the key as it is written, and none for another. */
  public boolean plain() {
    return Text.oneLine(key).equals(key)
        && !key.contains("\\")
        && !("/" + key).contains("//")
        && Stream.of(key.split("/", -1))
            .map(String::strip)
            .noneMatch(segment -> segment.equals(".") || segment.equals(".."));
  }

  public S3Path resolve(String name) {
    return new S3Path(bucket, key + "/" + name);
  }

  /** Each spelling of each directory that holds this path, from {@code top} downwards. */
  public List<String> directoriesFrom(S3Path top) {
    return new Location("s3", bucket, "/" + key)
        .directoriesFrom(new Location("s3", bucket, "/" + top.key));
  }

  public String location() {
    return "s3://" + bucket + "/" + key;
  }
}
