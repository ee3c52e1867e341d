package io.junction.worker;

import io.junction.contract.Statement;
import io.junction.protocol.WriteRequest;
import io.junction.service.statement.WorkflowStarter;
import io.junction.starter.WriteStarter;
import io.junction.workflows.Failures;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowStub;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;

/** Starts a write's workflow in Temporal, as the Java library does. */
@Singleton
final class TemporalWorkflowStarter implements WorkflowStarter {
  private final WriteStarter starter;

  @Inject
  TemporalWorkflowStarter(WorkflowClient client) {
    starter = new WriteStarter(client);
  }

  @Override
  public WorkflowStarter.Started start(WriteRequest request) {
    WorkflowStub workflow = starter.start(request);
    return timeout ->
        workflow
            .getResultAsync(timeout.toSeconds(), TimeUnit.SECONDS, Statement.class)
            .thenApply(statement -> Optional.of(statement.id()))
            .exceptionally(TemporalWorkflowStarter::throwIfRefusal);
  }

  private static Optional<UUID> throwIfRefusal(Throwable failure) {
    Failures.throwIfRefusal(failure);
    return Optional.empty();
  }
}
