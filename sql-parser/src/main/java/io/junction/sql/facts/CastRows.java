package io.junction.sql.facts;

import java.util.List;

/**
 * Where to cut a long INSERT … VALUES that has only casts of literals, to one type in each column.
 * Its groups of rows mean apart what they mean together, so nobody has to parse it at once.
 *
 * @param valuesAt the offset of the word VALUES
 */
public record CastRows(int valuesAt, List<Group> groups) {
  /** From a row's opening bracket to just behind a row's closing one. */
  public record Group(int start, int end) {}

  /** What stands before VALUES. */
  public String head(String sql) {
    return sql.substring(0, valuesAt);
  }

  /** A VALUES clause for each group. */
  public List<String> clauses(String sql) {
    return groups.stream().map(g -> "VALUES " + sql.substring(g.start(), g.end())).toList();
  }
}
