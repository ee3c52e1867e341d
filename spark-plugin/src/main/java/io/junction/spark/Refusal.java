package io.junction.spark;

import org.apache.spark.SparkThrowable;
import org.jspecify.annotations.Nullable;

/** A fault of the statement, which reaches the user with its SQLSTATE like one of Spark's. */
public final class Refusal extends RuntimeException implements SparkThrowable {
  private static final long serialVersionUID = 1;

  private final String sqlState;

  public Refusal(String sqlState, String message) {
    super(message);
    this.sqlState = sqlState;
  }

  @Override
  public @Nullable String getCondition() {
    return null;
  }

  @Override
  public String getSqlState() {
    return sqlState;
  }
}
