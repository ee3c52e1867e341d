package io.junction.service.load;

import io.junction.contract.FileOptions;
import java.io.IOException;
import java.util.List;
import java.util.function.Predicate;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/**
 * A CSV file's dialect, and where its header is.
 *
 * @param headerRecord the number of the header's record. Zero if there is none, or none was found
 * @param quotedHeader a program that quotes the header mostly quotes every cell, so its "" is NULL
 *     too
 */
record CsvLayout(CsvDialect dialect, long headerRecord, boolean quotedHeader) {
  static CsvLayout withoutHeader(CsvDialect dialect) {
    return new CsvLayout(dialect, 0, false);
  }

  static CsvLayout at(CSVRecord header, CsvDialect dialect, String head) {
    Character quote = dialect.quote();
    int start = (int) header.getCharacterPosition();
    boolean quoted = quote != null && head.startsWith(quote.toString(), start);
    return new CsvLayout(dialect, header.getRecordNumber(), quoted);
  }

  /** Takes the delimiter and the row under which most cells name columns. */
  static CsvLayout byNames(String head, FileOptions options, Predicate<String> isColumn)
      throws IOException {
    List<CsvDialect> candidates = CsvDialect.candidates(options);
    CsvLayout best = withoutHeader(candidates.get(0));
    long mostMatches = 0;
    for (CsvDialect candidate : candidates) {
      try (CSVParser parser = candidate.parseHead(head)) {
        for (CSVRecord record : parser) {
          List<String> cells = filled(record);
          long matches = cells.stream().filter(isColumn).count();
          if (matches > mostMatches) {
            mostMatches = matches;
            best = at(record, candidate, head);
          }
          if (matches > 1 && matches == cells.size()) {
            break;
          }
        }
      }
    }
    return best;
  }

  static List<String> filled(CSVRecord record) {
    return record.stream().filter(cell -> cell != null && !Values.trimmed(cell).isEmpty()).toList();
  }
}
