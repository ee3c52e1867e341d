package io.junction.cli;

import io.junction.contract.MaintenanceReport;
import io.junction.contract.Receipt;
import io.junction.contract.TableDescriptor;
import java.util.StringJoiner;
import org.apache.commons.io.FileUtils;

/** The reports of a maintain, the receipt of an erase and a table's health, in words. */
final class UpkeepView {
  private UpkeepView() {}

  static void report(Output out, MaintenanceReport report) {
    StringJoiner counts = new StringJoiner(", ", "\n", "").setEmptyValue("");
    if (report.filesRemoved() > 0) {
      counts.add(
          Output.count(report.filesRemoved(), "file")
              + " out ("
              + bytes(report.bytesRemoved())
              + ")");
    }
    if (report.filesAdded() > 0) {
      counts.add(Output.count(report.filesAdded(), "file") + " in");
    }
    if (report.snapshotsRemoved() > 0) {
      counts.add(Output.count(report.snapshotsRemoved(), "snapshot") + " out");
    }
    out.field(report.task().code(), report.note() + counts);
  }

  static void receipt(Output out, Receipt receipt) {
    out.field("stage", receipt.stage());
    out.field("rows", receipt.rows());
    out.field("snapshots", receipt.snapshots());
    receipt.refs().forEach(ref -> out.field("ref", ref));
    receipt.transactions().forEach(id -> out.field("rolls back", id));
    out.field("entries", receipt.entries());
    out.field("results", receipt.results());
    if (receipt.stage() != Receipt.Stage.PREVIEW) {
      out.field("files", receipt.files());
      out.field("histories", receipt.histories());
    }
    for (Receipt.Derived derived : receipt.derived()) {
      String kind = derived.view() ? " (a view)" : derived.dropped() ? " (dropped)" : "";
      out.field("not touched", derived.name() + kind + " was derived from it");
    }
  }

  static void health(Output out, TableDescriptor.Health health) {
    out.field(
        "data",
        "%s in %s, %s of them small; %s"
            .formatted(
                bytes(health.dataBytes()),
                Output.count(health.dataFiles(), "file"),
                health.smallFiles(),
                Output.count(health.deleteFiles(), "delete file")));
    out.field(
        "metadata",
        bytes(health.metadataBytes()) + " for " + Output.count(health.snapshots(), "snapshot"));
    out.field("maintained", health.maintainedAt());
    health.advice().forEach(advice -> out.field("advice", advice));
  }

  private static String bytes(long size) {
    return FileUtils.byteCountToDisplaySize(size);
  }
}
