package io.junction.worker.api;

import io.junction.commit.Lake;
import io.junction.contract.Audit;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Upkeep;
import io.junction.starter.TemporalCalls;
import io.junction.temporal.Schedules;
import io.junction.workflows.Failures;
import io.junction.workflows.upkeep.RatifyWorkflow;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowStub;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The admin's routes. Those that do work run it as a workflow and answer with its report. */
final class UpkeepRoutes {
  private static final int MOST_TABLES = 2_000;

  private final Lake lake;
  private final WorkflowClient temporal;

  UpkeepRoutes(Api.Services services) {
    lake = services.lake();
    temporal = services.temporal();
  }

  void register(Routes routes) {
    routes.postAsync("/v1/ratify", admin(this::ratify));
    routes.postAsync("/v1/reconcile", admin(this::reconcile));
    routes.getAsync(
        "/v1/census",
        admin(
            call ->
                run(
                    "Census",
                    "Compare the index with the upstream catalog",
                    Upkeep.CensusReport.class)));
    routes.postAsync("/v1/adopt", admin(this::adopt));
    routes.postAsync("/v1/forget", admin(this::forget));
    routes.get("/v1/auditor", admin(call -> lake.auditor().report()));
    routes.post("/v1/auditor/disagreements/{number}/explain", admin(this::explain));
  }

  private CompletableFuture<Upkeep.RatifyReport> ratify(ApiRequest call) {
    Boolean apply = call.body(Upkeep.RatifyRequest.class).apply();
    return run(
        "Ratify",
        summary(apply, "ratify"),
        Upkeep.RatifyReport.class,
        Boolean.TRUE.equals(apply) ? RatifyWorkflow.Mode.BY_OPERATOR : RatifyWorkflow.Mode.PREVIEW);
  }

  private CompletableFuture<Upkeep.Ruling> reconcile(ApiRequest call) {
    Upkeep.ReconcileRequest request = call.body(Upkeep.ReconcileRequest.class);
    return run(
        "Reconcile",
        summary(request.apply(), "reconcile of " + request.id()),
        Upkeep.Ruling.class,
        request.id(),
        Boolean.TRUE.equals(request.apply()));
  }

  private CompletableFuture<Upkeep.RepairReport> adopt(ApiRequest call) {
    Upkeep.AdoptRequest request = call.body(Upkeep.AdoptRequest.class);
    long given =
        Stream.of(request.tables(), request.namespaces())
            .filter(Objects::nonNull)
            .mapToLong(List::size)
            .sum();
    if (given == 0 || given > MOST_TABLES) {
      throw JunctionException.invalid(
          "\"tables\" and \"namespaces\" list 1 to " + MOST_TABLES + " names between them.");
    }
    return run(
        "Adopt",
        summary(request.apply(), "adopt of " + request.summary()),
        Upkeep.RepairReport.class,
        request);
  }

  private CompletableFuture<Upkeep.RepairReport> forget(ApiRequest call) {
    Upkeep.ForgetRequest request = call.body(Upkeep.ForgetRequest.class);
    return run(
        "Forget",
        summary(request.apply(), "forget of " + counted(request.tables())),
        Upkeep.RepairReport.class,
        request);
  }

  private Audit.Disagreement explain(ApiRequest call) {
    String explanation = call.body(Audit.Explanation.class).explanation();
    if (explanation.isBlank()) {
      throw JunctionException.invalid(
          "\"explanation\" is empty. Say why the gate and Spark disagreed.");
    }
    return lake.store()
        .auditLog()
        .explain(call.number("number", 0, 0, Long.MAX_VALUE), explanation)
        .orElseThrow(
            () ->
                new JunctionException(
                    ErrorCode.NOT_FOUND,
                    "There is no such disagreement. The auditor's report lists them."));
  }

  private <T> CompletableFuture<T> run(
      String type, String summary, Class<T> report, Object... arguments) {
    String id = type.toLowerCase(Locale.ROOT) + "-" + UUID.randomUUID();
    WorkflowStub workflow =
        temporal.newUntypedWorkflowStub(
            type, Schedules.upkeep(id, Schedules.CENSUS_TIMEOUT, summary));
    TemporalCalls.promptly(() -> workflow.start(arguments));
    return workflow
        .getResultAsync(4, TimeUnit.MINUTES, report)
        .exceptionally(
            e -> {
              throw Failures.refusal(e)
                  .orElseGet(
                      () ->
                          new JunctionException(
                              ErrorCode.UNAVAILABLE,
                              "Workflow "
                                  + id
                                  + " has not finished well. The Temporal UI shows why; /ready names a service that is away.",
                              e));
            });
  }

  private static String summary(@Nullable Boolean apply, String what) {
    return (Boolean.TRUE.equals(apply) ? "Apply " : "Preview ") + what + ", asked by an admin";
  }

  private static String counted(List<?> tables) {
    if (tables.isEmpty() || tables.size() > MOST_TABLES) {
      throw JunctionException.invalid("\"tables\" lists 1 to " + MOST_TABLES + " tables.");
    }
    return tables.size() + " tables";
  }

  private static <T> Function<ApiRequest, T> admin(Function<ApiRequest, T> handler) {
    return call -> {
      call.requireAdmin();
      return handler.apply(call);
    };
  }
}
