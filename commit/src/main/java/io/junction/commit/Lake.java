package io.junction.commit;

import io.junction.commit.storage.Storage;
import io.junction.commit.upstream.UpstreamGateway;
import io.junction.ledger.Store;
import io.junction.ledger.audit.Auditor;
import io.micrometer.core.instrument.MeterRegistry;

/** The parts that the face, the steps and the API all work with. */
public record Lake(
    Store store,
    UpstreamGateway upstream,
    Storage storage,
    EmptySnapshots emptySnapshots,
    Fence fence,
    Settlement settlement,
    Auditor auditor,
    MeterRegistry metrics) {
  public static Lake of(
      Store store,
      UpstreamGateway upstream,
      Storage storage,
      Auditor.Mode auditorMode,
      MeterRegistry metrics) {
    EmptySnapshots emptySnapshots = new EmptySnapshots(storage);
    Fence fence = new Fence(store, upstream, emptySnapshots, new CommitFiles(storage));
    return new Lake(
        store,
        upstream,
        storage,
        emptySnapshots,
        fence,
        new Settlement(store, fence, upstream, storage),
        new Auditor(auditorMode, store.auditLog()),
        metrics);
  }
}
