package io.junction.engine.spark;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.junction.contract.Json;
import io.junction.contract.SqlSetting;
import io.junction.contract.TemporaryView;
import io.junction.engine.ExpandedView;
import io.junction.engine.Scope;
import io.junction.protocol.EngineReport;
import io.junction.spark.view.ViewRequest;
import io.junction.sql.facts.CastRows;
import io.junction.sql.facts.Listing;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.spark.connect.proto.Relation;
import org.sparkproject.com.google.protobuf.Any;
import org.sparkproject.com.google.protobuf.ByteString;

/** Gives a statement's session the temporary views that the gate expanded, and its cast rows. */
final class StatementViews {
  private StatementViews() {}

  /** The text to run once the views are made. */
  static String sqlOf(Scope scope) {
    CastRows rows = scope.facts().castRows();
    return rows == null
        ? scope.sql()
        : rows.head(scope.sql()) + " SELECT * FROM " + ViewRequest.VALUES;
  }

  /** Runs the statement if its views can be made. Most have none, which takes no call. */
  static EngineReport around(
      Scope scope, SparkSession session, BooleanSupplier wanted, Supplier<EngineReport> statement) {
    ViewRequest request = requestOf(scope);
    if (request.asksNothing()) {
      return statement.get();
    }
    Any.Builder extension = Any.newBuilder().setTypeUrl(ViewRequest.TYPE).setValue(json(request));
    EngineReport report =
        session.read(Relation.newBuilder().setExtension(extension), response -> {}, wanted);
    if (!(report instanceof EngineReport.Succeeded)) {
      return report;
    }
    return wanted.getAsBoolean() ? statement.get() : SparkFailures.stopped();
  }

  private static ViewRequest requestOf(Scope scope) {
    Listing listing = scope.facts().listing();
    CastRows rows = scope.facts().castRows();
    return new ViewRequest(
        scope.temporaryViews().stream().map(StatementViews::viewOf).toList(),
        listing != null && listing.kind() == Listing.Kind.VIEWS
            ? scope.context().views().stream().map(TemporaryView::name).toList()
            : List.of(),
        rows == null ? List.of() : rows.clauses(scope.sql()));
  }

  private static ViewRequest.View viewOf(ExpandedView expanded) {
    TemporaryView view = expanded.view();
    Map<String, String> settings = new HashMap<>();
    for (SqlSetting setting : SqlSetting.values()) {
      String key = setting.key();
      settings.put(key, view.settings().getOrDefault(key, setting.defaultValue()));
    }
    return new ViewRequest.View(
        view.name(),
        view.text(),
        view.columns(),
        expanded.catalog(),
        expanded.schema(),
        settings,
        expanded.uses());
  }

  private static ByteString json(ViewRequest request) {
    try {
      return ByteString.copyFrom(Json.mapper().writeValueAsBytes(request));
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }
}
