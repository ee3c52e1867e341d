package io.junction.service.load;

import static java.util.Objects.requireNonNull;

import io.junction.commit.PrivateViews;
import io.junction.commit.append.TableWriter;
import io.junction.commit.storage.Storage;
import io.junction.contract.ErrorCode;
import io.junction.contract.FileOptions;
import io.junction.contract.JunctionException;
import io.junction.contract.LoadMode;
import io.junction.contract.Task;
import io.junction.engine.Upload;
import io.junction.ledger.access.Isolation;
import io.junction.ledger.dataset.Labels;
import io.junction.ledger.dataset.Uploads;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Datasets;
import io.junction.ledger.operation.Transactions;
import io.junction.protocol.Plan;
import io.junction.service.dataset.ColumnNames;
import io.junction.service.dataset.Descriptors;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stages a file so that any worker can run any attempt: as data files of its table, or else as rows
 * in PostgreSQL for Spark, which needs no storage in common with the workers.
 */
@Singleton
public final class Loads {
  private static final Logger LOG = LoggerFactory.getLogger(Loads.class);

  private final ReadingSlots slots = new ReadingSlots();
  private final Datasets datasets;
  private final Uploads uploads;
  private final PrivateViews views;
  private final Transactions transactions;
  private final LoadFiles files;
  private final AbandonedFiles abandoned;

  @Inject
  Loads(
      Datasets datasets,
      Uploads uploads,
      PrivateViews views,
      Transactions transactions,
      LoadFiles files,
      AbandonedFiles abandoned) {
    this.datasets = datasets;
    this.uploads = uploads;
    this.views = views;
    this.transactions = transactions;
    this.files = files;
    this.abandoned = abandoned;
  }

  /**
   * Checks the file against the table and stores its rows under the id, or stores nothing.
   *
   * @param first takes the first rows of a dry run into a table that exists
   * @return warnings about the columns of a new table
   */
  public List<String> stage(
      UUID id, Plan plan, Task.Load load, ReceivedFile file, @Nullable FirstRows first) {
    try {
      if (load.mode() == LoadMode.CREATE) {
        return stageNewTable(id, load, file);
      }
      stageRows(id, plan, load, file, first);
      return List.of();
    } catch (IOException e) {
      discard(id);
      throw storageFailed(id, e);
    } catch (RuntimeException e) {
      discard(id);
      throw e instanceof JunctionException || !Storage.isFault(e) ? e : storageFailed(id, e);
    }
  }

  /** Reads a new table's file as {@link #stage} would, and stores nothing. */
  public Preview preview(UUID id, Task.Load load, ReceivedFile received) {
    try {
      SourceFile file = SourceFile.open(received, load.file(), SizeLimit.of(load.mode()), true);
      return slots.holding(file, () -> Preview.of(NewTable.infer(file)));
    } catch (IOException e) {
      throw storageFailed(id, e);
    }
  }

  private List<String> stageNewTable(UUID id, Task.Load load, ReceivedFile received)
      throws IOException {
    SourceFile file = SourceFile.open(received, load.file(), SizeLimit.of(load.mode()), true);
    return slots.holding(
        file,
        () -> {
          NewTable table = NewTable.infer(file);
          uploads.begin(id, null);
          stageForSpark(id, table.schema(), List.of(), table.file());
          return table.warnings();
        });
  }

  private void stageRows(
      UUID id, Plan plan, Task.Load load, ReceivedFile received, @Nullable FirstRows first)
      throws IOException {
    Dataset table =
        datasets
            .find(requireNonNull(plan.datasetId()))
            .orElseThrow(() -> Labels.removed(plan.target()));
    UUID transactionId = plan.transactionId();
    Isolation view =
        transactionId == null
            ? Isolation.NONE
            : new Isolation(transactionId, null, transactions.get(transactionId).moment());
    TableMetadata metadata = views.load(view, table);
    List<Types.NestedField> key = key(load, table, metadata.schema());
    boolean inWorker = plan.inWorker() && TableWriter.supports(metadata);
    SizeLimit limit =
        inWorker
            ? SizeLimit.of(load.mode())
            : new SizeLimit(FileOptions.MAX_BYTES_FOR_SPARK, () -> tooLargeForSpark(load, plan));
    SourceFile file = SourceFile.open(received, load.file(), limit, false).sampledBy(first);
    slots.holding(
        file,
        () -> {
          if (!inWorker || !stageAsFiles(id, table, metadata, file)) {
            uploads.begin(id, table.id());
            stageForSpark(id, metadata.schema(), key, file);
          }
          return true;
        });
  }

