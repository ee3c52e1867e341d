package io.junction.commit.compact;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.NullOrder;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.variants.Variant;
import org.apache.iceberg.variants.Variants;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the new files hold. {@link TestTable#land} compares the rows each time. */
@Execution(ExecutionMode.CONCURRENT)
class RewriteTest {
  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource({"2,parquet", "2,orc", "2,avro", "3,parquet", "3,orc", "3,avro"})
  void keepsEveryTypeAndTheLineageThroughASort(int version, String format) throws Exception {
    Map<Type, Object> samples = samples(version, format);
    List<NestedField> columns = new ArrayList<>();
    samples
        .keySet()
        .forEach(t -> columns.add(optional(columns.size() + 1, "c " + columns.size(), t)));
    Schema schema = TypeUtil.assignIncreasingFreshIds(new Schema(columns));
    TestTable t =
        new TestTable(
            directory,
            schema,
            PartitionSpec.unpartitioned(),
            "format-version=" + version,
            "write.format.default=" + format);
    t.table.replaceSortOrder().desc("c 0").commit();
    Record full = t.row(samples.values().toArray());
    DataFile first = t.file(t.row(), full, t.row(7));
    t.append(first);
    t.append(t.file(full, full));
    t.deleteAt(first, 2);

    // Every row is spilled.
    assertThat(t.land(t.written(t.plan(Planner::thorough), 0)).dataFiles()).isEqualTo(2);
    t.append(t.file(full));
    t.compact(Planner::thorough);

    assertThat(t.files()).singleElement().matches(task -> task.file().recordCount() == 5);
    assertThat(t.files().get(0).file().format().name()).isEqualToIgnoringCase(format);
    assertThat(t.total("delete-files")).isEqualTo("0");
  }

  private static Map<Type, Object> samples(int version, String format) {
    LocalDateTime time = LocalDateTime.parse("1500-02-03T04:05:06.123456");
    Types.StructType struct = Types.StructType.of(optional(101, "x", Types.DoubleType.get()));
    Map<Type, Object> samples = new LinkedHashMap<>();
    samples.put(Types.IntegerType.get(), Integer.MIN_VALUE);
    samples.put(Types.BooleanType.get(), true);
    samples.put(Types.LongType.get(), Long.MAX_VALUE);
    samples.put(Types.FloatType.get(), Float.NaN);
    samples.put(Types.DoubleType.get(), -0.0);
    samples.put(Types.DecimalType.of(38, 10), new BigDecimal("-1234567890123456789.0000000010"));
    samples.put(Types.StringType.get(), "é\0😀");
    samples.put(Types.BinaryType.get(), ByteBuffer.wrap(new byte[] {0, -1}));
    samples.put(Types.FixedType.ofLength(2), new byte[] {-128, 1});
    samples.put(Types.UUIDType.get(), new UUID(-1, 2));
    samples.put(Types.DateType.get(), LocalDate.of(1, 1, 1));
    samples.put(Types.TimeType.get(), LocalTime.parse("23:59:59.999999"));
    samples.put(Types.TimestampType.withoutZone(), time);
    samples.put(Types.TimestampType.withZone(), time.atOffset(ZoneOffset.UTC));
    samples.put(struct, GenericRecord.create(struct));
    samples.put(Types.ListType.ofOptional(102, Types.StringType.get()), Arrays.asList("a", null));
    samples.put(
        Types.MapType.ofOptional(103, 104, Types.IntegerType.get(), Types.StringType.get()),
        Map.of(1, "one"));
    if (version >= 3) {
      samples.put(
          Types.TimestampNanoType.withoutZone(),
          LocalDateTime.parse("2020-01-01T00:00:00.000000001"));
    }
    if (version >= 3 && !format.equals("orc")) {
      samples.put(Types.VariantType.get(), Variant.of(Variants.emptyMetadata(), Variants.of("v")));
    }
    return samples;
  }

  @Test
  void keepsPartitionsOfEveryType() throws Exception {
    int tables = 0;
    for (Map.Entry<Type, Object> sample : samples(3, "parquet").entrySet()) {
      if (sample.getKey().isPrimitiveType()) {
        Schema schema =
            new Schema(
                optional(1, "p", sample.getKey()), optional(2, "id", Types.IntegerType.get()));
        TestTable t =
            new TestTable(
                directory.resolve("t" + tables++),
                schema,
                PartitionSpec.builderFor(schema).identity("p").build(),
                "format-version=3");
        Object value = sample.getValue();
        t.append(t.file(t.row(value, 1)), t.file(t.row(null, 2)));
        t.append(t.file(t.row(value, 3)), t.file(t.row(null, 4)));

        assertThat(t.compact(Planner::thorough).newFiles()).as("%s", sample.getKey()).isEqualTo(2);
      }
    }
  }

  @Test
  void sortsMoreRowsThanFitIntoMemory() throws Exception {
    TestTable t = new TestTable(directory);
    List<Record> rows = new ArrayList<>();
    IntStream.range(0, 2_000).forEach(id -> rows.add(t.row(id, id % 7 == 0 ? null : "k" + id % 5)));
    Collections.shuffle(rows, new Random(1));
    t.append(t.file(rows.subList(0, 900).toArray(Record[]::new)));
    t.append(t.file(rows.subList(900, 2_000).toArray(Record[]::new)));
    t.table.replaceSortOrder().asc("text", NullOrder.NULLS_LAST).desc("id").commit();

    t.land(t.written(t.plan(Planner::thorough), 8_000));

    rows.sort(
        Comparator.comparing((Record row) -> String.valueOf(row.get(1)))
            .thenComparing(row -> -(Integer) row.get(0)));
    assertThat(t.rows()).isEqualTo(rows.stream().map(r -> r.get(0) + "|" + r.get(1)).toList());
    assertThat(t.files().get(0).file().sortOrderId()).isEqualTo(t.table.sortOrder().orderId());
  }

  @Test
  void keepsEachSpecAcrossChangedColumns() throws Exception {
    TestTable t = new TestTable(directory, "format-version=3");
    t.append(t.ids(0, 1), t.ids(1, 2));
    t.table.updateSpec().addField("id").commit();
    t.append(t.ids(5, 6), t.ids(5, 6), t.ids(6, 7));
    t.table.updateSpec().removeField("id").addField(Expressions.truncate("text", 1)).commit();
    t.append(t.ids(8, 9), t.ids(9, 10));
    t.table
        .updateSchema()
        .updateColumn("id", Types.LongType.get())
        .addColumn("later", Types.IntegerType.get(), Literal.of(42))
        .commit();

    assertThat(t.compact(Planner::thorough).newFiles()).isEqualTo(3);

    assertThat(t.files().stream().map(f -> f.file().specId() + ":" + f.file().recordCount()))
        .containsExactlyInAnyOrder("0:2", "1:2", "1:1", "2:2");
    assertThat(t.rows()).allMatch(row -> row.contains("|42|"));
    assertThat(t.plan(Planner::thorough).isEmpty()).isTrue();
  }

  @Test
  void mergesFilesWhosePartitionColumnWasDropped() throws Exception {
    TestTable t = new TestTable(directory);
    t.table.updateSpec().addField("text").commit();
    t.append(t.file(t.row(1, "a")), t.file(t.row(2, "a")), t.file(t.row(3, "b")));
    t.table.updateSpec().removeField("text").commit();
    t.table.updateSchema().deleteColumn("text").commit();

    assertThat(t.compact(Planner::thorough).dataFiles()).isGreaterThanOrEqualTo(2);
  }

  @Test
  void mergedManifestsKeepThePartitionsOfAColumnThatAnUndoBringsBack() throws Exception {
    TestTable t = new TestTable(directory);
    t.table.updateSpec().addField("text").commit();
    t.append(t.file(t.row(1, "a")));
    t.append(t.file(t.row(2, "b")));
    t.table.updateSpec().removeField("text").commit();
    t.table.updateSchema().deleteColumn("text").commit();

    t.compact(Planner::manifestsOnly);

    TableMetadata now = t.metadata();
    ((HasTableOperations) t.table)
        .operations()
        .commit(now, TableMetadata.buildFrom(now).setCurrentSchema(0).build());
    assertThat(t.table.currentSnapshot().allManifests(t.table.io())).hasSize(1);
    assertThat(t.rows()).containsExactlyInAnyOrder("1|a", "2|b");
    assertThat(t.files().stream().map(task -> task.file().partition().get(0, String.class)))
        .containsExactlyInAnyOrder("a", "b");
  }

  /** apache/iceberg#2195 lost the rows of a file that was split among tasks. */
  @Test
  void keepsEveryRowGroupOfAFileAboveTheTargetSize() throws Exception {
    TestTable t =
        new TestTable(
            directory,
            "write.parquet.row-group-size-bytes=1024",
            "read.split.target-size=2048",
            "write.target-file-size-bytes=6000",
            "write.parquet.compression-codec=uncompressed");
    DataFile large = t.ids(0, 3_000);
    assertThat(large.splitOffsets()).hasSizeGreaterThan(5);
    t.append(large);
    IntStream.range(0, 20).forEach(i -> t.append(t.ids(5_000 + i, 5_001 + i)));
    t.deleteAt(large, 1_500);

    t.compact(Planner::thorough);

    assertThat(t.total("records")).isEqualTo("3019");
    assertThat(t.files()).hasSizeBetween(3, 6);
    assertThat(t.files().stream().filter(task -> task.file().fileSizeInBytes() > 6_000))
        .singleElement()
        .matches(task -> task.file().splitOffsets().size() > 5);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void anErasureLeavesNoEntryForWhatIsGone(int version) throws Exception {
    TestTable t = new TestTable(directory, "format-version=" + version);
    DataFile emptied = t.ids(0, 1);
    DataFile removed = t.ids(1, 2);
    t.append(emptied, removed, t.ids(2, 5), t.ids(10, 12));
    t.deleteAt(emptied, 0);
    t.deleteId(3);
    t.table.newDelete().deleteFile(removed).commit();

    HeadFiles head = HeadFiles.of(t.metadata(), t.table.io(), task -> !task.deletes().isEmpty());
    Figures figures = t.land(t.written(new Planner(head).folding(), 1 << 20));

    assertThat(figures)
        .matches(f -> f.dataFiles() == 2 && f.deleteFiles() == 2 && f.newFiles() == 1);
    List<ManifestFile> manifests = t.table.currentSnapshot().allManifests(t.table.io());
    assertThat(manifests).singleElement().matches(manifest -> !manifest.hasDeletedFiles());
  }

  @Test
  void leavesAFileWhoseStringsMayNotBeUtf8() throws Exception {
    TestTable t = new TestTable(directory);
    DataFile doubtful = t.file(t.row(9, "a\uFFFD"));
    t.append(t.ids(0, 1), doubtful, t.ids(1, 2), t.file(t.row(8, "\uFFFD")));
    Rewrite rewrite = new Rewrite(t.plan(Planner::thorough), t.table.io());
    List<Failure> failures = new ArrayList<>();

    rewrite.write(true, failures::add);

    assertThat(t.land(rewrite).dataFiles()).isEqualTo(2);
    assertThat(failures).hasSize(2).anyMatch(f -> f.locations().contains(doubtful.location()));
  }

  /** ORC's writer stores this instant one second late. */
  @Test
  void commitsNoFileThatReadsBackDifferently() throws Exception {
    Schema schema = new Schema(optional(1, "at", Types.TimestampType.withoutZone()));
    TestTable t = new TestTable(directory, schema, PartitionSpec.unpartitioned());
    Record row = t.row(LocalDateTime.parse("1969-12-31T23:59:59.5"));
    t.append(t.file(row), t.file(row));
    t.table.updateProperties().set("write.format.default", "orc").commit();
    Rewrite rewrite = new Rewrite(t.plan(Planner::thorough), t.table.io());
    List<Failure> failures = new ArrayList<>();

    rewrite.write(true, failures::add);

    assertThat(t.land(rewrite).dataFiles()).isZero();
    assertThat(failures).singleElement().matches(f -> f.why().contains("did not read back"));
  }

  @Test
  void leavesAFileThatIsListedTwice() throws Exception {
    TestTable t = new TestTable(directory);
    DataFile twice = t.ids(0, 1);
    t.append(twice, t.ids(1, 2));
    t.append(DataFiles.builder(t.table.spec()).copy(twice).build(), t.ids(2, 3));

    assertThat(t.plan(Planner::thorough).figures().dataFiles()).isEqualTo(2);
    assertThat(t.compact(Planner::thorough).dataFiles()).isEqualTo(2);
    assertThat(t.rows()).hasSize(4);
  }

  private static NestedField optional(int id, String name, Type type) {
    return NestedField.optional(id, name, type);
  }
}
