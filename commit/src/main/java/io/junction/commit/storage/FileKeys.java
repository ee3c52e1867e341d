package io.junction.commit.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.text.Normalizer;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * Matches the files that a table names with those that a listing of its location shows. The two
 * match if they share a key, and in doubt they do.
 */
public final class FileKeys {
  private final Location home;

  public FileKeys(String tableLocation) {
    this.home = Location.of(tableLocation).orElseThrow().real();
  }

  public static UUID hash(String text) {
    return UUID.nameUUIDFromBytes(text.getBytes(UTF_8));
  }

  /**
   * The keys of a file as a table names it. A place that seems to be elsewhere may be this location
   * under another host name or mount, so it stands for every file of its name.
   */
  public List<UUID> ofNamed(String location) {
    return keys(Stream.of(pathInside(location).orElseGet(() -> nameOf(location))));
  }

  /** The keys of a listed file. Its path from the location starts with a slash. */
  public static List<UUID> ofListed(String path) {
    return keys(Stream.of(path, nameOf(path)));
  }

  /** The file's path as a listing would show it, if it is certainly inside the location. */
  public Optional<String> pathInside(String location) {
    return Location.of(location)
        .filter(file -> S3Path.of(location).map(S3Path::plain).orElse(true))
        .map(Location::real)
        .filter(home::holds)
        .map(file -> file.below(home));
  }

  private static List<UUID> keys(Stream<String> spellings) {
    return spellings.flatMap(text -> Stream.of(hash(text), folded(text))).toList();
  }

  /** The same for all spellings that some mount or engine takes for one path. */
  public static UUID folded(String path) {
    return hash(
        "~" + Normalizer.normalize(unescaped(path), Normalizer.Form.NFC).toLowerCase(Locale.ROOT));
  }

  private static String nameOf(String path) {
    return path.substring(path.lastIndexOf('/') + 1);
  }

  /** Iceberg takes a path as it is written. Some engines escape it once more, as a URI. */
  private static String unescaped(String text) {
    try {
      String once = URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
      return once.equals(text) ? text : unescaped(once);
    } catch (IllegalArgumentException notEscaped) {
      return text;
    }
  }
}
