package io.junction.engine;

/** How a SHOW TABLES, SHOW VIEWS or DESCRIBE asks for the shape of Hive's answer. */
public final class HiveAnswers {
  /** The statement starts with it. */
  public static final String COMMENT = "/* junction.answer=hive */";

  private HiveAnswers() {}

  public static boolean askedBy(Scope scope) {
    return scope.sql().startsWith(COMMENT) && !scope.facts().explain();
  }
}
