package io.junction.face;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One page of a listing.
 *
 * @param nextToken its last name, so that a create or drop between pages shifts nothing
 */
record Page(List<String> names, @Nullable String nextToken) {
  /** The part of a listing that a client asks for. The first page is after the empty name. */
  record Request(String after, int size) {
    static final Request ALL = new Request("", Integer.MAX_VALUE);

    Page of(Stream<String> names) {
      List<String> rest = names.filter(name -> name.compareTo(after) > 0).sorted().toList();
      return rest.size() <= size
          ? new Page(rest, null)
          : new Page(rest.subList(0, size), rest.get(size - 1));
    }
  }
}
