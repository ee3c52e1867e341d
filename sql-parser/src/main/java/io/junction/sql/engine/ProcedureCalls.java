package io.junction.sql.engine;

import io.junction.sql.facts.Procedure;
import io.junction.sql.facts.ProcedureCall;
import io.junction.sql.facts.SqlRefusal;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.analysis.NamedParameter;
import org.apache.spark.sql.catalyst.analysis.PosParameter;
import org.apache.spark.sql.catalyst.analysis.UnresolvedProcedure;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedArgumentExpression;
import org.apache.spark.sql.catalyst.plans.logical.Call;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.StringType;

/** Reads a CALL. An argument that Junction would not honour is refused by its name. */
final class ProcedureCalls {
  private static final Set<String> HONOURED = Set.of("table", "strategy", "dry_run", "snapshot_id");

  private final Procedure procedure;
  private final Map<String, ProcedureCall.Argument> arguments = new TreeMap<>();
  private final Set<String> given = new HashSet<>();
  private int positionalMarkers;

  private ProcedureCalls(Procedure procedure) {
    this.procedure = procedure;
  }

  static ProcedureCall read(Call call) {
    List<String> parts =
        call.procedure() instanceof UnresolvedProcedure named
            ? FromScala.list(named.nameParts())
            : List.of();
    int catalogs = parts.size() == 3 ? 1 : 0;
    String name = String.join(".", parts.subList(catalogs, parts.size()));
    Procedure procedure =
        Stream.of(Procedure.values())
            .filter(known -> known.label().equalsIgnoreCase(name))
            .findFirst()
            .orElseThrow(
                () -> Refusals.notAllowed("CALL " + Refusals.quote(name), Alternatives.PROCEDURES));
    ProcedureCalls reader = new ProcedureCalls(procedure);
    reader.bind(FromScala.list(call.args()));
    return new ProcedureCall(
        procedure, catalogs == 1 ? parts.get(0) : null, Map.copyOf(reader.arguments));
  }

  private void bind(List<Expression> values) {
    List<String> parameters = procedure.parameters();
    boolean byName = false;
    for (int i = 0; i < values.size(); i++) {
      if (values.get(i) instanceof NamedArgumentExpression named) {
        byName = true;
        add(named.key().toLowerCase(Locale.ROOT), named.value());
      } else if (byName) {
        throw malformed("has an argument without a name after one with a name.");
      } else if (i >= parameters.size()) {
        throw malformed("takes at most " + parameters.size() + " arguments.");
      } else {
        add(parameters.get(i), values.get(i));
      }
    }
  }

  private void add(String name, Expression value) {
    if (!procedure.parameters().contains(name)) {
      throw malformed("has no parameter " + Refusals.quote(name) + ".");
    } else if (!given.add(name)) {
      throw malformed("is given " + name + " twice.");
    } else if (value instanceof Literal literal && literal.value() == null) {
      return;
    } else if (!HONOURED.contains(name)) {
      throw Refusals.notAllowed("The argument " + name + " of " + procedure.label(), advice(name));
    }
    arguments.put(name, argument(name, value));
  }

  private ProcedureCall.Argument argument(String name, Expression value) {
    if (value instanceof NamedParameter marker) {
      return new ProcedureCall.NamedMarker(marker.name());
    } else if (value instanceof PosParameter) {
      return new ProcedureCall.PositionalMarker(positionalMarkers++);
    } else if (value instanceof Literal literal && isPlain(literal.dataType())) {
      return new ProcedureCall.Constant(literal.value().toString());
    }
    throw malformed(
        "takes a string, a whole number, a boolean or a parameter marker for " + name + ".");
  }

  private static boolean isPlain(DataType type) {
    return type instanceof StringType
        || type instanceof IntegralType
        || type instanceof BooleanType;
  }

  private static String advice(String parameter) {
    return switch (parameter) {
      case "older_than", "retain_last", "snapshot_ids" ->
          "The table's retention decides what goes. Leave it out; an owner sets that with `junction table set --retention`.";
      case "sort_order" -> "Leave it out: files are sorted as ALTER TABLE … WRITE ORDERED BY says.";
      case "options" ->
          "Leave it out, and set the table's properties, such as write.target-file-size-bytes.";
      default -> "Leave it out: Junction works on the whole table, in its own way.";
    };
  }

  private SqlRefusal malformed(String why) {
    return new SqlRefusal(SqlRefusal.Reason.PLAN_FAILED, procedure.label() + " " + why);
  }
}
