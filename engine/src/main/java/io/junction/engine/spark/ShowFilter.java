package io.junction.engine.spark;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.junction.commit.ViewDefinitions;
import io.junction.contract.QueryResult;
import io.junction.engine.HiveAnswers;
import io.junction.engine.RowSink;
import io.junction.engine.Scope;
import io.junction.ledger.index.Dataset;
import io.junction.sql.facts.Functions;
import io.junction.sql.facts.Verb;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Keeps physical locations out of what SHOW, DESCRIBE and EXPLAIN answer, and the functions that
 * the gate refuses out of SHOW FUNCTIONS. It also gives DESCRIBE the rows that tools expect. A
 * query's own rows never pass through here.
 */
final class ShowFilter implements RowSink {
  private static final Pattern PROPERTIES =
      Pattern.compile("\nTBLPROPERTIES \\(\n  ('.*?')\\)(?=\n)", Pattern.DOTALL);

  /** SHOW CREATE TABLE lists these, and no CREATE may set them. Format 1 is that of views. */
  private static final Pattern UNSETTABLE =
      Pattern.compile(
          "'(carbon\\..*|current-snapshot-id|location|provider)' = |'format-version' = '1'");

  private static final String VIEW_LOCATION = "'location' = '" + ViewDefinitions.NOWHERE + "', ";

  /** The rows that follow the columns in a DESCRIBE. */
  private static final Set<String> AFTER_COLUMNS = Set.of("", "# Partition Information");

  private final RowSink next;
  private final Scope scope;
  private boolean listsFunctions;
  private boolean pastColumns;

  private ShowFilter(RowSink next, Scope scope) {
    this.next = next;
    this.scope = scope;
  }

  static RowSink before(RowSink sink, Scope scope) {
    boolean usersRows = scope.facts().verb() == Verb.SELECT && !scope.facts().explain();
    return usersRows ? sink : new ShowFilter(sink, scope);
  }

  @Override
  public void columns(List<QueryResult.Column> columns) {
    // No other SHOW has this column, and none has one that a user names.
    listsFunctions =
        scope.facts().verb() == Verb.SHOW
            && columns.size() == 1
            && columns.get(0).name().equals("function");
    next.columns(columns);
  }

  @Override
  public void row(ArrayNode values) {
    if (listsFunctions && Functions.isRefused(List.of(values.get(0).asText().split("\\.", -1)))) {
      return;
    }
    boolean describes = scope.facts().verb() == Verb.DESCRIBE && values.size() == 3;
    String first = values.path(0).asText();
    pastColumns |= describes && AFTER_COLUMNS.contains(first);
    if (pastColumns && HiveAnswers.askedBy(scope)) {
      return;
    }
    for (int i = 0; i < values.size(); i++) {
      if (values.get(i).isTextual()) {
        values.set(i, TextNode.valueOf(logical(values.get(i).textValue())));
      }
    }
    next.row(values);
    if (pastColumns && first.equals("# Detailed View Information")) {
      // Spark says so of its own views, and Iceberg does not.
      next.row(values.arrayNode().add("Type").add("VIEW").add(""));
    }
  }

  private String logical(String given) {
    String text = given.startsWith("CREATE ") ? withSettableProperties(given) : given;
    for (Dataset dataset : scope.datasets()) {
      String location = dataset.isView() ? ViewDefinitions.NOWHERE : dataset.location();
      if (location != null) {
        text =
            text.replace("\nLOCATION '" + location + "'", "")
                .replace(VIEW_LOCATION, "")
                .replace(location, dataset.fullName());
      }
    }
    return text;
  }

  /** Makes the answer of SHOW CREATE TABLE a statement that Junction runs. */
  private static String withSettableProperties(String definition) {
    Matcher block = PROPERTIES.matcher(definition);
    if (!block.find()) {
      return definition;
    }
    StringJoiner kept = new StringJoiner(",\n  ", "\nTBLPROPERTIES (\n  ", ")").setEmptyValue("");
    Stream.of(block.group(1).split(",\n  ", -1))
        .filter(property -> !UNSETTABLE.matcher(property).lookingAt())
        .forEach(kept::add);
    return block.replaceFirst(Matcher.quoteReplacement(kept.toString()));
  }
}
