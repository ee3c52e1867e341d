package io.junction.sql.facts;

/** The one interface that crosses from the caller's class loader into the parser's. */
public interface FactReader extends AutoCloseable {
  Facts read(String sql);

  Name name(String text);

  String engineText(String sql);

  String sparkVersion();

  @Override
  void close();
}
