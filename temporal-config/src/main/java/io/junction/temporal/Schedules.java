package io.junction.temporal;

import io.temporal.api.enums.v1.ScheduleOverlapPolicy;
import io.temporal.client.WorkflowOptions;
import io.temporal.client.schedules.Schedule;
import io.temporal.client.schedules.ScheduleActionStartWorkflow;
import io.temporal.client.schedules.ScheduleIntervalSpec;
import io.temporal.client.schedules.SchedulePolicy;
import io.temporal.client.schedules.ScheduleSpec;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/** The Temporal Schedules that every worker creates or updates as it starts. */
public final class Schedules {
  public static final String RATIFY = "junction-ratify";
  public static final String CENSUS = "junction-census";
  public static final String PRUNE = "junction-prune";
  public static final String PURGE = "junction-purge";
  public static final String MAINTAIN = "junction-maintain";

  /** A run that overlaps the last one is skipped, so a stuck run must end by itself. */
  public static final Duration TIMEOUT = Duration.ofMinutes(30);

  static final Duration MAINTAIN_TIMEOUT = Duration.ofHours(6);

  private static final Duration RATIFY_TIMEOUT = Duration.ofMinutes(2);
  private static final Duration MIN_CATCHUP_WINDOW = Duration.ofSeconds(10);

  private Schedules() {}

  /** A schedule that starts a workflow on the upkeep queue at an interval. */
  public static Schedule every(
      Duration interval, String id, Class<?> workflow, String summary, Object... arguments) {
    Duration timeout =
        switch (id) {
          case RATIFY -> RATIFY_TIMEOUT;
          case MAINTAIN -> MAINTAIN_TIMEOUT;
          default -> TIMEOUT;
        };
    // One slow table must not hold up the others.
    ScheduleOverlapPolicy overlap =
        id.equals(MAINTAIN)
            ? ScheduleOverlapPolicy.SCHEDULE_OVERLAP_POLICY_ALLOW_ALL
            : ScheduleOverlapPolicy.SCHEDULE_OVERLAP_POLICY_SKIP;
    WorkflowOptions options = upkeep(id, timeout, summary);
    return Schedule.newBuilder()
        .setAction(
            ScheduleActionStartWorkflow.newBuilder()
                .setWorkflowType(workflow)
                .setOptions(options)
                .setArguments(arguments)
                .build())
        .setSpec(
            ScheduleSpec.newBuilder()
                .setIntervals(List.of(new ScheduleIntervalSpec(interval)))
                .build())
        .setPolicy(
            SchedulePolicy.newBuilder()
                .setOverlap(overlap)
                .setCatchupWindow(Collections.max(List.of(interval, MIN_CATCHUP_WINDOW)))
                .build())
        .build();
  }

  /** The options of an upkeep workflow, scheduled or on demand. */
  public static WorkflowOptions upkeep(String id, Duration timeout, String summary) {
    return WorkflowOptions.newBuilder()
        .setWorkflowId(id)
        .setTaskQueue(TaskQueues.UPKEEP)
        .setWorkflowExecutionTimeout(timeout)
        .setStaticSummary(summary)
        // The SDK cannot read a schedule back that has a summary and no details.
        .setStaticDetails(summary)
        .build();
  }
}
