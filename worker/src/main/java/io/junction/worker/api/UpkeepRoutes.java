package io.junction.worker.api;

import static io.junction.worker.api.Route.Group.ADMIN;

import io.junction.contract.Audit;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Upkeep;
import io.junction.ledger.audit.AuditLog;
import io.junction.ledger.audit.Auditor;
import io.junction.starter.TemporalCalls;
import io.junction.temporal.Schedules;
import io.junction.workflows.Failures;
import io.junction.workflows.upkeep.UpkeepWorkflows.Ratify;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowStub;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The admin's routes. Those that do work run it as a workflow and answer with its report. */
final class UpkeepRoutes {
  private static final int MAX_TABLES = 2_000;
  private static final String CENSUS = "Compare the index with the upstream catalog";

  private final WorkflowClient temporal;
  private final Auditor auditor;
  private final AuditLog auditLog;

  @Inject
  UpkeepRoutes(WorkflowClient temporal, Auditor auditor, AuditLog auditLog) {
    this.temporal = temporal;
    this.auditor = auditor;
    this.auditLog = auditLog;
  }

  List<Route.Endpoint> endpoints() {
    return List.of(
        new Route(ADMIN, "ratify", "POST /v1/ratify", "Settle the entries that nobody drives")
            .body(Upkeep.RatifyRequest.class)
            .asyncHandler(Upkeep.RatifyReport.class, this::ratify),
        new Route(ADMIN, "reconcile", "POST /v1/reconcile", "Examine an expired claim")
            .body(Upkeep.ReconcileRequest.class)
            .asyncHandler(Upkeep.Ruling.class, this::reconcile),
        new Route(ADMIN, "census", "GET /v1/census", CENSUS)
            .asyncHandler(
                Upkeep.CensusReport.class, r -> run("Census", CENSUS, Upkeep.CensusReport.class)),
        new Route(ADMIN, "adopt", "POST /v1/adopt", "Give upstream tables names")
            .body(Upkeep.AdoptRequest.class)
            .asyncHandler(Upkeep.RepairReport.class, this::adopt),
        new Route(ADMIN, "forget", "POST /v1/forget", "Remove phantoms from the index")
            .body(Upkeep.ForgetRequest.class)
            .asyncHandler(Upkeep.RepairReport.class, this::forget),
        new Route(ADMIN, "getAuditor", "GET /v1/auditor", "The auditor's report")
            .handler(Audit.Report.class, r -> auditor.report()),
        new Route(
                ADMIN,
                "explain",
                "POST /v1/auditor/disagreements/{number}/explain",
                "Explain a disagreement")
            .body(Audit.Explanation.class)
            .handler(Audit.Disagreement.class, this::explain));
  }

  private CompletableFuture<Upkeep.RatifyReport> ratify(ApiRequest request) {
    Boolean apply = request.body(Upkeep.RatifyRequest.class).apply();
    return run(
        "Ratify",
        summary(apply, "ratify"),
        Upkeep.RatifyReport.class,
        Boolean.TRUE.equals(apply) ? Ratify.Mode.BY_OPERATOR : Ratify.Mode.PREVIEW);
  }

  private CompletableFuture<Upkeep.Ruling> reconcile(ApiRequest request) {
    Upkeep.ReconcileRequest body = request.body(Upkeep.ReconcileRequest.class);
    String summary = summary(body.apply(), "reconcile of " + body.id());
    return run(
        "Reconcile", summary, Upkeep.Ruling.class, body.id(), Boolean.TRUE.equals(body.apply()));
  }

  private CompletableFuture<Upkeep.RepairReport> adopt(ApiRequest request) {
    Upkeep.AdoptRequest body = request.body(Upkeep.AdoptRequest.class);
    int given = size(body.tables()) + size(body.namespaces());
    if (given == 0 || given > MAX_TABLES) {
      throw JunctionException.invalid(
          "\"tables\" and \"namespaces\" list 1 to " + MAX_TABLES + " names between them.");
    }
    String summary = summary(body.apply(), "adopt of " + body.summary());
    return run("Adopt", summary, Upkeep.RepairReport.class, body);
  }

  private CompletableFuture<Upkeep.RepairReport> forget(ApiRequest request) {
    Upkeep.ForgetRequest body = request.body(Upkeep.ForgetRequest.class);
    int given = body.tables().size();
    if (given == 0 || given > MAX_TABLES) {
      throw JunctionException.invalid("\"tables\" lists 1 to " + MAX_TABLES + " tables.");
    }
    String summary = summary(body.apply(), "forget of " + given + " tables");
    return run("Forget", summary, Upkeep.RepairReport.class, body);
  }

  private Audit.Disagreement explain(ApiRequest request) {
    String explanation = request.body(Audit.Explanation.class).explanation();
    if (explanation.isBlank()) {
      throw JunctionException.invalid(
          "\"explanation\" is empty. Say why the gate and Spark disagreed.");
    }
    long number = request.number("number", 0, 0, Long.MAX_VALUE);
    String unknown = "There is no such disagreement. The auditor's report lists them.";
    return auditLog
        .explain(number, explanation)
        .orElseThrow(() -> new JunctionException(ErrorCode.NOT_FOUND, unknown));
  }

  private <T> CompletableFuture<T> run(
      String type, String summary, Class<T> report, Object... arguments) {
    String id = type.toLowerCase(Locale.ROOT) + "-" + UUID.randomUUID();
    WorkflowStub workflow =
        temporal.newUntypedWorkflowStub(type, Schedules.upkeep(id, Schedules.TIMEOUT, summary));
    TemporalCalls.withDeadline(() -> workflow.start(arguments));
    return workflow
        .getResultAsync(4, TimeUnit.MINUTES, report)
        .exceptionally(
            e -> {
              throw Failures.refusal(e).orElseGet(() -> unfinished(id, e));
            });
  }

  private static JunctionException unfinished(String workflowId, Throwable cause) {
    return new JunctionException(
        ErrorCode.UNAVAILABLE,
        "Workflow %s has not finished well. The Temporal UI shows why; /ready names a service that is away."
            .formatted(workflowId),
        cause);
  }

  private static String summary(@Nullable Boolean apply, String what) {
    return (Boolean.TRUE.equals(apply) ? "Apply " : "Preview ") + what + ", asked by an admin";
  }

  private static int size(@Nullable List<?> names) {
    return names == null ? 0 : names.size();
  }
}
