package io.junction.cli;

import static java.util.Objects.requireNonNullElse;

import io.junction.contract.Origin;
import io.junction.contract.TableDescriptor;
import io.junction.contract.Tenancy.TableChange;
import io.junction.contract.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table's descriptor and labels in words. */
final class TableView {
  private TableView() {}

  static void describe(Output out, TableDescriptor table) {
    Origin origin = table.provenance().origin();
    var labels = new TableChange(table.readOnly(), table.tags(), table.classification(), origin);
    labels(out, table.name(), labels);
    out.field("key", listed(table.key()));
    out.field("snapshot", table.snapshotId());
    out.field("changed", table.changedAt());
    out.field("retention", UpkeepOptions.words(table.retentionSeconds()));
    out.field("maintenance", UpkeepOptions.words(table.maintenance()));
    if (table.health() != null) {
      UpkeepView.health(out, table.health());
    }
    out.line("");
    TextTable columns = new TextTable(out, "column", "type", "comment");
    for (TableDescriptor.Column c : table.schema()) {
      columns.row(c.name(), c.type() + (c.nullable() ? "" : " NOT NULL"), c.comment());
    }
    columns.finish();
    out.line("");
    TextTable writes = new TextTable(out, "written", "verb", "by", "id", "from");
    for (TableDescriptor.Write w : table.provenance().writes()) {
      writes.row(w.at(), w.verb(), w.principal(), w.id(), sources(w));
    }
    writes.finish();
    if (table.provenance().next() != null) {
      out.line("These are the newest writes. Use --all for the rest.");
    }
  }

  static void labels(Output out, String name, TableChange table) {
    boolean readOnly = Boolean.TRUE.equals(table.readOnly());
    out.line("Table " + name + " is " + (readOnly ? "read-only" : "writable"));
    out.field("tags", listed(requireNonNullElse(table.tags(), List.of())));
    out.field("class", table.classification());
    out.field("from", listed(ids(requireNonNullElse(table.origin(), Origin.NONE))));
    if (table.retentionSeconds() != null && table.retentionSeconds().seconds() != null) {
      out.field("retention", UpkeepOptions.words(table.retentionSeconds().seconds()));
    }
    if (table.maintenance() != null && table.maintenance().on() != null) {
      out.field("maintenance", UpkeepOptions.words(table.maintenance().on()));
    }
  }

  private static String sources(TableDescriptor.Write write) {
    List<String> parts =
        new ArrayList<>(requireNonNullElse(write.sources(), List.of("(another engine)")));
    if (write.hiddenSources() > 0) {
      parts.add("(" + write.hiddenSources() + " hidden)");
    }
    if (write.fileSha256() != null) {
      parts.add("file " + Text.shorten(write.fileSha256(), 13));
    }
    parts.addAll(ids(write.origin()));
    return String.join(", ", parts);
  }

  private static List<String> ids(Origin origin) {
    return Stream.of(
            id("origin", origin.originId()),
            id("counterparty", origin.counterpartyId()),
            id("transfer", origin.transferId()),
            id("agreement", origin.agreementId()))
        .flatMap(Optional::stream)
        .toList();
  }

  private static Optional<String> id(String kind, @Nullable String id) {
    return Optional.ofNullable(id).map(text -> kind + " " + text);
  }

  private static @Nullable String listed(List<String> items) {
    return items.isEmpty() ? null : String.join(", ", items);
  }
}
