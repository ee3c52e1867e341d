package io.junction.sql.engine;

import io.junction.sql.facts.CastRows;
import io.junction.sql.facts.Facts;
import io.junction.sql.facts.Listing;
import io.junction.sql.facts.Name;
import io.junction.sql.facts.ProcedureCall;
import io.junction.sql.facts.Verb;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The facts of one statement while they are being collected. */
final class FactsBuilder {
  final Set<Name> sources = new LinkedHashSet<>();
  final Set<Name> unanchored = new LinkedHashSet<>();
  final Set<Name> described = new LinkedHashSet<>();
  final Set<Name> namespaces = new LinkedHashSet<>();
  final Map<String, String> properties = new TreeMap<>();
  final List<String> removedProperties = new ArrayList<>();
  final List<Facts.Insert> inserts = new ArrayList<>();

  /** Every CTE name, whatever its scope. */
  final Set<String> cteNames = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

  boolean explain;
  boolean conditional;
  @Nullable Name target;
  @Nullable Name renameTo;
  boolean replacesWhere;
  boolean literalRows;
  @Nullable CastRows castRows;
  @Nullable Listing listing;
  @Nullable ProcedureCall call;

  Facts toFacts(Verb verb, Markers markers) {
    return new Facts(
        verb,
        explain,
        target,
        renameTo,
        conditional,
        List.copyOf(sources),
        List.copyOf(unanchored),
        List.copyOf(described),
        List.copyOf(namespaces),
        Collections.unmodifiableMap(properties),
        List.copyOf(removedProperties),
        markers.names(),
        markers.positional(),
        replacesWhere,
        literalRows,
        castRows,
        listing,
        List.copyOf(inserts),
        call);
  }
}
