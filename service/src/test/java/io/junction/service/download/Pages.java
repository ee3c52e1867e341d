package io.junction.service.download;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.QueryResult;
import io.junction.contract.ResultFormat;
import io.junction.contract.ResultValues;
import io.junction.service.result.HeldPages;
import io.junction.service.result.StoredRows;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** A stored result, whose pages are given as JSON. */
final class Pages implements StoredRows.Source {
  static final UUID ID = UUID.fromString("0b9f6a52-7c1e-4d0a-9a55-3f1c2d4e5f60");

  private final List<QueryResult.Column> columns = new ArrayList<>();
  private final List<String> pages = new ArrayList<>();
  boolean truncated;
  boolean expired;
  int reads;

  Pages column(String name, String type) {
    columns.add(new QueryResult.Column(name, type));
    return this;
  }

  Pages page(String rows) {
    pages.add(rows);
    return this;
  }

  Download download(ResultFormat format) {
    return new Download(ID, new StoredRows(first(), this, new HeldPages()), truncated, format);
  }

  byte[] bytes(ResultFormat format) {
    return rest(download(format));
  }

  String text(ResultFormat format) {
    return new String(bytes(format), UTF_8);
  }

  static byte[] rest(Download download) {
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    while (download.hasMore()) {
      ByteArrayOutputStream part = new ByteArrayOutputStream();
      download.writeNext(part);
      file.writeBytes(part.toByteArray());
    }
    return file.toByteArray();
  }

  @Override
  public QueryResult first() {
    return at("0");
  }

  @Override
  public QueryResult at(String link) {
    if (expired) {
      throw new JunctionException(ErrorCode.NOT_FOUND, "It has expired.");
    }
    reads++;
    int number = Integer.parseInt(link);
    return new QueryResult(
        columns,
        ResultValues.read(pages.get(number))
            .valueStream()
            .map(row -> row.valueStream().toList())
            .toList(),
        number + 1 < pages.size() ? String.valueOf(number + 1) : null);
  }
}
