package io.junction.service.download;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.io.CountingOutputStream;
import io.junction.contract.QueryResult;
import io.junction.contract.ResultFormat;
import io.junction.service.result.JsonLines;
import io.junction.service.result.Parts;
import io.junction.service.result.Rows;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.commons.io.output.ProxyOutputStream;
import org.jspecify.annotations.Nullable;

/** A stored result as a file. Each part is made from one page. */
public final class Download implements Parts {
  private static final int BUFFER_BYTES = 64 << 10;

  private final UUID id;
  private final Rows rows;
  private final boolean truncated;
  private final ResultFormat format;
  private final CurrentPart current = new CurrentPart();
  private final OutputStream out = new BufferedOutputStream(current, BUFFER_BYTES);
  private @Nullable Encoder encoder;
  private boolean ended;

  Download(UUID id, Rows rows, boolean truncated, ResultFormat format) {
    this.id = id;
    this.rows = rows;
    this.truncated = truncated;
    this.format = format;
  }

  /** Whether the query had more rows than its request's {@code max_rows}. */
  public boolean truncated() {
    return truncated;
  }

  /** It holds nobody's text, so it is safe in a header and on any file system. */
  public String fileName() {
    return "result-" + id + (truncated ? "-truncated." : ".") + format.code();
  }

  /** The file's length, for which it is made once more. To be called before the first part. */
  public long measure() {
    CountingOutputStream counter = new CountingOutputStream(OutputStream.nullOutputStream());
    while (hasMore()) {
      writeNext(counter);
    }
    rows.rewind();
    encoder = null;
    ended = false;
    return counter.getCount();
  }

  @Override
  public boolean hasMore() {
    return !ended;
  }

  @Override
  public void writeNext(OutputStream part) {
    current.set(part);
    try {
      Encoder file = encoder == null ? begin() : encoder;
      encoder = file;
      List<List<JsonNode>> page = rows.next(Integer.MAX_VALUE);
      for (List<JsonNode> row : page) {
        file.row(row);
      }
      if (page.isEmpty()) {
        file.finish();
        ended = true;
      }
      out.flush();
    } catch (IOException e) {
      throw Parts.notBuffered(e);
    }
  }

  @Override
  public void close() {
    rows.release();
  }

  private Encoder begin() throws IOException {
    return switch (format) {
      case CSV -> new CsvEncoder(rows.columns(), out);
      case JSONL -> jsonLines(rows.columns());
      case PARQUET -> new ParquetEncoder(rows.columns(), out);
    };
  }

  private Encoder jsonLines(List<QueryResult.Column> columns) {
    List<String> names = UniqueNames.of(columns.stream().map(QueryResult.Column::name).toList());
    List<QueryResult.Column> renamed =
        IntStream.range(0, names.size())
            .mapToObj(i -> new QueryResult.Column(names.get(i), columns.get(i).type()))
            .toList();
    return values -> JsonLines.write(out, renamed, values);
  }

  /** An encoder has one stream for all parts. */
  private static final class CurrentPart extends ProxyOutputStream {
    CurrentPart() {
      super(OutputStream.nullOutputStream());
    }

    void set(OutputStream part) {
      this.out = part;
    }
  }
}
