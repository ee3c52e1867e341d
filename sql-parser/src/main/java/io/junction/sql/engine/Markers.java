package io.junction.sql.engine;

import io.junction.sql.facts.Layout;
import io.junction.sql.facts.Place;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.antlr.v4.runtime.ParserRuleContext;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser.IdentifierReferenceContext;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser.NamedParameterLiteralContext;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser.NamedParameterMarkerContext;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser.ParameterMarkerContext;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser.PartitionValContext;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser.PosParameterLiteralContext;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser.VersionContext;
import org.jspecify.annotations.Nullable;

/**
 * A statement's parameter markers. Spark binds a parameter by pasting its value into the text and
 * parsing again, so they are taken from the parse tree, as Spark takes them.
 *
 * @param references as {@link Layout#names}, which the same walk finds
 */
record Markers(List<Marker> all, Map<String, Place> references) {
  static final Markers NONE = new Markers(List.of(), Map.of());

  /** A {@code ?} has no name. */
  record Marker(ParserRuleContext node, @Nullable String name) {}

  /** Refuses a marker that stands anywhere but for a value or a version to travel to. */
  static Markers of(ParserRuleContext statement) {
    List<Marker> markers = new ArrayList<>();
    Map<String, Place> references = new HashMap<>();
    Deque<ParserRuleContext> pending = new ArrayDeque<>(List.of(statement));
    while (!pending.isEmpty()) {
      ParserRuleContext node = pending.pop();
      if ((node instanceof ParameterMarkerContext && !inVersion(node))
          || (isValue(node) && node.getParent() instanceof PartitionValContext)) {
        throw Refusals.misplacedMarker().at(Refusals.placeOf(node.getStart()));
      }
      if (node instanceof IdentifierReferenceContext) {
        references.merge(
            Layout.key(node.getText()),
            Refusals.placeOf(node.getStart()),
            (one, other) -> one.isBefore(other) ? one : other);
      }
      if (node instanceof ParameterMarkerContext || isValue(node)) {
        var named = node.getRuleContext(NamedParameterMarkerContext.class, 0);
        String name = named == null ? null : named.simpleIdentifier().getText();
        markers.add(new Marker(node, name));
      } else {
        node.getRuleContexts(ParserRuleContext.class).forEach(pending::push);
      }
    }
    markers.sort(Comparator.comparingInt(marker -> marker.node().getStart().getStartIndex()));
    return new Markers(markers, references);
  }

  private static boolean isValue(ParserRuleContext node) {
    return node instanceof NamedParameterLiteralContext
        || node instanceof PosParameterLiteralContext;
  }

  private static boolean inVersion(ParserRuleContext marker) {
    // The marker is a piece of a string literal, which is the version.
    return marker.getParent().getParent().getParent() instanceof VersionContext;
  }

  Set<String> names() {
    Set<String> names = new LinkedHashSet<>();
    all.stream().map(Marker::name).filter(Objects::nonNull).forEach(names::add);
    return Collections.unmodifiableSet(names);
  }

  Place first() {
    return Refusals.placeOf(all.get(0).node().getStart());
  }

  int positional() {
    return (int) all.stream().filter(marker -> marker.name() == null).count();
  }
}
