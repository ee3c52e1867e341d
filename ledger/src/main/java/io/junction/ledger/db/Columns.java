package io.junction.ledger.db;

import com.fasterxml.jackson.core.type.TypeReference;
import io.junction.contract.AffectedRows;
import io.junction.contract.Coded;
import io.junction.contract.Json;
import io.junction.contract.MaintenanceReport;
import io.junction.contract.Proof;
import io.junction.contract.Receipt;
import io.junction.contract.Statement;
import io.junction.contract.StatementError;
import io.junction.contract.Waiting;
import java.sql.Types;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.commons.io.function.Uncheck;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.argument.Argument;
import org.jdbi.v3.core.argument.ArgumentFactory;
import org.jdbi.v3.core.argument.Arguments;
import org.jdbi.v3.core.argument.NullArgument;
import org.jdbi.v3.core.generic.GenericType;
import org.jdbi.v3.core.mapper.ColumnMapper;
import org.jdbi.v3.core.mapper.RowMapper;
import org.jdbi.v3.core.statement.StatementExceptions;
import org.jspecify.annotations.Nullable;

/** How Junction's types are stored: enums as their codes, small records as JSON. */
public final class Columns {
  private static final List<Class<?>> JSON =
      List.of(Proof.class, StatementError.class, Waiting.class, AffectedRows.class, Receipt.class);

  private static final TypeReference<Map<String, String>> TEXTS = new TypeReference<>() {};

  private Columns() {}

  /** Maps columns to a record's components by name. */
  public static <T> RowMapper<T> to(Class<T> type) {
    return new RecordMapper<>(type);
  }

  static Jdbi install(Jdbi jdbi) {
    // Failures are logged, and the arguments hold users' SQL.
    jdbi.getConfig(StatementExceptions.class)
        .setMessageRendering(StatementExceptions.MessageRendering.NONE);
    // PostgreSQL infers the type of a null from its column.
    jdbi.getConfig(Arguments.class).setUntypedNullArgument(new NullArgument(Types.OTHER));
    jdbi.registerArrayType(UUID.class, "uuid").registerArrayType(String.class, "text");
    jdbi.registerArgument((ArgumentFactory) (type, value, config) -> argument(value));
    JSON.forEach(type -> readAsJson(jdbi, type));
    readListAsJson(jdbi, new GenericType<List<Statement.Table>>() {}, Statement.Table[].class);
    readListAsJson(jdbi, new GenericType<List<Statement.Part>>() {}, Statement.Part[].class);
    readListAsJson(jdbi, new GenericType<List<MaintenanceReport>>() {}, MaintenanceReport[].class);
    jdbi.registerColumnMapper(
        new GenericType<Map<String, String>>() {}.getType(),
        (ColumnMapper<@Nullable Map<String, String>>)
            (rows, column, context) -> {
              String json = rows.getString(column);
              return json == null ? null : Uncheck.get(() -> Json.mapper().readValue(json, TEXTS));
            });
    return jdbi;
  }

  private static <T> void readListAsJson(Jdbi jdbi, GenericType<List<T>> list, Class<T[]> array) {
    jdbi.registerColumnMapper(
        list.getType(),
        (ColumnMapper<@Nullable List<T>>)
            (rows, column, context) -> {
              String json = rows.getString(column);
              return json == null ? null : List.of(Json.read(json, array));
            });
  }

  private static Optional<Argument> argument(@Nullable Object value) {
    if (value instanceof Coded coded) {
      return Optional.of(
          (position, statement, context) -> statement.setString(position, coded.code()));
    } else if (value != null && JSON.contains(value.getClass())) {
      return Optional.of(
          (position, statement, context) ->
              statement.setObject(position, Json.write(value), Types.OTHER));
    }
    return Optional.empty();
  }

  private static <T> void readAsJson(Jdbi jdbi, Class<T> type) {
    jdbi.registerColumnMapper(
        type,
        (ColumnMapper<@Nullable T>)
            (rows, column, context) -> {
              String json = rows.getString(column);
              return json == null ? null : Json.read(json, type);
            });
  }
}
