package io.junction.worker;

import io.junction.temporal.Schedules;
import io.junction.temporal.TaskQueues;
import io.junction.worker.settings.Settings;
import io.junction.worker.settings.WorkerRole;
import io.junction.workflows.upkeep.MaintainProtocol;
import io.junction.workflows.upkeep.MaintainSteps;
import io.junction.workflows.upkeep.UpkeepProtocols;
import io.junction.workflows.upkeep.UpkeepSteps;
import io.junction.workflows.upkeep.UpkeepWorkflows.Census;
import io.junction.workflows.upkeep.UpkeepWorkflows.Maintain;
import io.junction.workflows.upkeep.UpkeepWorkflows.Prune;
import io.junction.workflows.upkeep.UpkeepWorkflows.Purge;
import io.junction.workflows.upkeep.UpkeepWorkflows.Ratify;
import io.junction.workflows.write.StatusWorkflow;
import io.junction.workflows.write.WriteProtocol;
import io.junction.workflows.write.WriteSteps;
import io.micrometer.core.instrument.MeterRegistry;
import io.temporal.api.workflowservice.v1.GetSystemInfoRequest;
import io.temporal.client.WorkflowClient;
import io.temporal.client.schedules.Schedule;
import io.temporal.client.schedules.ScheduleAlreadyRunningException;
import io.temporal.client.schedules.ScheduleClient;
import io.temporal.client.schedules.ScheduleClientOptions;
import io.temporal.client.schedules.ScheduleOptions;
import io.temporal.client.schedules.ScheduleUpdate;
import io.temporal.serviceclient.WorkflowServiceStubs;
import io.temporal.worker.Worker;
import io.temporal.worker.WorkerFactory;
import io.temporal.worker.WorkerFactoryOptions;
import io.temporal.worker.WorkerOptions;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** The connection to Temporal, with the workers that poll it and the schedules that it runs. */
@Singleton
final class TemporalHost {
  private final Settings settings;
  private final WorkflowServiceStubs service;
  private final WorkflowClient client;
  private final WorkerFactory factory;
  private final OutdatedRuns outdatedRuns;

  private volatile boolean started;

  @Inject
  TemporalHost(Settings settings, MeterRegistry metrics) {
    this.settings = settings;
    client = TemporalConnection.open(settings);
    service = client.getWorkflowServiceStubs();
    outdatedRuns = new OutdatedRuns(client);
    factory =
        WorkerFactory.newInstance(
            client,
            WorkerFactoryOptions.newBuilder()
                // A cached workflow holds its request, which can be a MiB.
                .setWorkflowCacheSize(200)
                .setWorkerInterceptors(new StepObserver(metrics))
                .build());
  }

  WorkflowClient client() {
    return client;
  }

  void register(WriteSteps writeSteps, UpkeepSteps upkeepSteps, MaintainSteps maintainSteps) {
    WorkerOptions options =
        WorkerOptions.newBuilder()
            .setIdentity(outdatedRuns.workerIdentity())
            .setAllowActivityHeartbeatDuringShutdown(true)
            .setMaxHeartbeatThrottleInterval(Duration.ofSeconds(2))
            .setStickyQueueScheduleToStartTimeout(Duration.ofSeconds(2))
            .setDefaultDeadlockDetectionTimeout(Duration.ofSeconds(5).toMillis())
            .setMaxConcurrentWorkflowTaskPollers(4)
            .setMaxConcurrentActivityTaskPollers(2)
            .build();
    Worker writes = factory.newWorker(TaskQueues.WRITES, options);
    writes.registerWorkflowImplementationTypes(WriteProtocol.class, StatusWorkflow.Impl.class);
    writes.registerActivitiesImplementations(writeSteps);
    Worker upkeep = factory.newWorker(TaskQueues.UPKEEP, options);
    upkeep.registerWorkflowImplementationTypes(UpkeepProtocols.class, MaintainProtocol.class);
    upkeep.registerActivitiesImplementations(upkeepSteps, maintainSteps);
  }

  /** Prepares the namespace and starts polling. Safe to repeat, and beside other workers. */
  void start() {
    checkConnection();
    new SearchAttributeSetup(client).ensure();
    if (settings.hasRole(WorkerRole.WORKFLOWS)) {
      scheduleUpkeep();
      outdatedRuns.startOver();
      factory.start();
    }
    started = true;
  }

  private void scheduleUpkeep() {
    schedule(
        Schedules.RATIFY,
        settings.ratifyInterval,
        Ratify.class,
        "Settle the ledger entries that nobody drives",
        Ratify.Mode.SCHEDULED);
    schedule(
        Schedules.MAINTAIN,
        settings.maintenanceInterval,
        Maintain.class,
        "Compact, trim and clean the tables that are due");
    schedule(
        Schedules.CENSUS,
        Duration.ofDays(1),
        Census.class,
        "Compare the index with the upstream catalog");
    schedule(
        Schedules.PRUNE, Duration.ofMinutes(5), Prune.class, "Delete old keys, results and events");
    schedule(
        Schedules.PURGE,
        Duration.ofHours(1),
        Purge.class,
        "Delete the dropped tables whose retention has passed");
  }

  void ping() {
    checkConnection();
    if (!started) {
      throw new IllegalStateException("The worker has not prepared its namespace yet");
    }
  }

  /** Attempts that outlast the timeout are interrupted, and another worker takes them over. */
  void drain(Duration timeout) {
    if (!factory.isStarted()) {
      // Even this shutdown would call Temporal, which may be what the worker is waiting for.
      return;
    }
    factory.shutdown();
    factory.awaitTermination(timeout.toMillis(), TimeUnit.MILLISECONDS);
    factory.shutdownNow();
    factory.awaitTermination(2, TimeUnit.SECONDS);
  }

  void close() {
    service.shutdownNow();
  }

  private void checkConnection() {
    var stub = service.blockingStub().withDeadlineAfter(2, TimeUnit.SECONDS);
    var unused = stub.getSystemInfo(GetSystemInfoRequest.getDefaultInstance());
  }

  /** An existing schedule takes the new definition, and stays paused if an operator paused it. */
  private void schedule(
      String id, Duration interval, Class<?> workflow, String summary, Object... arguments) {
    Schedule schedule = Schedules.every(interval, id, workflow, summary, arguments);
    ScheduleClient schedules =
        ScheduleClient.newInstance(
            service,
            ScheduleClientOptions.newBuilder()
                .setNamespace(client.getOptions().getNamespace())
                .setDataConverter(client.getOptions().getDataConverter())
                .build());
    try {
      schedules.createSchedule(id, schedule, ScheduleOptions.newBuilder().build());
    } catch (ScheduleAlreadyRunningException exists) {
      schedules
          .getHandle(id)
          .update(
              input -> {
                var state = input.getDescription().getSchedule().getState();
                return new ScheduleUpdate(Schedule.newBuilder(schedule).setState(state).build());
              });
    }
  }
}
