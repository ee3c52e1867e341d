package io.junction.service.load;

import io.junction.commit.append.TableFit;
import io.junction.commit.append.TableWriter;
import io.junction.commit.storage.Storage;
import io.junction.contract.ErrorCode;
import io.junction.contract.Json;
import io.junction.contract.JunctionException;
import io.junction.contract.StatementError;
import io.junction.ledger.dataset.Uploads;
import jakarta.inject.Inject;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.apache.commons.io.function.Uncheck;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.InputFile;
import org.jspecify.annotations.Nullable;

/**
 * Writes a load's rows to its table's data files before its entry opens. Every attempt, on
 * whichever worker, commits those same files.
 */
public final class LoadFiles {
  /**
   * What is stored beside the list of files.
   *
   * @param header that of the {@link FileList}
   * @param refusal the error of a row that the table does not take
   */
  public record Written(
      TableFit.Written table, int files, String header, @Nullable StatementError refusal) {}

  private final Uploads uploads;
  private final Storage storage;

  @Inject
  LoadFiles(Uploads uploads, Storage storage) {
    this.uploads = uploads;
    this.storage = storage;
  }

  /** Fills an upload that has begun. */
  void write(UUID id, TableMetadata table, SourceFile file) throws IOException {
    TableFit.Written fit = TableFit.Written.of(table);
    List<DataFile> files = List.of();
    StatementError refusal;
    try (TableWriter writer = new TableWriter(table, storage.io(), at -> note(id, at));
        RowPipe pipe = new RowPipe(writer::add)) {
      RecordSink rows = new RecordSink(table.schema(), fit.lengths(), pipe::add);
      file.readAs(table.schema(), List.of(), rows);
      refusal = rows.refusal();
      if (refusal == null) {
        pipe.finish();
        files = writer.finish();
      }
    }
    // The worker that commits them cannot sync what a power cut has taken from this one.
    storage.disk().sync(files.stream().map(DataFile::location).toList());
    FileList list = FileList.of(table, files);
    uploads.addChunk(id, 0, list.manifest());
    if (!uploads.finishFiles(
        id, Json.write(new Written(fit, files.size(), list.header(), refusal)))) {
      // Whoever removed the upload may have missed a file that was still being written.
      TableWriter.delete(storage.io(), files);
      throw Loads.removed();
    }
  }

  private void note(UUID id, String location) {
    if (!uploads.addFile(id, location)) {
      throw Loads.removed();
    }
  }

  /** Empty unless the load's rows are in data files. They stay from now until its entry ends. */
  public Optional<Written> claim(UUID id) {
    return uploads.claimFiles(id).map(json -> Json.read(json, Written.class));
  }

  /** The files of a claimed load, unless the table has changed so that they no longer fit. */
  public List<DataFile> files(UUID id, Written written, String name, TableMetadata table) {
    Optional<String> misfit = TableFit.misfit(written.table(), table);
    if (misfit.isPresent()) {
      throw new JunctionException(
          ErrorCode.CONFLICT,
          "%s has changed since the file was read: %s. Nothing landed. Send the file again."
              .formatted(name, misfit.get()));
    }
    FileList list =
        new FileList(written.header(), uploads.chunk(id, 0).orElseThrow(Loads::removed));
    List<DataFile> files = Uncheck.apply(list::read, table);
    // After a restore the lake may lack the files, or be in another place.
    Set<String> noted = Set.copyOf(uploads.files(id));
    if (!files.parallelStream()
        .allMatch(file -> noted.contains(file.location()) && isWhole(file))) {
      throw new JunctionException(
          ErrorCode.ABANDONED,
          "The load's file is no longer staged, and nothing landed. Send it again.");
    }
    return files;
  }

  private boolean isWhole(DataFile file) {
    InputFile stored = storage.io().newInputFile(file.location());
    return stored.exists() && stored.getLength() == file.fileSizeInBytes();
  }
}
