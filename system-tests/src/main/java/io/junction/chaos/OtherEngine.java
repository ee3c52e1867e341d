package io.junction.chaos;

import io.junction.lab.EngineFiles;
import io.junction.lab.Lake;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.config.Configurator;

/**
 * Appends rows through the workers' faces with Iceberg's own client. After an error it believes the
 * next load: if its commit is not there, it deletes that commit's file and writes the row again.
 */
final class OtherEngine {
  private static final String WRITE_ID = "chaos.write";
  private static final Duration PAUSE = Duration.ofMillis(300);

  /** About as long as a small statement runs, so that the append can fall anywhere in one. */
  private static final Duration MAX_DELAY = Duration.ofMillis(1500);

  private final List<RESTCatalog> faces;

  OtherEngine(Lake lake) {
    // Iceberg would print a stack trace for each conflict.
    Configurator.setLevel("org.apache.iceberg.util.Tasks", Level.ERROR);
    String token = lake.token("engine", "editor");
    faces =
        lake.lab().workers().stream().map(worker -> lake.catalog(worker.face(), token)).toList();
  }

  /** One row of a write, in the file that is to be appended to its table. */
  private record Append(TableIdentifier name, Table table, DataFile file) {}

  /** False if the rows are not known to be there by the deadline. */
  boolean append(Write write, ChaosHistory history, Instant deadline) throws InterruptedException {
    Thread.sleep(ThreadLocalRandom.current().nextLong(MAX_DELAY.toMillis()));
    List<Append> inDoubt = List.of();
    for (int turn = write.id(); Instant.now().isBefore(deadline); turn++) {
      RESTCatalog face = faces.get(turn % faces.size());
      List<Append> appends = List.of();
      try {
        List<Table> tables =
            write.effects().stream().map(row -> face.loadTable(nameOf(row))).toList();
        if (IntStream.range(0, tables.size())
            .noneMatch(i -> isDone(write, tables.get(i), write.effects().get(i)))) {
          inDoubt.forEach(lost -> lost.table().io().deleteFile(lost.file().location()));
          inDoubt = List.of();
          appends = writeFiles(write, tables);
          if (appends.size() == 1) {
            commit(write, tables.get(0), appends.get(0).file());
          } else {
            commitAll(write, face, appends);
          }
        }
        history.told(Answer.success(write));
        return true;
      } catch (RuntimeException e) {
        if (!appends.isEmpty() && e instanceof CommitStateUnknownException) {
          inDoubt = appends;
        }
        history.resending(write, e.toString());
        Thread.sleep(PAUSE.toMillis());
      }
    }
    return false;
  }

  private static TableIdentifier nameOf(Write.Effect row) {
    return TableIdentifier.of("default", row.table());
  }

  private static List<Append> writeFiles(Write write, List<Table> tables) {
    List<Append> appends = new ArrayList<>();
    for (int i = 0; i < tables.size(); i++) {
      Write.Effect row = write.effects().get(i);
      DataFile file =
          EngineFiles.ofRow(tables.get(i), row.slot(), row.amount(), String.valueOf(write.id()));
      appends.add(new Append(nameOf(row), tables.get(i), file));
    }
    return appends;
  }

  private static void commitAll(Write write, RESTCatalog face, List<Append> appends) {
    Map<String, String> summary = Map.of(WRITE_ID, String.valueOf(write.id()));
    face.commitTransaction(
        appends.stream()
            .map(each -> EngineFiles.appending(each.name(), each.table(), each.file(), summary))
            .toList());
  }

  private static void commit(Write write, Table table, DataFile file) {
    AppendFiles append =
        table.newAppend().appendFile(file).set(WRITE_ID, String.valueOf(write.id()));
    if (write.onlyIfFree()) {
      long read = table.currentSnapshot().snapshotId();
      append.validateWith(ancestors -> ancestors.iterator().next().snapshotId() == read);
    }
    append.commit();
  }

  /** Its snapshot may have expired. No other write has its slot, but for a contested row. */
  private static boolean isDone(Write write, Table table, Write.Effect row) {
    return StreamSupport.stream(table.snapshots().spliterator(), false)
            .map(Snapshot::summary)
            .anyMatch(summary -> Objects.equals(summary.get(WRITE_ID), String.valueOf(write.id())))
        || hasSlot(table, row.slot());
  }

  private static boolean hasSlot(Table table, int slot) {
    try (CloseableIterable<Record> rows =
        IcebergGenerics.read(table).where(Expressions.equal("slot", slot)).build()) {
      return rows.iterator().hasNext();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
