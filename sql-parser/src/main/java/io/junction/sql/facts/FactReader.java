package io.junction.sql.facts;

/** The one interface that crosses from the caller's class loader into the parser's. */
public interface FactReader extends AutoCloseable {
  /** The name that {@link #engineText} gives to the {@code ?} at this index, counted from 0. */
  static String positionalName(int index) {
    return "p" + (index + 1);
  }

  Facts read(String sql);

  Script split(String sql);

  boolean beginsScript(String sql);

  String engineText(String sql);

  String sparkVersion();

  @Override
  void close();
}
