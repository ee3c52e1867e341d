package io.junction.spark.analysis;

import io.junction.spark.Refusal;
import io.junction.spark.Scala;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.spark.source.SparkView;
import org.apache.spark.sql.catalyst.analysis.GetColumnByOrdinal;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.UpCast;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.connector.catalog.View;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Finds a view's columns by the names that its query gave them when it was created. Iceberg takes
 * them by position, which shifts when a table under a {@code *} changes.
 */
public final class ViewColumns extends Rule<LogicalPlan> {
  /** Carries the stored names from the catalog to this rule, in each column's metadata. */
  private static final String NAMES = "junction.query-column-names";

  /** Keeps a column unresolved until the view's query is. */
  private static final Expression PENDING = UnresolvedAttribute.quoted(NAMES);

  public static View byName(String catalog, SparkView view) {
    String names = view.view().properties().getOrDefault(SparkView.QUERY_COLUMN_NAMES, "");
    StructType marked =
        new StructType(
            Arrays.stream(view.schema().fields())
                .map(field -> marked(field, names))
                .toArray(StructField[]::new));
    return new SparkView(catalog, view.view()) {
      @Override
      public StructType schema() {
        return marked;
      }
    };
  }

  private static StructField marked(StructField field, String names) {
    var metadata = new MetadataBuilder().withMetadata(field.metadata()).putString(NAMES, names);
    return new StructField(field.name(), field.dataType(), field.nullable(), metadata.build());
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return plan.resolveOperatorsUp(Scala.onEach(SubqueryAlias.class, ViewColumns::resolve));
  }

  private static LogicalPlan resolve(SubqueryAlias view) {
    if (!(view.child() instanceof Project project)
        || project.projectList().isEmpty()
        || !(project.projectList().head() instanceof Alias first)
        || !(first.child() instanceof UpCast cast)
        || !(cast.child() instanceof GetColumnByOrdinal || cast.child().equals(PENDING))
        || !first.metadata().contains(NAMES)) {
      return view;
    }
    List<Alias> columns =
        Scala.list(project.projectList()).stream().map(Alias.class::cast).toList();
    List<NamedExpression> bound = new ArrayList<>();
    if (project.child().resolved()) {
      List<Attribute> sources = sources(view, columns, Scala.list(project.child().output()));
      for (int i = 0; i < columns.size(); i++) {
        Alias column = columns.get(i);
        Attribute source = sources.get(i);
        if (!DataType.equalsStructurallyByName(
            source.dataType(), type(column), (a, b) -> a.equalsIgnoreCase(b))) {
          throw outdated(view, "the fields of its column `" + column.name() + "` have changed");
        }
        var metadata = new MetadataBuilder().withMetadata(column.metadata()).remove(NAMES);
        bound.add(Plans.alias(reading(column, source), column.name(), metadata.build()));
      }
    } else {
      columns.forEach(column -> bound.add((Alias) column.withNewChild(reading(column, PENDING))));
    }
    return new SubqueryAlias(view.identifier(), Plans.project(bound, project.child()));
  }

  private static List<Attribute> sources(
      SubqueryAlias view, List<Alias> columns, List<Attribute> output) {
    String stored = columns.get(0).metadata().getString(NAMES);
    if (stored.isEmpty() && output.size() == columns.size()) {
      // Another engine made the view, and its query's columns may have other names in Spark.
      return output;
    }
    String joined =
        stored.isEmpty() ? String.join(",", columns.stream().map(Alias::name).toList()) : stored;
    List<String> names =
        split(joined, columns.size(), output)
            .orElseThrow(
                () -> outdated(view, "its query no longer gives all of the columns " + joined));
    List<Attribute> sources = new ArrayList<>();
    for (int i = 0; i < names.size(); i++) {
      String name = names.get(i);
      List<Attribute> found = output.stream().filter(a -> a.name().equalsIgnoreCase(name)).toList();
      if (found.size() != names.stream().filter(name::equalsIgnoreCase).count()) {
        throw outdated(view, "its query now gives `" + name + "` " + found.size() + " times");
      }
      sources.add(found.get((int) names.stream().limit(i).filter(name::equalsIgnoreCase).count()));
    }
    return sources;
  }

  /** Iceberg joins the names with commas, which a name such as {@code concat(a, b)} holds too. */
  private static Optional<List<String>> split(String joined, int count, List<Attribute> output) {
    List<String> known =
        output.stream()
            .map(Attribute::name)
            .sorted(Comparator.comparingInt(String::length).reversed())
            .toList();
    List<String> names = new ArrayList<>();
    for (String rest = joined + ","; !rest.isEmpty(); ) {
      String text = rest;
      Optional<String> name =
          known.stream()
              .filter(n -> text.regionMatches(true, 0, n + ",", 0, n.length() + 1))
              .findFirst();
      if (name.isEmpty()) {
        return Optional.empty();
      }
      names.add(name.get());
      rest = rest.substring(name.get().length() + 1);
    }
    return Optional.of(names).filter(all -> all.size() == count);
  }

  private static DataType type(Alias column) {
    return ((UpCast) column.child()).dataType();
  }

  private static Expression reading(Alias column, Expression source) {
    return column.child().withNewChildren(Scala.seqOf(source));
  }

  private static Refusal outdated(SubqueryAlias view, String why) {
    return new Refusal(
        "51024",
        "The view %s no longer fits its tables: %s. Define it again with CREATE OR REPLACE VIEW."
            .formatted(view.identifier(), why));
  }
}
