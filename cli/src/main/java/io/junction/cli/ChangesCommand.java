package io.junction.cli;

import com.fasterxml.jackson.databind.JsonNode;
import io.junction.contract.Json;
import io.junction.contract.QueryResult;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "changes",
    description = {
      "Show the rows that a write or a transaction deletes and inserts.",
      "An updated row is one of each."
    })
final class ChangesCommand extends ClientCommand {
  @CommandLine.Parameters(paramLabel = "ID", description = "Its id, as history lists it.")
  UUID id;

  @Option(
      names = "--table",
      paramLabel = "TABLE",
      description = "Needed if it changes more than one.")
  @Nullable String table;

  @Override
  int run() {
    Iterator<QueryResult> pages = client().changes(id, table).iterator();
    QueryResult first = pages.next();
    Stream<List<JsonNode>> rows =
        Stream.iterate(first, Objects::nonNull, page -> pages.hasNext() ? pages.next() : null)
            .flatMap(page -> page.rows().stream());
    if (json()) {
      out().part("{\"columns\":" + Json.write(first.columns()) + ",\"rows\":");
      out().jsonArray(rows);
      out().line(",\"next\":null}");
    } else {
      ResultView.table(out(), first.columns(), rows);
    }
    return Exit.SUCCESS;
  }
}
