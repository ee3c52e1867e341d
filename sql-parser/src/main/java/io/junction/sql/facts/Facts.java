package io.junction.sql.facts;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What an admissible statement does, as far as its text tells.
 *
 * @param explain whether the statement is only explained, not run
 * @param target the table, view or schema that is changed or created
 * @param renameTo the new name in a rename
 * @param conditional whether it says {@code IF EXISTS}, {@code IF NOT EXISTS} or {@code CREATE OR
 *     REPLACE TABLE}
 * @param sources the tables and views whose rows it reads, other than as the target; no CTE names
 * @param unanchored those sources, under time travel or in a WINDOW clause, that Spark resolves in
 *     the reader's namespace even when they stand in a view
 * @param described the tables and views whose definition it shows or copies
 * @param namespaces the catalogs and schemas that it lists, describes or takes functions from
 * @param properties the table, view or schema properties and options that it sets
 * @param removedProperties the properties that it unsets
 * @param namedMarkers the names of its {@code :name} markers
 * @param positionalMarkers the number of its {@code ?} markers
 * @param replacesWhere whether it is an INSERT with REPLACE WHERE
 * @param literalRows whether it is an INSERT INTO … VALUES that is cheap to evaluate
 * @param castRows set if the text is long, and can be parsed in groups of rows
 * @param listing set for a SHOW of a schema's tables or views
 * @param inserts the branches of an INSERT that has several, in order; otherwise empty. The verb
 *     and the target are then the first one's.
 * @param call set for a CALL, which has no other facts but its markers
 */
public record Facts(
    Verb verb,
    boolean explain,
    @Nullable Name target,
    @Nullable Name renameTo,
    boolean conditional,
    List<Name> sources,
    List<Name> unanchored,
    List<Name> described,
    List<Name> namespaces,
    Map<String, String> properties,
    List<String> removedProperties,
    Set<String> namedMarkers,
    int positionalMarkers,
    boolean replacesWhere,
    boolean literalRows,
    @Nullable CastRows castRows,
    @Nullable Listing listing,
    List<Insert> inserts,
    @Nullable ProcedureCall call) {

  /** One branch of a multi-table INSERT. Its verb is INSERT or INSERT_OVERWRITE. */
  public record Insert(Verb verb, Name target) {}

  /** The target, or those of all branches. */
  public List<Name> targets() {
    return inserts.isEmpty()
        ? Stream.ofNullable(target).toList()
        : inserts.stream().map(Insert::target).toList();
  }

  /** Whether running the statement changes anything. */
  public boolean writes() {
    return !explain
        && verb != Verb.SELECT
        && verb != Verb.SHOW
        && verb != Verb.SHOW_CATALOGS
        && verb != Verb.DESCRIBE;
  }
}
