package io.junction.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.junction.contract.Decoding;
import io.junction.contract.ResultFormat;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that turn a query's result into a file, and the writing of that file. */
final class ResultFile {
  @Option(
      names = "--format",
      paramLabel = "csv|jsonl|parquet",
      description = "Print the result as a file of this kind.")
  @Nullable ResultFormat format;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "Save that file as FILE, which appears only once it is whole.")
  @Nullable Path output;

  /** Why the file could not be written, as far as that shows before the statement runs. */
  @Nullable String problem(Shell shell) {
    if (output == null) {
      return format == ResultFormat.PARQUET && shell.outIsTerminal()
          ? "Parquet is not text. Save it with --output FILE."
          : null;
    }
    Path file = shell.directory().resolve(output).toAbsolutePath();
    Path directory = file.getParent();
    if (format == null) {
      return "--output needs --format csv, jsonl or parquet.";
    } else if (Files.exists(file) && !Files.isRegularFile(file)) {
      return output + " is not a regular file, which --output needs.";
    } else if (directory == null || !Files.isDirectory(directory) || !Files.isWritable(directory)) {
      return output + " is not in a directory that can be written.";
    }
    return null;
  }

  /** Throws if the download is cut short. What standard output loses, {@code out} reports. */
  void write(InputStream download, Shell shell, Output out) throws IOException {
    if (output != null) {
      save(download, shell.directory().resolve(output));
    } else if (shell.outIsTerminal()) {
      try {
        out.whileOpen(new BufferedReader(Decoding.text(download, UTF_8)).lines())
            .forEachOrdered(out::line);
      } catch (UncheckedIOException e) {
        throw new IOException(e);
      }
    } else {
      out.copy(download, shell.outBytes());
    }
  }

  private static void save(InputStream download, Path named) throws IOException {
    boolean replaces = Files.exists(named);
    Path file = replaces ? named.toRealPath() : named;
    Path partial = file.resolveSibling(".junction-" + UUID.randomUUID() + ".part");
    // For Ctrl-C.
    partial.toFile().deleteOnExit();
    try {
      try (OutputStream bytes = Files.newOutputStream(partial, StandardOpenOption.CREATE_NEW)) {
        if (replaces && file.getFileSystem().supportedFileAttributeViews().contains("posix")) {
          Files.setPosixFilePermissions(partial, Files.getPosixFilePermissions(file));
        }
        download.transferTo(bytes);
      }
      Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(partial);
    }
  }
}