  /** False if it needs more data files than the worker writes at once, and Spark can take it. */
  private boolean stageAsFiles(UUID id, Dataset table, TableMetadata metadata, SourceFile file)
      throws IOException {
    uploads.begin(id, table.id());
    try {
      files.write(id, metadata, file);
      return true;
    } catch (JunctionException e) {
      if (e.code() != ErrorCode.TOO_LARGE
          || file.maxUnpackedBytes() > FileOptions.MAX_BYTES_FOR_SPARK) {
        throw e;
      }
      abandoned.discard(id);
      return false;
    }
  }

  private void stageForSpark(UUID id, Schema schema, List<Types.NestedField> key, SourceFile file)
      throws IOException {
    Chunks chunks = new Chunks((rows, number) -> uploads.addChunk(id, number, rows));
    RowSink texts = (line, named, values) -> chunks.add(CellTexts.ofRow(named, values));
    List<Uploads.Column> staged = new ArrayList<>();
    for (Types.NestedField column : file.readAs(schema, key, texts)) {
      String cell = Upload.cell(staged.size());
      staged.add(new Uploads.Column(column.name(), CellTexts.expression(cell, column.type())));
    }
    List<String> keyNames = key.stream().map(Types.NestedField::name).toList();
    uploads.finish(id, new Uploads.Manifest(staged, keyNames, chunks.finish()));
  }

  private static JunctionException storageFailed(UUID id, Exception cause) {
    LOG.warn("The storage failed while load {} was staged", id, cause);
    return new JunctionException(
        ErrorCode.UNAVAILABLE,
        "The storage failed, and the worker's log has the cause. Nothing was loaded. Send the file again when the storage has room and answers.",
        cause);
  }

  private static JunctionException tooLargeForSpark(Task.Load load, Plan plan) {
    return load.mode() == LoadMode.UPSERT
        ? FileOptions.tooLarge(load.mode())
        : FileOptions.tooLargeForSpark(
            plan.inWorker()
                ? "only Spark writes a table like this one, such as one that is not Parquet or has a VARIANT"
                : "the workspace has turned off writes_in_worker");
  }

  /** Removes an upload whose entry will never open. */
  public void discard(UUID id) {
    try {
      abandoned.discard(id);
    } catch (JunctionException e) {
      LOG.debug("Upload {} is left for ratify to sweep", id, e);
    }
  }

  /** The rows that are staged for Spark under the id. Their chunks are read one at a time. */
  public Upload staged(UUID id) {
    return new Upload(
        uploads.find(id).orElseThrow(Loads::removed),
        number -> uploads.chunk(id, number).orElseThrow(Loads::removed));
  }

  private static List<Types.NestedField> key(Task.Load load, Dataset table, Schema schema) {
    if (load.mode() != LoadMode.UPSERT) {
      return List.of();
    }
    ColumnNames names = new ColumnNames(schema.asStruct());
    List<Types.NestedField> key =
        (load.key().isEmpty() ? Descriptors.key(schema) : load.key())
            .stream().map(name -> names.named("key", name)).distinct().toList();
    if (key.isEmpty()) {
      throw JunctionException.invalid(
          table.fullName()
              + " has no key to upsert by. Name its columns, or set them with ALTER TABLE … SET IDENTIFIER FIELDS.");
    } else if (!key.stream().allMatch(column -> column.type().isPrimitiveType())) {
      throw JunctionException.invalid(
          "\"key\" cannot hold an array, map, struct or variant column.");
    }
    return key;
  }

  /** Its code is not one on which a client would send the erased rows again by itself. */
  static JunctionException removed() {
    return new JunctionException(
        ErrorCode.CONFLICT,
        "The file was given up, because rows were erased from its table or it took over an hour. Nothing was loaded.");
  }
}
