package io.junction.cli;

import static java.util.Objects.requireNonNullElse;

import io.junction.client.JunctionClient;
import io.junction.contract.FileOptions;
import io.junction.contract.JunctionException;
import io.junction.contract.LoadMode;
import io.junction.contract.LoadRequest;
import io.junction.contract.QueryResult;
import io.junction.contract.Statement;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "load",
    description = {
      "Load a CSV, JSON Lines or Parquet file into a table, or make a table of it.",
      "All of it lands, once, or none of it."
    },
    footer = {
      "",
      "Examples:",
      "  junction load orders orders.csv --key orders-2026-01-31",
      "  junction load visits visits.csv.gz --mode create --dry-run",
      "  junction load people people.jsonl --mode upsert --by id --dry-run"
    })
final class LoadCommand extends WriteCommand {
  @CommandLine.Parameters(index = "0", paramLabel = "TABLE", description = "Its name.")
  String table;

  @CommandLine.Parameters(
      index = "1",
      paramLabel = "FILE",
      description = "At most 2 GiB, or 100 MiB to upsert or create; - is standard input.")
  Path file;

  @Option(
      names = "--mode",
      paramLabel = "MODE",
      description = "append (default), replace, upsert or create.")
  LoadMode mode = LoadMode.APPEND;

  @Option(
      names = "--by",
      split = ",",
      paramLabel = "COLUMN",
      description = "The columns that an upsert matches by. Default: the table's key.")
  List<String> by = new ArrayList<>();

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "csv, jsonl or parquet. Default: by the content.")
  FileOptions.@Nullable Format format;

  @Option(names = "--encoding", paramLabel = "CHARSET", description = "Default: UTF-8.")
  @Nullable String encoding;

  @Option(
      names = "--decimal",
      paramLabel = "MARK",
      description = "point or comma, for numbers such as 1,234.")
  FileOptions.@Nullable DecimalMark decimal;

  @Option(
      names = "--dates",
      paramLabel = "ORDER",
      description = "dmy or mdy, for dates such as 01/02/2024.")
  FileOptions.@Nullable DateOrder dates;

  @Option(
      names = "--null",
      paramLabel = "TEXT",
      description = "A CSV cell that means NULL, such as NA.")
  @Nullable String nullText;

  @Option(
      names = "--quote",
      paramLabel = "MARK",
      description = "double, single or none: what may enclose a CSV cell.")
  FileOptions.@Nullable Quote quote;

  @Option(
      names = "--escape",
      paramLabel = "STYLE",
      description = "backslash, as in a database's export, or none.")
  FileOptions.@Nullable Escape escape;

  @Option(
      names = "--binary",
      paramLabel = "SPELLING",
      description = "base64 or hex, for BINARY columns.")
  FileOptions.@Nullable Binary binary;

  @Option(
      names = "--delimiter",
      paramLabel = "MARK",
      description = "comma, semicolon, tab or bar. Default: by the content.")
  FileOptions.@Nullable Delimiter delimiter;

  @Option(
      names = "--header",
      arity = "1",
      paramLabel = "BOOLEAN",
      description = "true or false: whether a CSV file has a row of names.")
  @Nullable Boolean header;

  @Option(
      names = "--columns",
      paramLabel = "LIST",
      description =
          "All names in order, or entries like old=new, between commas. The name - skips.")
  @Nullable String columns;

  @Mixin OriginOptions origin;
  @Mixin RowOptions rows;
  @Mixin TransactionOption transaction;

  /** A dry run's rows are not stored, so only the first answer has them. */
  private @Nullable QueryResult firstRows;

  @Override
  Submission submission() {
    if (!by.isEmpty() && mode != LoadMode.UPSERT) {
      throw usage("--by names the columns of an upsert. Add --mode upsert, or leave it out.");
    }
    var options =
        new FileOptions(
            format, encoding, decimal, dates, nullText, quote, escape, binary, delimiter, header,
            columns);
    int seconds = Math.toIntExact(timeout.toSeconds());
    var request =
        new LoadRequest(table, mode, by, options, origin.ids(), seconds, rows.dryRun, rows.cap)
            .inTransaction(transaction.idOrName);
    Path content = content();
    return (client, usedKey, wait) -> {
      Statement first = client.tables().startLoad(request, content, usedKey, wait);
      firstRows = first.result();
      return first;
    };
  }

  @Override
  int showEnd(JunctionClient client, Statement statement) {
    QueryResult preview = statement.error() == null ? firstRows : null;
    if (preview != null && json()) {
      out().json(statement.withResult(preview));
      return Exit.of(statement);
    } else if (preview != null && mode == LoadMode.CREATE) {
      showNewTable(statement, preview);
    } else {
      super.showEnd(client, statement.withResult(null));
    }
    if (preview != null && !preview.rows().isEmpty()) {
      out().line("The file's first rows:");
      ResultView.table(out(), preview.columns(), preview.rows().stream());
    }
    return Exit.of(statement);
  }

  /** Its dry run has no entry to point to, and its types are what matters. */
  private void showNewTable(Statement statement, QueryResult preview) {
    long count = requireNonNullElse(preview.totalRows(), 0L);
    out()
        .line(
            "This was a dry run. %s would be created with %s:"
                .formatted(statement.table(), Output.count(count, "row")));
    preview.columns().forEach(column -> out().field("column", column.name() + " " + column.type()));
    statement.warnings().forEach(warning -> out().field("warning", warning));
  }

  /** A pipe is copied to a file, since a load may have to be sent again. */
  private Path content() {
    boolean standardInput = file.toString().equals("-");
    Path path = shell().directory().resolve(file);
    if (!standardInput && (!Files.isReadable(path) || Files.isDirectory(path))) {
      throw usage(file + " is not a file that can be read.");
    } else if (!standardInput && Files.isRegularFile(path)) {
      return path;
    }
    try (InputStream in = standardInput ? shell().in() : Files.newInputStream(path)) {
      Path copy = Files.createTempFile("junction-load-", null);
      copy.toFile().deleteOnExit();
      try (OutputStream out = Files.newOutputStream(copy)) {
        // One byte over the limit is enough for a refusal, and a pipe may never end.
        IOUtils.copyLarge(in, out, 0, FileOptions.maxBytes(mode) + 1);
      }
      return copy;
    } catch (IOException e) {
      throw JunctionException.invalid(
          "Cannot copy %s to a temporary file: %s. Nothing was sent."
              .formatted(standardInput ? "standard input" : file, e.getMessage()));
    }
  }
}
