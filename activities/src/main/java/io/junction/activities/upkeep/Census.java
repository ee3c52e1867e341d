package io.junction.activities.upkeep;

import static java.util.stream.Collectors.joining;

import io.junction.catalog.Lake;
import io.junction.catalog.upstream.Upstream;
import io.junction.contract.JunctionException;
import io.junction.contract.Text;
import io.junction.contract.Upkeep;
import io.junction.ledger.index.Dataset;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Compares the index with the upstream catalog. It counts and never repairs. */
final class Census {
  private static final Logger LOG = LoggerFactory.getLogger(Census.class);
  private static final int MOST_LISTED = 1_000;

  private final Lake lake;

  Census(Lake lake) {
    this.lake = lake;
  }

  Upkeep.CensusReport take(Runnable heartbeat) {
    // A dataset is born before its table, so listing the tables first shows no false orphan.
    Set<TableIdentifier> tables = upstreamTables(heartbeat);
    long matched = 0;
    List<Upkeep.Phantom> phantoms = new ArrayList<>();
    for (Dataset dataset : lake.store().datasets().allTables()) {
      heartbeat.run();
      TableIdentifier name = Upstream.nameOf(dataset);
      boolean live = dataset.state() == Dataset.Stage.LIVE;
      if (tables.remove(name) || (live && lake.upstream().find(name).isPresent())) {
        matched++;
      } else if (live) {
        phantoms.add(
            new Upkeep.Phantom(
                lake.store().workspaces().get(dataset.workspaceId()).name(),
                dataset.fullName(),
                dotted(name)));
      }
    }

    if (!tables.isEmpty() || !phantoms.isEmpty()) {
      LOG.warn("The census found {} orphans and {} phantoms", tables.size(), phantoms.size());
    }
    List<Upkeep.Orphan> orphans =
        tables.stream()
            .map(Census::dotted)
            .sorted()
            .limit(MOST_LISTED)
            .map(Upkeep.Orphan::new)
            .toList();
    return new Upkeep.CensusReport(
        matched,
        tables.size(),
        phantoms.size(),
        orphans,
        phantoms.stream().limit(MOST_LISTED).toList());
  }

  /** The name as adopt takes it: a part that holds a dot or a backtick is quoted. */
  static String dotted(TableIdentifier table) {
    return Stream.concat(Stream.of(table.namespace().levels()), Stream.of(table.name()))
        .map(Census::quoted)
        .collect(joining("."));
  }

  static String quoted(String part) {
    return part.contains(".") || part.contains("`") ? "`" + part.replace("`", "``") + "`" : part;
  }

  /** Reads what {@link #dotted} writes. */
  static TableIdentifier undotted(String name) {
    List<String> parts = parts(name);
    if (parts.size() < 2) {
      throw JunctionException.invalid(
          "An upstream name is namespace.table, as the census lists it.");
    }
    return TableIdentifier.of(parts.toArray(String[]::new));
  }

  static Namespace namespace(String name) {
    return Namespace.of(parts(name).toArray(String[]::new));
  }

  static List<String> parts(String name) {
    List<String> parts = new ArrayList<>();
    StringBuilder part = new StringBuilder();
    boolean quoted = false;
    char previous = 0;
    for (int i = 0; i < name.length(); i++) {
      char c = name.charAt(i);
      if (c == '`') {
        quoted = !quoted;
        if (quoted && previous == '`') {
          part.append(c);
        }
      } else if (c == '.' && !quoted) {
        parts.add(part.toString());
        part.setLength(0);
      } else {
        part.append(c);
      }
      previous = c;
    }
    parts.add(part.toString());
    if (quoted || parts.contains("") || !Text.oneLine(name).equals(name)) {
      throw JunctionException.invalid(
          "The name \""
              + Text.shorten(Text.oneLine(name), 200)
              + "\" has an empty part, an open backtick or a control character.");
    }
    return parts;
  }

  private Set<TableIdentifier> upstreamTables(Runnable heartbeat) {
    Set<TableIdentifier> tables = new HashSet<>();
    Set<Namespace> seen = new HashSet<>();
    Deque<Namespace> toVisit = new ArrayDeque<>(lake.upstream().namespaces(Namespace.empty()));
    while (!toVisit.isEmpty()) {
      heartbeat.run();
      Namespace namespace = toVisit.pop();
      if (seen.add(namespace)) {
        tables.addAll(lake.upstream().tables(namespace));
        toVisit.addAll(lake.upstream().namespaces(namespace));
      }
    }
    return tables;
  }
}
