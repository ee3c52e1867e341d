package io.junction.commit.changes;

import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ObjIntConsumer;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.DeleteFilter;
import org.apache.iceberg.data.IdentityPartitionConverters;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.DeleteCounter;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.formats.ReadBuilder;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.DateTimeUtil;
import org.apache.iceberg.util.PartitionUtil;
import org.jspecify.annotations.Nullable;

/** Reads rows of a table's data files in the worker, one at a time. */
public final class RowReader {
  private static final long BYTES_PER_EQUALITY_DELETE = 256;

  private final Table table;
  private final ReadBudget budget;

  public RowReader(Table table, ReadBudget budget) {
    this.table = table;
    this.budget = budget;
  }

  public Table table() {
    return table;
  }

  public ReadBudget budget() {
    return budget;
  }

  /** Hands over each row of the part with its position. Columns are found by their ids. */
  public void read(RowSet.Part part, Schema columns, ObjIntConsumer<Record> each) {
    read(part, columns, 0, each);
  }

  /** The rows of a file that its deletes leave. Only equality deletes make it read the file. */
  public RowSet.Part live(FileScanTask task) {
    budget.spendOnPositions(task.file());
    BitSet live = new BitSet();
    live.set(0, Math.toIntExact(task.file().recordCount()));
    if (task.deletes().isEmpty()) {
      return new RowSet.Part(task, live);
    }
    task.deletes().forEach(budget::spend);
    DeletedPositions positions = new DeletedPositions(task.file(), live, budget);
    task.deletes().stream()
        .filter(file -> file.content() == FileContent.POSITION_DELETES)
        .forEach(file -> positions.apply(file, table.io().newInputFile(file)));
    Deletes deletes = new Deletes(task);
    if (deletes.hasEqDeletes()) {
      List<DeleteFile> byValue =
          task.deletes().stream().filter(d -> d.content() == FileContent.EQUALITY_DELETES).toList();
      read(
          new RowSet.Part(task, (BitSet) live.clone()),
          deletes.requiredSchema(),
          BYTES_PER_EQUALITY_DELETE * byValue.stream().mapToLong(DeleteFile::recordCount).sum(),
          (row, at) -> live.set(at, deletes.eqDeletedRowFilter().test(row)));
    }
    return new RowSet.Part(task, live);
  }

  private void read(RowSet.Part part, Schema columns, long moreBytes, ObjIntConsumer<Record> each) {
    DataFile file = part.task().file();
    budget.spendOnRows(file);
    InputFile input = table.io().newInputFile(file);
    budget.withMemory(
        Uncheck.getAsLong(() -> ReadMemory.of(file, input)) + moreBytes,
        () -> {
          try (CloseableIterable<Record> rows = open(part.task(), input, columns)) {
            Iterator<Record> next = rows.iterator();
            for (int at = 0; at < part.positions().length(); at++) {
              ReadBudget.stopIfInterrupted();
              Record row = next.next();
              if (part.positions().get(at)) {
                each.accept(row, at);
              }
            }
          }
        });
  }

  private CloseableIterable<Record> open(FileScanTask task, InputFile input, Schema columns) {
    ReadBuilder<Record, ?> reader =
        FormatModelRegistry.readBuilder(task.file().format(), Record.class, input);
    String names = table.properties().get(TableProperties.DEFAULT_NAME_MAPPING);
    if (names != null) {
      reader = reader.withNameMapping(NameMappingParser.fromJson(names));
    }
    return reader.project(columns).idToConstant(constants(task, columns)).build();
  }

  /** A partition's value for a nested field is left out: it would make a struct out of NULL. */
  private static Map<Integer, Object> constants(FileScanTask task, Schema columns) {
    Map<Integer, Object> constants = new HashMap<>();
    PartitionUtil.constantsMap(task, RowReader::generic)
        .forEach(
            (id, value) -> {
              NestedField column = columns.asStruct().field(id);
              if (column != null) {
                constants.put(id, widened(value, column.type().typeId().javaClass()));
              }
            });
    return constants;
  }

  /** Iceberg's converter leaves two types as they are stored, which its writers do not take. */
  private static @Nullable Object generic(Type type, @Nullable Object value) {
    if (type instanceof Types.FixedType && value instanceof ByteBuffer bytes) {
      return ByteBuffers.toByteArray(bytes);
    } else if (type instanceof Types.TimestampNanoType nano && value instanceof Long nanos) {
      return nano.shouldAdjustToUTC()
          ? DateTimeUtil.timestamptzFromNanos(nanos)
          : DateTimeUtil.timestampFromNanos(nanos);
    }
    return IdentityPartitionConverters.convertConstant(type, value);
  }

  /** A partition column may have become a BIGINT or a DOUBLE since the file was written. */
  public static @Nullable Object widened(@Nullable Object value, Class<?> type) {
    if (value instanceof Integer narrow && type == Long.class) {
      return narrow.longValue();
    } else if (value instanceof Float narrow && type == Double.class) {
      return narrow.doubleValue();
    }
    return value;
  }

  /** An equality delete may name a column that has been dropped. */
  private @Nullable NestedField everField(int id) {
    return Stream.concat(Stream.of(table.schema()), table.schemas().values().stream())
        .map(schema -> schema.findField(id))
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  private final class Deletes extends DeleteFilter<Record> {
    private final InternalRecordWrapper wrapper;

    Deletes(FileScanTask task) {
      super(
          task.file().location(),
          task.deletes(),
          RowReader.this::everField,
          new Schema(),
          new DeleteCounter(),
          false);
      wrapper = new InternalRecordWrapper(requiredSchema().asStruct());
    }

    @Override
    protected StructLike asStructLike(Record row) {
      return wrapper.wrap(row);
    }

    @Override
    protected InputFile getInputFile(String location) {
      return table.io().newInputFile(location);
    }
  }
}
