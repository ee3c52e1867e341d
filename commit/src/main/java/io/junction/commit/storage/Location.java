package io.junction.commit.storage;

import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.commons.io.function.Uncheck;
import org.apache.iceberg.util.LocationUtil;

/**
 * A file or a directory on any storage, in one spelling.
 *
 * @param authority the bucket or the host; empty on the worker's own file system
 * @param path from the storage's root, as in {@code /a/b}; empty for the root itself
 */
public record Location(String scheme, String authority, String path) {
  private static final String FILE = "file";
  private static final String S3 = "s3";

  /** Reads it as Iceberg's file access does. Empty if it is malformed or relative. */
  public static Optional<Location> of(String text) {
    try {
      Optional<S3Path> object = S3Path.of(LocationUtil.stripTrailingSlash(text));
      if (object.isPresent()) {
        return object.map(at -> new Location(S3, at.bucket(), belowRoot("/" + at.key())));
      }
      URI uri = new org.apache.hadoop.fs.Path(text).toUri();
      String path = uri.getPath();
      if (!path.startsWith("/") || path.indexOf('\0') >= 0) {
        return Optional.empty();
      }
      String authority = requireNonNullElse(uri.getAuthority(), "");
      return Optional.of(
          new Location(requireNonNullElse(uri.getScheme(), FILE), authority, belowRoot(path)));
    } catch (IllegalArgumentException malformed) {
      return Optional.empty();
    }
  }

  /** Whether the other is this very place, or inside it. */
  public boolean holds(Location other) {
    return scheme.equals(other.scheme)
        && authority.equals(other.authority)
        && (other.path + "/").startsWith(path + "/");
  }

  public boolean overlaps(Location other) {
    return holds(other) || other.holds(this);
  }

  /** Its path, if it is on a file system that the worker has mounted. */
  public Optional<Path> onDisk() {
    return scheme.equals(FILE) && authority.isEmpty()
        ? Optional.of(Path.of("/", path))
        : Optional.empty();
  }

  /** The place that it leads to through symbolic links. It need not exist. */
  public Location real() {
    if (onDisk().isEmpty()) {
      return this;
    }
    return new Location(FILE, "", belowRoot(Uncheck.get(new File(path + "/")::getCanonicalPath)));
  }

  /** Its path from a directory that holds it. */
  public String below(Location top) {
    return path.substring(top.path.length());
  }

  /** Each spelling of each directory that holds this place, from {@code top} downwards. */
  public List<String> directoriesFrom(Location top) {
    List<String> roots =
        scheme.equals(S3)
            ? S3Path.SCHEMES.stream().map(prefix -> prefix + authority).toList()
            : onDisk().isPresent()
                ? List.of("", "file:", "file://")
                : List.of(scheme + "://" + authority);
    List<String> directories = new ArrayList<>();
    for (int end = top.path.length(); end >= 0; end = path.indexOf('/', end + 1)) {
      for (String root : roots) {
        directories.add(root + path.substring(0, end));
      }
    }
    return directories;
  }

  private static String belowRoot(String path) {
    return path.equals("/") ? "" : path;
  }
}
