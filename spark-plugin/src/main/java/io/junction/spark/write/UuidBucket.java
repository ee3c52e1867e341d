package io.junction.spark.write;

import java.util.Arrays;
import java.util.UUID;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.BucketUtil;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.functions.BoundFunction;
import org.apache.spark.sql.connector.catalog.functions.ScalarFunction;
import org.apache.spark.sql.connector.catalog.functions.UnboundFunction;
import org.apache.spark.sql.connector.distributions.ClusteredDistribution;
import org.apache.spark.sql.connector.distributions.Distribution;
import org.apache.spark.sql.connector.distributions.Distributions;
import org.apache.spark.sql.connector.distributions.OrderedDistribution;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.SortOrder;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * The bucket of a UUID, which is text to Spark. Iceberg's own function hashes that text, while its
 * writer hashes the UUID's bytes, so the writer would not get its rows bucket by bucket.
 */
public final class UuidBucket implements UnboundFunction, ScalarFunction<Integer> {
  private static final long serialVersionUID = 1L;
  private static final String NAME = "uuid_bucket";

  /** Spark looks a transform up without a namespace. */
  public static boolean isNamed(Identifier name) {
    return name.namespace().length == 0 && name.name().equals(NAME);
  }

  static Distribution in(Distribution iceberg, Schema schema) {
    if (iceberg instanceof OrderedDistribution ordered) {
      return Distributions.ordered(in(ordered.ordering(), schema));
    } else if (iceberg instanceof ClusteredDistribution clustered) {
      return Distributions.clustered(
          Arrays.stream(clustered.clustering())
              .map(term -> corrected(term, schema))
              .toArray(Expression[]::new));
    }
    return iceberg;
  }

  static SortOrder[] in(SortOrder[] iceberg, Schema schema) {
    return Arrays.stream(iceberg)
        .map(
            by ->
                Expressions.sort(
                    corrected(by.expression(), schema), by.direction(), by.nullOrdering()))
        .toArray(SortOrder[]::new);
  }

  private static Expression corrected(Expression term, Schema schema) {
    return term instanceof Transform transform
            && transform.name().equals("bucket")
            && schema.findType(String.join(".", transform.references()[0].fieldNames()))
                instanceof Types.UUIDType
        ? Expressions.apply(NAME, transform.arguments())
        : term;
  }

  @Override
  public @Nullable Integer produceResult(InternalRow input) {
    if (input.isNullAt(1)) {
      return null;
    }
    UUID value = UUID.fromString(input.getUTF8String(1).toString());
    return (BucketUtil.hash(value) & Integer.MAX_VALUE) % input.getInt(0);
  }

  @Override
  public BoundFunction bind(StructType input) {
    return this;
  }

  @Override
  public DataType[] inputTypes() {
    return new DataType[] {DataTypes.IntegerType, DataTypes.StringType};
  }

  @Override
  public DataType resultType() {
    return DataTypes.IntegerType;
  }

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public String canonicalName() {
    return "junction." + NAME;
  }

  @Override
  public String description() {
    return NAME + "(buckets, uuid)";
  }
}
