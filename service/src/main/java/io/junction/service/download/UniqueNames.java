package io.junction.service.download;

import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** A result may repeat a name, which would lose a column where values go by name. */
final class UniqueNames {
  private UniqueNames() {}

  /** A second {@code id} becomes {@code id_2}, or the next that is free. Case tells none apart. */
  static List<String> of(List<String> names) {
    Set<String> given = names.stream().map(UniqueNames::folded).collect(toSet());
    Set<String> used = new HashSet<>();
    List<String> unique = new ArrayList<>();
    for (String name : names) {
      String free = name;
      int number = 1;
      while ((number > 1 && given.contains(folded(free))) || !used.add(folded(free))) {
        number++;
        free = name + "_" + number;
      }
      unique.add(free);
    }
    return unique;
  }

  private static String folded(String name) {
    return name.toLowerCase(Locale.ROOT);
  }
}
