package io.junction.lab;

import static java.util.stream.Collectors.joining;

import java.net.URI;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.filefilter.TrueFileFilter;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;

/**
 * Looks at one workspace without asking Junction: at its rows in PostgreSQL, the reference server
 * and the disk. Tables are named as in SQL, without quoting, and default to {@code main.default}.
 */
public final class Inspector {
  private final Lab lab;
  private final WorkspaceRows index;

  public Inspector(Lab lab, String workspace) {
    this.lab = lab;
    this.index = new WorkspaceRows(lab.jdbi(), workspace);
  }

  public String upstreamNamespace() {
    return index.upstreamNamespace();
  }

  /** The workspace's tables in every state, oldest first. */
  public List<DatasetRow> datasets() {
    return index.datasets();
  }

  /** The workspace's ledger, oldest entry first. */
  public List<Entry> entries() {
    return index.entries();
  }

  public Entry entry(UUID id) {
    return entries().stream()
        .filter(entry -> entry.id().equals(id))
        .findFirst()
        .orElseThrow(() -> new AssertionError("The ledger has no entry " + id));
  }

  /** The live dataset of that name. */
  public DatasetRow dataset(String table) {
    List<DatasetRow> all = datasets();
    return all.stream()
        .filter(dataset -> dataset.state().equals("live"))
        .filter(
            dataset ->
                Stream.of("", "main.", "main.default.")
                    .anyMatch(prefix -> dataset.fullName().equalsIgnoreCase(prefix + table)))
        .findFirst()
        .orElseThrow(() -> new AssertionError("No live table " + table + " among " + all));
  }

  /** The upstream table as it is now. A commit to it bypasses Junction. */
  public Table table(String table) {
    return lab.upstream().loadTable(dataset(table).upstream());
  }

  /** Its snapshots, oldest first. */
  public List<Snapshot> snapshots(String table) {
    return StreamSupport.stream(table(table).snapshots().spliterator(), false)
        .sorted(Comparator.comparingLong(Snapshot::sequenceNumber))
        .toList();
  }

  /** Its name for {@link PlainSpark#sql}. */
  public String sparkName(String table) {
    return PlainSpark.name(dataset(table).upstream());
  }

  /** Some columns or expressions of every row, as in {@code 1|ana|NULL}, in no set order. */
  public List<String> rows(String table, String columns) {
    return lab.spark().rows("SELECT " + columns + " FROM " + sparkName(table));
  }

  /** The tables in the workspace's upstream namespace, whether the index knows them or not. */
  public List<TableIdentifier> upstreamTables() {
    try {
      return lab.upstream().listTables(Namespace.of(upstreamNamespace())).stream()
          .sorted(Comparator.comparing(TableIdentifier::name))
          .toList();
    } catch (NoSuchNamespaceException e) {
      return List.of();
    }
  }

  /** The workspace's directory in the warehouse. */
  public Path directory() {
    return lab.stack().warehouse().resolve(upstreamNamespace());
  }

  /** Every file under {@link #directory}, or under the same prefix in S3, relative to it. */
  public List<Path> files() {
    if (lab.setup().inS3()) {
      String prefix =
          URI.create(S3Server.WAREHOUSE).getPath().substring(1) + "/" + upstreamNamespace() + "/";
      return lab.s3().keys(prefix).stream()
          .map(key -> Path.of(key.substring(prefix.length())))
          .toList();
    }
    Path directory = directory();
    // Files.walk would fail when Junction deletes a file during the walk.
    return FileUtils.listFiles(directory.toFile(), TrueFileFilter.TRUE, TrueFileFilter.TRUE)
        .stream()
        .map(file -> directory.relativize(file.toPath()))
        .sorted()
        .toList();
  }

  /** What is wrong now. A write that is under way counts as an open entry. */
  public List<Violation> violations() {
    return Invariants.check(datasets(), entries(), lab.upstream(), upstreamTables(), files());
  }

  public void assertInvariants() {
    List<Violation> violations = violations();
    if (!violations.isEmpty()) {
      throw new AssertionError(
          violations.stream()
              .map(Violation::toString)
              .collect(joining("\n  ", "Violations:\n  ", "")));
    }
  }
}
