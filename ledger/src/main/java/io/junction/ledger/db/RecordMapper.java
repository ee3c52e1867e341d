package io.junction.ledger.db;

import static java.util.Objects.requireNonNull;

import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jdbi.v3.core.mapper.RowMapper;
import org.jdbi.v3.core.mapper.reflect.ConstructorMapper;
import org.jdbi.v3.core.statement.StatementContext;

/**
 * Jdbi's mapper of records, matched to a query's columns only once. Matching them takes longer than
 * most of the ledger's queries do.
 */
record RecordMapper<T>(Class<T> type) implements RowMapper<T> {
  private record Shape(Class<?> type, List<String> columns) {}

  private static final Map<Shape, RowMapper<?>> MATCHED = new ConcurrentHashMap<>();

  @Override
  public T map(ResultSet rows, StatementContext context) throws SQLException {
    return specialize(rows, context).map(rows, context);
  }

  @Override
  public RowMapper<T> specialize(ResultSet rows, StatementContext context) throws SQLException {
    ResultSetMetaData columns = rows.getMetaData();
    List<String> labels = new ArrayList<>();
    for (int i = 1; i <= columns.getColumnCount(); i++) {
      labels.add(columns.getColumnLabel(i));
    }
    Shape shape = new Shape(type, labels);
    if (!MATCHED.containsKey(shape)) {
      MATCHED.put(shape, ConstructorMapper.of(type).specialize(rows, context));
    }
    RowMapper<?> matched = requireNonNull(MATCHED.get(shape));
    return (row, its) -> type.cast(matched.map(row, its));
  }
}
