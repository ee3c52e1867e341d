package io.junction.worker;

import io.junction.temporal.Schedules;
import io.junction.temporal.SearchKeys;
import io.junction.temporal.TaskQueues;
import io.junction.worker.settings.Settings;
import io.junction.workflows.Payloads;
import io.junction.workflows.upkeep.AdoptWorkflow;
import io.junction.workflows.upkeep.CensusWorkflow;
import io.junction.workflows.upkeep.ForgetWorkflow;
import io.junction.workflows.upkeep.RatifyWorkflow;
import io.junction.workflows.upkeep.ReconcileWorkflow;
import io.junction.workflows.upkeep.UpkeepSteps;
import io.junction.workflows.write.StatusLookup;
import io.junction.workflows.write.WriteProtocol;
import io.junction.workflows.write.WriteSteps;
import io.temporal.api.operatorservice.v1.AddSearchAttributesRequest;
import io.temporal.api.operatorservice.v1.ListSearchAttributesRequest;
import io.temporal.api.workflowservice.v1.GetSystemInfoRequest;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowClientOptions;
import io.temporal.client.schedules.Schedule;
import io.temporal.client.schedules.ScheduleAlreadyRunningException;
import io.temporal.client.schedules.ScheduleClient;
import io.temporal.client.schedules.ScheduleClientOptions;
import io.temporal.client.schedules.ScheduleOptions;
import io.temporal.client.schedules.ScheduleUpdate;
import io.temporal.serviceclient.OperatorServiceStubs;
import io.temporal.serviceclient.OperatorServiceStubsOptions;
import io.temporal.serviceclient.WorkflowServiceStubs;
import io.temporal.serviceclient.WorkflowServiceStubsOptions;
import io.temporal.worker.Worker;
import io.temporal.worker.WorkerFactory;
import io.temporal.worker.WorkerFactoryOptions;
import io.temporal.worker.WorkerOptions;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** The connection to Temporal, with the workers that poll it and the schedules that it runs. */
final class TemporalHost {
  private final Settings settings;
  private final String namespace;
  private final WorkflowServiceStubs service;
  private final WorkflowClient client;
  private final WorkerFactory factory;

  TemporalHost(Settings settings) {
    this.settings = settings;
    namespace = settings.get(Settings.TEMPORAL_NAMESPACE);
    service =
        WorkflowServiceStubs.newServiceStubs(
            WorkflowServiceStubsOptions.newBuilder()
                .setTarget(settings.get(Settings.TEMPORAL_ADDRESS))
                .setConnectionBackoffResetFrequency(Duration.ofSeconds(1))
                .build());
    client =
        WorkflowClient.newInstance(
            service,
            WorkflowClientOptions.newBuilder()
                .setNamespace(namespace)
                .setDataConverter(Payloads.converter())
                .build());
    // A cached workflow holds its request, which can be a MiB.
    factory =
        WorkerFactory.newInstance(
            client, WorkerFactoryOptions.newBuilder().setWorkflowCacheSize(200).build());
  }

  WorkflowClient client() {
    return client;
  }

  void register(WriteSteps writeSteps, UpkeepSteps upkeepSteps) {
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
        ForgetWorkflow.Protocol.class);
    upkeep.registerActivitiesImplementations(upkeepSteps);
  }

  /** Prepares the namespace and starts polling. Safe to repeat, and beside other workers. */
  void start() {
    reach();
    addSearchAttributes();
    schedule(
        Schedules.RATIFY,
        Schedules.every(
            settings.get(Settings.RATIFY_INTERVAL),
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
    factory.start();
  }

  void ping() {
    reach();
    if (!factory.isStarted()) {
      throw new IllegalStateException("The worker is not polling yet");
    }
  }

  /** Attempts that outlast the patience are interrupted, and another worker takes them over. */
  void drain(Duration patience) {
    factory.shutdown();
    factory.awaitTermination(patience.toMillis(), TimeUnit.MILLISECONDS);
    factory.shutdownNow();
    factory.awaitTermination(2, TimeUnit.SECONDS);
  }

  private void reach() {
    var unused =
        service
            .blockingStub()
            .withDeadlineAfter(2, TimeUnit.SECONDS)
            .getSystemInfo(GetSystemInfoRequest.getDefaultInstance());
  }

  private void addSearchAttributes() {
    OperatorServiceStubs operator =
        OperatorServiceStubs.newServiceStubs(
            OperatorServiceStubsOptions.newBuilder()
                .setChannel(service.getRawChannel())
                .validateAndBuildWithDefaults());
    Set<String> known =
        operator
            .blockingStub()
            .listSearchAttributes(
                ListSearchAttributesRequest.newBuilder().setNamespace(namespace).build())
            .getCustomAttributesMap()
            .keySet();
    AddSearchAttributesRequest.Builder missing =
        AddSearchAttributesRequest.newBuilder().setNamespace(namespace);
    SearchKeys.all().stream()
        .filter(key -> !known.contains(key.getName()))
        .forEach(key -> missing.putSearchAttributes(key.getName(), key.getValueType()));
    if (missing.getSearchAttributesCount() > 0) {
      var unused = operator.blockingStub().addSearchAttributes(missing.build());
    }
  }

  /** An existing schedule takes the new definition, and stays paused if an operator paused it. */
  private void schedule(String id, Schedule schedule) {
    ScheduleClient schedules =
        ScheduleClient.newInstance(
            service,
            ScheduleClientOptions.newBuilder()
                .setNamespace(namespace)
                .setDataConverter(Payloads.converter())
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
