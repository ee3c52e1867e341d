package io.junction.worker;

import io.junction.activities.PruneActivity;
import io.junction.temporal.Schedules;
import io.junction.temporal.TaskQueues;
import io.junction.worker.settings.Settings;
import io.junction.worker.settings.WorkerRole;
import io.junction.workflows.upkeep.AdoptWorkflow;
import io.junction.workflows.upkeep.CensusWorkflow;
import io.junction.workflows.upkeep.ForgetWorkflow;
import io.junction.workflows.upkeep.PruneWorkflow;
import io.junction.workflows.upkeep.PurgeWorkflow;
import io.junction.workflows.upkeep.RatifyWorkflow;
import io.junction.workflows.upkeep.ReconcileWorkflow;
import io.junction.workflows.upkeep.UpkeepSteps;
import io.junction.workflows.write.StatusLookup;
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
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** The connection to Temporal, with the workers that poll it and the schedules that it runs. */
final class TemporalHost {
  private final Settings settings;
  private final String namespace;
  private final WorkflowServiceStubs service;
  private final WorkflowClient client;
  private final WorkerFactory factory;

  private volatile boolean started;

  TemporalHost(Settings settings, MeterRegistry metrics) {
    this.settings = settings;
    namespace = settings.temporalNamespace;
    client = TemporalConnection.open(settings);
    service = client.getWorkflowServiceStubs();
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

  void register(WriteSteps writeSteps, UpkeepSteps upkeepSteps, PruneActivity pruneSteps) {
    WorkerOptions options =
        WorkerOptions.newBuilder()
            .setAllowActivityHeartbeatDuringShutdown(true)
            .setMaxHeartbeatThrottleInterval(Duration.ofSeconds(2))
            .setStickyQueueScheduleToStartTimeout(Duration.ofSeconds(2))
            .setDefaultDeadlockDetectionTimeout(Duration.ofSeconds(5).toMillis())
            .setMaxConcurrentWorkflowTaskPollers(4)
            .setMaxConcurrentActivityTaskPollers(2)
            .build();
    Worker writes = factory.newWorker(TaskQueues.WRITES, options);
    writes.registerWorkflowImplementationTypes(WriteProtocol.class, StatusLookup.class);
    writes.registerActivitiesImplementations(writeSteps);
    Worker upkeep = factory.newWorker(TaskQueues.UPKEEP, options);
    upkeep.registerWorkflowImplementationTypes(
        RatifyWorkflow.Protocol.class,
        ReconcileWorkflow.Protocol.class,
        CensusWorkflow.Protocol.class,
        AdoptWorkflow.Protocol.class,
        ForgetWorkflow.Protocol.class,
        PruneWorkflow.Protocol.class,
        PurgeWorkflow.Protocol.class);
    upkeep.registerActivitiesImplementations(upkeepSteps, pruneSteps);
  }

  /** Prepares the namespace and starts polling. Safe to repeat, and beside other workers. */
  void start() {
    reach();
    new SearchAttributeSetup(client).ensure();
    if (settings.hasRole(WorkerRole.WORKFLOWS)) {
      scheduleUpkeep();
      factory.start();
    }
    started = true;
  }

  private void scheduleUpkeep() {
    schedule(
        Schedules.RATIFY,
        Schedules.every(
            settings.ratifyInterval,
            Schedules.RATIFY,
            RatifyWorkflow.class,
            Schedules.RATIFY_TIMEOUT,
            "Settle the ledger entries that nobody drives",
            RatifyWorkflow.Mode.SCHEDULED));
    schedule(
        Schedules.CENSUS,
        Schedules.every(
            Schedules.CENSUS_INTERVAL,
            Schedules.CENSUS,
            CensusWorkflow.class,
            Schedules.CENSUS_TIMEOUT,
            "Compare the index with the upstream catalog"));
    schedule(
        Schedules.PRUNE,
        Schedules.every(
            Schedules.PRUNE_INTERVAL,
            Schedules.PRUNE,
            PruneWorkflow.class,
            Schedules.PRUNE_TIMEOUT,
            "Delete old keys, results and events"));
    schedule(
        Schedules.PURGE,
        Schedules.every(
            Schedules.PURGE_INTERVAL,
            Schedules.PURGE,
            PurgeWorkflow.class,
            Schedules.PURGE_TIMEOUT,
            "Delete the dropped tables whose retention has passed"));
  }

  void ping() {
    reach();
    if (!started) {
      throw new IllegalStateException("The worker has not prepared its namespace yet");
    }
  }

  /** Attempts that outlast the patience are interrupted, and another worker takes them over. */
  void drain(Duration patience) {
    if (!factory.isStarted()) {
      // Even this shutdown would call Temporal, which may be what the worker is waiting for.
      return;
    }
    factory.shutdown();
    factory.awaitTermination(patience.toMillis(), TimeUnit.MILLISECONDS);
    factory.shutdownNow();
    factory.awaitTermination(2, TimeUnit.SECONDS);
  }

  void close() {
    service.shutdownNow();
  }

  private void reach() {
    var unused =
        service
            .blockingStub()
            .withDeadlineAfter(2, TimeUnit.SECONDS)
            .getSystemInfo(GetSystemInfoRequest.getDefaultInstance());
  }

  /** An existing schedule takes the new definition, and stays paused if an operator paused it. */
  private void schedule(String id, Schedule schedule) {
    ScheduleClient schedules =
        ScheduleClient.newInstance(
            service,
            ScheduleClientOptions.newBuilder()
                .setNamespace(namespace)
                .setDataConverter(client.getOptions().getDataConverter())
                .build());
    try {
      schedules.createSchedule(id, schedule, ScheduleOptions.newBuilder().build());
    } catch (ScheduleAlreadyRunningException exists) {
      schedules
          .getHandle(id)
          .update(
              input ->
                  new ScheduleUpdate(
                      Schedule.newBuilder(schedule)
                          .setState(input.getDescription().getSchedule().getState())
                          .build()));
    }
  }
}
