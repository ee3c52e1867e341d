package io.junction.service.load;

import static java.util.Objects.requireNonNull;

import io.junction.commit.PrivateViews;
import io.junction.contract.ErrorCode;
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
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries a file from the API to the engine through PostgreSQL, so that any worker can run any
 * attempt and the engine needs no storage in common with the workers.
 */
@Singleton
public final class Loads {
  private static final Logger LOG = LoggerFactory.getLogger(Loads.class);
  private static final int READ_AT_ONCE = 4;
  private static final Duration MAX_WAIT = Duration.ofSeconds(20);

  /** Reading a file takes some tens of MiB of the heap, whatever its size. */
  private final Semaphore readers = new Semaphore(READ_AT_ONCE, true);

  private final Datasets datasets;

  private final Uploads uploads;
  private final PrivateViews views;
  private final Transactions transactions;

  @Inject
  public Loads(Datasets datasets, Uploads uploads, PrivateViews views, Transactions transactions) {
    this.transactions = transactions;
    this.views = views;
    this.datasets = datasets;

    this.uploads = uploads;
  }

  /** Checks the file against the table and stores its rows under the id, or stores nothing. */
  public void stage(UUID id, Plan plan, Task.Load load, ReceivedFile file) {
    Dataset table =
        datasets
            .find(requireNonNull(plan.datasetId()))
            .orElseThrow(() -> Labels.removed(plan.target()));
    UUID transactionId = plan.transactionId();
    Isolation view =
        transactionId == null
            ? Isolation.NONE
            : new Isolation(transactionId, null, transactions.get(transactionId).moment());
    Schema schema = views.load(view, table).schema();
    List<Types.NestedField> key = key(load, table, schema);
    awaitSlot();
    try {
      uploads.begin(id, table.id());
      Chunks chunks = new Chunks((rows, number) -> uploads.addChunk(id, number, rows));
      List<Types.NestedField> columns =
          TypedFile.read(file.path(), load.file(), schema, key, chunks::add);
      List<Uploads.Column> staged = new ArrayList<>();
      for (Types.NestedField column : columns) {
        String cell = Upload.cell(staged.size());
        staged.add(new Uploads.Column(column.name(), Values.expression(cell, column.type())));
      }
      List<String> keyNames = key.stream().map(Types.NestedField::name).toList();
      uploads.finish(id, new Uploads.Manifest(staged, keyNames, chunks.finish()));
    } catch (IOException e) {
      discard(id);
      throw new UncheckedIOException(e);
    } catch (RuntimeException e) {
      discard(id);
      throw e;
    } finally {
      readers.release();
    }
  }

  /** Removes an upload whose entry will never open. */
  public void discard(UUID id) {
    try {
      uploads.remove(id);
    } catch (JunctionException e) {
      LOG.debug("Upload {} is left for ratify to sweep", id, e);
    }
  }

  /** The rows that are staged under the id. Their chunks are read one at a time. */
  public Upload staged(UUID id) {
    return new Upload(
        uploads.find(id).orElseThrow(Loads::gone),
        number -> uploads.chunk(id, number).orElseThrow(Loads::gone));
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

  private void awaitSlot() {
    try {
      if (!readers.tryAcquire(MAX_WAIT.toSeconds(), TimeUnit.SECONDS)) {
        throw new JunctionException(
            ErrorCode.BUSY,
            "The worker is reading %s other files. Wait a moment, then send the request again."
                .formatted(READ_AT_ONCE));
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new JunctionException(
          ErrorCode.UNAVAILABLE, "The worker is stopping. Send the request again.", e);
    }
  }

  private static JunctionException gone() {
    return new JunctionException(
        ErrorCode.ABANDONED,
        "The load's file is no longer staged, and nothing landed. Send it again.");
  }
}
