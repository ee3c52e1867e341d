package io.junction.service.dataset;

import io.junction.commit.SqlTypes;
import io.junction.commit.upstream.UpstreamGateway;
import io.junction.contract.ErrorCode;
import io.junction.contract.Json;
import io.junction.contract.JunctionException;
import io.junction.contract.Origin;
import io.junction.contract.Retention;
import io.junction.contract.StatementRequest;
import io.junction.contract.TableDescriptor;
import io.junction.contract.Task;
import io.junction.contract.Tenancy;
import io.junction.contract.Toggle;
import io.junction.ledger.access.Privilege;
import io.junction.ledger.access.Rights;
import io.junction.ledger.dataset.Labels;
import io.junction.ledger.dataset.Lineage;
import io.junction.ledger.db.Database;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Datasets;
import io.junction.ledger.maintenance.MaintenanceReports;
import io.junction.ledger.maintenance.Policies;
import io.junction.ledger.maintenance.Policy;
import io.junction.service.maintenance.HealthChecks;
import jakarta.inject.Inject;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Types;

/** Describes a table from the catalog, the index and the ledger, as far as its viewer may know. */
public final class Descriptors {
  private final Tables tables;
  private final Datasets datasets;
  private final Lineage lineage;
  private final Labels labels;
  private final UpstreamGateway upstream;
  private final Policies policies;
  private final HealthChecks health;
  private final MaintenanceReports upkeep;
  private final Database db;

  @Inject
  public Descriptors(
      Tables tables,
      Datasets datasets,
      Lineage lineage,
      Labels labels,
      UpstreamGateway upstream,
      Policies policies,
      HealthChecks health,
      MaintenanceReports upkeep,
      Database db) {
    this.tables = tables;
    this.datasets = datasets;
    this.lineage = lineage;
    this.labels = labels;
    this.upstream = upstream;
    this.policies = policies;
    this.health = health;
    this.upkeep = upkeep;
    this.db = db;
  }

  /**
   * The descriptor, with a page of the table's writes.
   *
   * @param link gives the path of the page before a sequence number
   */
  public TableDescriptor describe(
      Rights viewer, String name, long before, int limit, LongFunction<String> link) {
    Dataset table = tables.table(viewer, name, Privilege.TABLE_LIST);
    List<Lineage.Entry> writes = lineage.writes(table, before, limit + 1);
    TableMetadata metadata = upstream.load(table);
    Labels.Current current = labels.of(table);
    Map<UUID, Optional<Dataset>> sources = new HashMap<>();
    List<TableDescriptor.Write> page =
        writes.stream().limit(limit).map(entry -> write(viewer, table, entry, sources)).toList();
    String next = writes.size() > limit ? link.apply(writes.get(limit - 1).seq()) : null;
    Policy policy = policies.of(table);
    return new TableDescriptor(
        table.fullName(),
        metadata.schema().columns().stream().map(Descriptors::column).toList(),
        key(metadata.schema()),
        metadata.currentSnapshot() == null ? null : metadata.currentSnapshot().snapshotId(),
        changedAt(table, metadata),
        current.readOnly(),
        current.tags(),
        current.classification(),
        new TableDescriptor.Provenance(current.origin(), page, next),
        policy.retention() == null ? null : policy.retention().toSeconds(),
        policy.maintenance(),
        health.of(table, metadata).orElse(null));
  }

  /** Upkeep writes new metadata, and changes neither rows nor definition. */
  private Instant changedAt(Dataset table, TableMetadata metadata) {
    Instant updated = Instant.ofEpochMilli(metadata.lastUpdatedMillis());
    Lineage.Entry write =
        lineage.writes(table, Long.MAX_VALUE, 1).stream().findFirst().orElse(null);
    if (write == null || !upkeep.committedSince(table, updated)) {
      return updated;
    }
    Snapshot snapshot = write.snapshotId() == null ? null : metadata.snapshot(write.snapshotId());
    return snapshot == null ? write.closedAt() : Instant.ofEpochMilli(snapshot.timestampMillis());
  }

  /** Changes a table's labels and settings, and returns them as they are now. */
  public Tenancy.TableChange change(Rights rights, String name, Tenancy.TableChange change) {
    if (Stream.of(
            change.readOnly(),
            change.tags(),
            change.classification(),
            change.origin(),
            change.retentionSeconds(),
            change.maintenance())
        .allMatch(Objects::isNull)) {
      throw JunctionException.invalid(
          "Give \"read_only\", \"tags\", \"classification\", \"origin\", \"retention_seconds\" or \"maintenance\".");
    }
    Dataset table = tables.checked(rights, name, found -> authorize(rights, found, change));
    db.inTransaction(
        h -> {
          labels.change(table, change);
          if (change.retentionSeconds() != null) {
            policies.setRetention(table, change.retentionSeconds());
          }
          if (change.maintenance() != null) {
            policies.setMaintenance(table, change.maintenance());
          }
        });
    Policies.Settings own = policies.settingsOf(table);
    Labels.Current now = labels.of(table);
    return new Tenancy.TableChange(
        now.readOnly(),
        now.tags(),
        now.classification(),
        now.origin(),
        own.retentionSeconds() == null ? null : new Retention(own.retentionSeconds()),
        own.maintenance() == null ? null : new Toggle(own.maintenance()));
  }

  private static void authorize(Rights rights, Dataset table, Tenancy.TableChange change) {
    boolean policy = change.retentionSeconds() != null || change.maintenance() != null;
    if (policy && table.isView()) {
      throw new JunctionException(
          ErrorCode.VERB_NOT_ALLOWED,
          table.fullName() + " is a view, and only a table has a retention and maintenance.");
    } else if (policy || change.readOnly() != null) {
      rights.requireOwner(table);
    } else if (!rights.owns(table)) {
      // An owner may label a table that is read-only.
      rights.require(Privilege.TABLE_ALTER, table);
    }
  }

  /** The identifier fields. Iceberg keeps a set, so they come in the order of their ids. */
  public static List<String> key(Schema schema) {
    return schema.identifierFieldIds().stream().sorted().map(schema::findColumnName).toList();
  }

  private static TableDescriptor.Column column(Types.NestedField c) {
    return new TableDescriptor.Column(c.name(), SqlTypes.ddl(c.type()), c.isOptional(), c.doc());
  }

  private TableDescriptor.Write write(
      Rights viewer, Dataset table, Lineage.Entry entry, Map<UUID, Optional<Dataset>> known) {
    List<String> seen = new ArrayList<>();
    for (int i = 0; i < entry.sourceIds().size(); i++) {
      Optional<Dataset> source = known.computeIfAbsent(entry.sourceIds().get(i), datasets::find);
      // A source that has left the index has no grants of its own any more.
      if (source
          .map(viewer::sees)
          .orElseGet(() -> viewer.has(Privilege.TABLE_LIST, viewer.subject().workspace()))) {
        seen.add(source.map(Dataset::fullName).orElse(entry.sourceNames().get(i)));
      }
    }
    String request = entry.request();
    Task task = request == null ? null : Json.read(request, StatementRequest.class).task();
    boolean reader = viewer.has(Privilege.TABLE_READ_DATA, table);
    return new TableDescriptor.Write(
        entry.id(),
        entry.verb(),
        reader ? entry.principal() : null,
        entry.closedAt(),
        entry.snapshotId(),
        request == null ? null : seen,
        entry.sourceIds().size() - seen.size(),
        task != null && reader ? task.sha256() : null,
        task == null ? Origin.NONE : task.origin(),
        entry.transactionId());
  }
}
