package io.junction.commit.relocate;

import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.joining;

import io.junction.contract.Json;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The change of paths when a warehouse moves to another directory. */
public final class Relocation {
  private final Pattern old;
  private final String target;

  /**
   * The target must be a path that JSON holds as it is.
   *
   * @param sources each path by which tables name the old warehouse
   */
  public Relocation(List<String> sources, String target) {
    this.target = target;
    old =
        Pattern.compile(
            sources.stream()
                .flatMap(source -> Stream.of(source, inJson(source)))
                .sorted(comparingInt(String::length).reversed())
                .map(Pattern::quote)
                .collect(joining("|", "(?<=^|\"|file:|file://)(?:", ")(?=/)")));
  }

  /** A path, or JSON that holds paths, as it is after the move. */
  public String apply(String text) {
    return old.matcher(text).replaceAll(Matcher.quoteReplacement(target));
  }

  /** Where a file of the old warehouse is in a copy of that. Empty for a file elsewhere. */
  Optional<Path> inCopy(Path copy, String location) {
    Matcher match = old.matcher(location);
    return match.find()
        ? Optional.of(copy.resolve(location.substring(match.end() + 1)).normalize())
            .filter(file -> file.startsWith(copy))
        : Optional.empty();
  }

  private static String inJson(String text) {
    String quoted = Json.write(text);
    return quoted.substring(1, quoted.length() - 1);
  }
}
