package io.junction.spark;

import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.HistoryEntry;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.spark.sql.connector.catalog.Identifier;

/**
 * Time travel to a snapshot that the table's metadata no longer holds. The face puts it back for a
 * load whose name asks for it. Each method gives the name to load in place of the user's.
 */
record TrimmedPast(Catalog catalog) {
  private static final String BY_ID = "snapshot_id_";
  private static final String BY_TIME = "at_timestamp_";
  private static final Pattern SELECTOR = Pattern.compile("(" + BY_ID + "|" + BY_TIME + ")(\\d+)");
  private static final String INVALID_VALUE = "22023";

  /** For Iceberg's spellings {@code schema.t.snapshot_id_1} and {@code schema.t.at_timestamp_1}. */
  Identifier selectedBy(Identifier name) {
    Matcher selector = SELECTOR.matcher(name.name());
    if (name.namespace().length != 2 || !selector.matches()) {
      return name;
    }
    return selector.group(1).equals(BY_ID)
        ? atVersion(name, selector.group(2))
        : number(selector.group(2)).map(millis -> atTime(name, millis)).orElse(name);
  }

  /** A version that is not a number names a branch or tag. */
  Identifier atVersion(Identifier name, String version) {
    return number(version)
        .filter(id -> load(name).filter(table -> table.snapshot(id) == null).isPresent())
        .map(id -> asking(name, BY_ID + id))
        .orElse(name);
  }

  Identifier atTime(Identifier name, long millis) {
    return load(name).filter(table -> !logIsCertain(table, millis)).isPresent()
        ? asking(name, BY_TIME + millis)
        : name;
  }

  /** An entry's time may have been ended by a removed snapshot, unless its own child follows it. */
  private static boolean logIsCertain(Table table, long millis) {
    List<HistoryEntry> log = table.history();
    int at = log.size() - 1;
    while (at >= 0 && log.get(at).timestampMillis() > millis) {
      at--;
    }
    if (at < 0 || table.snapshot(log.get(at).snapshotId()) == null) {
      return false;
    } else if (at == log.size() - 1) {
      return true;
    }
    Snapshot next = table.snapshot(log.get(at + 1).snapshotId());
    return next != null && Long.valueOf(log.get(at).snapshotId()).equals(next.parentId());
  }

  /** It loads the table here, because Iceberg hides the reason for some failures of a load. */
  private Identifier asking(Identifier name, String selector) {
    String[] namespace = name.namespace().clone();
    Identifier asking;
    if (namespace.length == 1) {
      asking = Identifier.of(namespace, name.name() + "`" + selector);
    } else {
      namespace[1] += "`" + selector;
      asking = Identifier.of(namespace, name.name());
    }
    try {
      return load(asking).isPresent() ? asking : name;
    } catch (BadRequestException outOfReach) {
      throw new Refusal(
          INVALID_VALUE,
          String.valueOf(outOfReach.getMessage()).replaceFirst("^Malformed request: ", ""));
    }
  }

  /** The table itself, also for the name of one of its metadata tables or selectors. */
  private Optional<Table> load(Identifier name) {
    String[] namespace = name.namespace();
    try {
      return switch (namespace.length) {
        case 1 -> Optional.of(catalog.loadTable(TableIdentifier.of(namespace[0], name.name())));
        case 2 -> Optional.of(catalog.loadTable(TableIdentifier.of(namespace)));
        default -> Optional.empty();
      };
    } catch (NoSuchTableException e) {
      return Optional.empty();
    }
  }

  private static Optional<Long> number(String text) {
    try {
      return Optional.of(Long.parseLong(text));
    } catch (NumberFormatException e) {
      return Optional.empty();
    }
  }
}
