package io.junction.sql.engine;

import io.junction.sql.facts.FactReader;
import io.junction.sql.facts.Layout;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.antlr.v4.runtime.ParserRuleContext;
import org.apache.spark.sql.catalyst.parser.SqlBaseLexer;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser.ExpressionContext;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser.PredicateContext;

/** Takes a {@link Layout} from a parse tree, whose offsets count code points. */
final class Layouts {
  /** The index of each code point's first char, and then the text's length. */
  private final int[] indexes;

  private Layouts(String text) {
    indexes = new int[text.codePointCount(0, text.length()) + 1];
    for (int i = 1; i < indexes.length; i++) {
      indexes[i] = text.offsetByCodePoints(indexes[i - 1], 1);
    }
  }

  static Layout of(PlanParser.Parsed parsed) {
    Markers markers = parsed.markers();
    return markers.all().isEmpty()
        ? new Layout(List.of(), List.of(), Map.copyOf(markers.references()))
        : new Layouts(parsed.text()).layoutOf(markers);
  }

  private Layout layoutOf(Markers markers) {
    List<Layout.Marker> all = new ArrayList<>();
    Set<PredicateContext> lists = new LinkedHashSet<>();
    int position = 0;
    for (Markers.Marker marker : markers.all()) {
      ParserRuleContext node = marker.node();
      Optional<PredicateContext> list = listOf(node);
      list.ifPresent(lists::add);
      String name = marker.name() == null ? FactReader.positionalName(position++) : marker.name();
      all.add(new Layout.Marker(start(node), end(node), name, list.isPresent()));
    }
    return new Layout(
        List.copyOf(all),
        lists.stream().map(this::valueList).toList(),
        Map.copyOf(markers.references()));
  }

  /** Only IN and LIKE with a quantifier have whole expressions as their operands. */
  private static Optional<PredicateContext> listOf(ParserRuleContext marker) {
    ParserRuleContext node = marker;
    while (!(node instanceof ExpressionContext) && node.getParent().getChildCount() == 1) {
      node = node.getParent();
    }
    return node instanceof ExpressionContext && node.getParent() instanceof PredicateContext list
        ? Optional.of(list)
        : Optional.empty();
  }

  private Layout.ValueList valueList(PredicateContext list) {
    return new Layout.ValueList(
        start(list.getParent()),
        end(list),
        list.quantifier == null
            ? list.errorCapturingNot() != null
            : list.quantifier.getType() == SqlBaseLexer.ALL,
        list.expression().stream().map(this::start).toList(),
        list.COMMA().stream().map(comma -> indexes[comma.getSymbol().getStartIndex()]).toList());
  }

  private int start(ParserRuleContext node) {
    return indexes[node.getStart().getStartIndex()];
  }

  private int end(ParserRuleContext node) {
    return indexes[node.getStop().getStopIndex() + 1];
  }
}
