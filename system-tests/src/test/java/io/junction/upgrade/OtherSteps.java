package io.junction.upgrade;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.Duration;
import io.junction.workflows.upkeep.UpkeepProtocols;
import io.junction.workflows.write.WriteProtocol;
import io.temporal.api.command.v1.Command;
import io.temporal.api.command.v1.ScheduleActivityTaskCommandAttributes;
import io.temporal.api.common.v1.ActivityType;
import io.temporal.api.enums.v1.CommandType;
import io.temporal.api.taskqueue.v1.TaskQueue;
import io.temporal.api.workflowservice.v1.PollWorkflowTaskQueueRequest;
import io.temporal.api.workflowservice.v1.PollWorkflowTaskQueueResponse;
import io.temporal.api.workflowservice.v1.RespondWorkflowTaskCompletedRequest;
import io.temporal.client.WorkflowClient;
import io.temporal.worker.Worker;
import io.temporal.worker.WorkerFactory;
import io.temporal.worker.WorkerOptions;

/**
 * Plays the worker of a release whose workflow begins with a step that today's code does not have.
 */
final class OtherSteps {
  private OtherSteps() {}

  /** Takes the workflow's first task. No real worker may be running. */
  static void begin(WorkflowClient client, String queueName, String workflowId) {
    TaskQueue queue = TaskQueue.newBuilder().setName(queueName).build();
    var temporal = client.getWorkflowServiceStubs().blockingStub();
    PollWorkflowTaskQueueResponse task;
    do {
      task =
          temporal.pollWorkflowTaskQueue(
              PollWorkflowTaskQueueRequest.newBuilder()
                  .setNamespace("default")
                  .setTaskQueue(queue)
                  .build());
    } while (!task.getWorkflowExecution().getWorkflowId().equals(workflowId));
    var unused =
        temporal.respondWorkflowTaskCompleted(
            RespondWorkflowTaskCompletedRequest.newBuilder()
                .setNamespace("default")
                .setIdentity("another release")
                .setTaskToken(task.getTaskToken())
                .addCommands(
                    Command.newBuilder()
                        .setCommandType(CommandType.COMMAND_TYPE_SCHEDULE_ACTIVITY_TASK)
                        .setScheduleActivityTaskCommandAttributes(
                            ScheduleActivityTaskCommandAttributes.newBuilder()
                                .setActivityId("1")
                                .setActivityType(ActivityType.newBuilder().setName("Retired"))
                                .setTaskQueue(queue)
                                .setStartToCloseTimeout(Duration.newBuilder().setSeconds(30))))
                .build());

    Worker today =
        WorkerFactory.newInstance(client)
            .newWorker(
                "replay",
                WorkerOptions.newBuilder().setDefaultDeadlockDetectionTimeout(60_000).build());
    today.registerWorkflowImplementationTypes(WriteProtocol.class, UpkeepProtocols.class);
    assertThatThrownBy(() -> today.replayWorkflowExecution(client.fetchHistory(workflowId)))
        .hasStackTraceContaining("NonDeterministicException");
  }
}
