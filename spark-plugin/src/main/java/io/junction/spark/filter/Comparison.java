package io.junction.spark.filter;

import java.util.Arrays;

/** How a column is compared with a constant. */
enum Comparison {
  LESS("<"),
  AT_MOST("<="),
  GREATER(">"),
  AT_LEAST(">=");

  final String operator;

  Comparison(String operator) {
    this.operator = operator;
  }

  static Comparison of(String operator) {
    return Arrays.stream(values()).filter(c -> c.operator.equals(operator)).findAny().orElseThrow();
  }

  Comparison negated() {
    return switch (this) {
      case LESS -> AT_LEAST;
      case AT_MOST -> GREATER;
      case GREATER -> AT_MOST;
      case AT_LEAST -> LESS;
    };
  }

  boolean isLowerBound() {
    return this == GREATER || this == AT_LEAST;
  }
}
