package io.junction.spark.view;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Optional;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation$;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connect.planner.SparkConnectPlanner;
import org.apache.spark.sql.connect.plugin.RelationPlugin;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.sparkproject.connect.protobuf.Any;

/** Takes a {@link ViewRequest}. Its answer has no rows. */
public final class ViewPlugin implements RelationPlugin {
  private static final ObjectMapper JSON = new ObjectMapper();

  @Override
  public Optional<LogicalPlan> transform(byte[] extension, SparkConnectPlanner planner) {
    try {
      Any request = Any.parseFrom(extension);
      if (!request.getTypeUrl().equals(ViewRequest.TYPE)) {
        return Optional.empty();
      }
      new SessionViews(planner.session())
          .define(JSON.readValue(request.getValue().newInput(), ViewRequest.class));
      StructType columns = new StructType().add("value", DataTypes.IntegerType);
      return Optional.of(LocalRelation$.MODULE$.apply(columns));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
