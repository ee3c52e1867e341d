package io.junction.client;

import io.junction.contract.Audit;
import io.junction.contract.Upkeep;
import java.time.Duration;
import java.util.List;
import java.util.UUID;

/** An admin's routes. Those that take {@code apply} only preview without it. */
public final class UpkeepApi {
  /** Each of these runs a workflow, which may have to list a whole catalog. */
  private static final Duration WORKFLOW_TIMEOUT = Duration.ofMinutes(10);

  private final Transport transport;

  UpkeepApi(Transport transport) {
    this.transport = transport;
  }

  /** Settles the open entries that nobody is driving any more. */
  public Upkeep.RatifyReport ratify(boolean apply) {
    return runWorkflow(
        HttpCall.post("/v1/ratify", new Upkeep.RatifyRequest(apply)), Upkeep.RatifyReport.class);
  }

  /** Examines one unverifiable entry. */
  public Upkeep.Ruling reconcile(UUID id, boolean apply) {
    return runWorkflow(
        HttpCall.post("/v1/reconcile", new Upkeep.ReconcileRequest(id, apply)),
        Upkeep.Ruling.class);
  }

  /** Compares the index with the upstream catalog. */
  public Upkeep.CensusReport census() {
    return runWorkflow(HttpCall.get("/v1/census"), Upkeep.CensusReport.class);
  }

  /** Gives upstream tables names in a workspace. */
  public Upkeep.RepairReport adopt(String workspace, List<Upkeep.Adoption> tables, boolean apply) {
    return adopt(new Upkeep.AdoptRequest(workspace, tables, apply));
  }

  /** The same, for whole namespaces too. */
  public Upkeep.RepairReport adopt(Upkeep.AdoptRequest request) {
    return runWorkflow(HttpCall.post("/v1/adopt", request), Upkeep.RepairReport.class);
  }

  /** Removes phantoms from the index. */
  public Upkeep.RepairReport forget(String workspace, List<String> tables, boolean apply) {
    return runWorkflow(
        HttpCall.post("/v1/forget", new Upkeep.ForgetRequest(workspace, tables, apply)),
        Upkeep.RepairReport.class);
  }

  public Audit.Report auditor() {
    return transport.send(HttpCall.get("/v1/auditor"), Audit.Report.class);
  }

  /** Records why the gate and the engine disagreed. */
  public Audit.Disagreement explain(long disagreement, String explanation) {
    String path = "/v1/auditor/disagreements/" + disagreement + "/explain";
    return transport.send(
        HttpCall.post(path, new Audit.Explanation(explanation)), Audit.Disagreement.class);
  }

  private <T> T runWorkflow(HttpCall call, Class<T> type) {
    return transport.send(call.plusTimeout(WORKFLOW_TIMEOUT), type);
  }
}
