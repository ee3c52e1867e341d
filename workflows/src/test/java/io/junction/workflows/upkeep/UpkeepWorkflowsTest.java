package io.junction.workflows.upkeep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Upkeep;
import io.junction.protocol.PruneReport;
import io.junction.temporal.Schedules;
import io.junction.temporal.TaskQueues;
import io.junction.workflows.Failures;
import io.junction.workflows.TestTemporal;
import io.temporal.client.WorkflowFailedException;
import io.temporal.testing.TestWorkflowEnvironment;
import io.temporal.worker.Worker;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Each path through the upkeep workflows, on fake steps. */
@Timeout(60)
class UpkeepWorkflowsTest {
  private static final Upkeep.Ruling RULING =
      new Upkeep.Ruling(
          new UUID(0, 1),
          "w",
          "main.default.t",
          Upkeep.Finding.ABORTED,
          "Nothing landed.",
          true,
          false);

  private final List<String> calls = new CopyOnWriteArrayList<>();
  private final TestWorkflowEnvironment environment = TestTemporal.environment();
  private final Worker worker = environment.newWorker(TaskQueues.UPKEEP, TestTemporal.WORKER);

  @BeforeEach
  void startWorker() {
    worker.registerWorkflowImplementationTypes(UpkeepProtocols.class, MaintainProtocol.class);
    worker.registerActivitiesImplementations(new FakeSteps(), new TwoTablesDue());
    environment.start();
  }

  @AfterEach
  void itsHistoryReplays() throws Exception {
    try (environment) {
      TestTemporal.assertReplays(environment.getWorkflowClient(), worker, "test");
    }
  }

  @Test
  void aPreviewOfRatifySettlesNothing() {
    assertThat(stub(UpkeepWorkflows.Ratify.class).ratify(UpkeepWorkflows.Ratify.Mode.PREVIEW))
        .isEqualTo(new Upkeep.RatifyReport(false, List.of(RULING), true, 0));
    assertThat(calls).isEmpty();
  }

  @Test
  void aScheduledRatifyObeysTheBreaker() {
    stub(UpkeepWorkflows.Ratify.class).ratify(UpkeepWorkflows.Ratify.Mode.SCHEDULED);
    assertThat(calls).containsExactly("ratify 1 false");
  }

  @Test
  void anOperatorsRatifyOverridesTheBreaker() {
    stub(UpkeepWorkflows.Ratify.class).ratify(UpkeepWorkflows.Ratify.Mode.BY_OPERATOR);
    assertThat(calls).containsExactly("ratify 1 true");
  }

  @Test
  void maintainCollectsOnceAndGoesOnUntilNoTableIsDue() {
    assertThat(stub(UpkeepWorkflows.Maintain.class).maintain()).isEqualTo(2);
    assertThat(calls).containsExactly("next true", "next false", "next false");
  }

  @Test
  void reconcileReturnsItsRuling() {
    assertThat(stub(UpkeepWorkflows.Reconcile.class).reconcile(RULING.id(), true))
        .isEqualTo(RULING);
  }

  @Test
  void censusReturnsItsReport() {
    assertThat(stub(UpkeepWorkflows.Census.class).census().matched()).isEqualTo(3);
  }

  @Test
  void adoptReturnsItsReport() {
    assertThat(
            stub(UpkeepWorkflows.Adopt.class)
                .adopt(new Upkeep.AdoptRequest("w", List.of(new Upkeep.Adoption("a.b", "t")), true))
                .applied())
        .isTrue();
  }

  @Test
  void aRefusedForgetFailsWithItsCode() {
    WorkflowFailedException failure =
        catchThrowableOfType(
            WorkflowFailedException.class,
            () ->
                stub(UpkeepWorkflows.Forget.class)
                    .forget(new Upkeep.ForgetRequest("nowhere", List.of("t"), true)));

    assertThat(Failures.refusal(failure).orElseThrow().code()).isEqualTo(ErrorCode.NOT_FOUND);
  }

  @Test
  void pruneReturnsItsReport() {
    assertThat(stub(UpkeepWorkflows.Prune.class).prune()).isEqualTo(new PruneReport(1, 2, 3));
  }

  @Test
  void purgeReturnsItsCount() {
    assertThat(stub(UpkeepWorkflows.Purge.class).purge()).isEqualTo(4);
  }

  private <T> T stub(Class<T> workflow) {
    return environment
        .getWorkflowClient()
        .newWorkflowStub(workflow, Schedules.upkeep("test", Duration.ofMinutes(1), "A test"));
  }

  private final class FakeSteps implements UpkeepSteps {
    @Override
    public List<Upkeep.Ruling> survey() {
      return List.of(RULING);
    }

    @Override
    public Upkeep.RatifyReport ratify(List<Upkeep.Ruling> surveyed, boolean byOperator) {
      calls.add("ratify " + surveyed.size() + " " + byOperator);
      return new Upkeep.RatifyReport(true, surveyed, false, 0);
    }

    @Override
    public boolean breakerWouldHold(List<Upkeep.Ruling> surveyed) {
      return true;
    }

    @Override
    public Upkeep.Ruling reconcile(UUID operationId, boolean apply) {
      return RULING;
    }

    @Override
    public Upkeep.CensusReport census() {
      return new Upkeep.CensusReport(3, 0, 0, List.of(), List.of());
    }

    @Override
    public Upkeep.RepairReport adopt(Upkeep.AdoptRequest request) {
      return new Upkeep.RepairReport(request.apply(), List.of());
    }

    @Override
    public Upkeep.RepairReport forget(Upkeep.ForgetRequest request) {
      throw Failures.refused(
          new JunctionException(ErrorCode.NOT_FOUND, "There is no such workspace."));
    }

    @Override
    public PruneReport prune() {
      return new PruneReport(1, 2, 3);
    }

    @Override
    public int purge() {
      return 4;
    }
  }

  private final class TwoTablesDue implements MaintainSteps {
    @Override
    public boolean maintainNextTable(boolean collect) {
      calls.add("next " + collect);
      return calls.size() <= 2;
    }
  }
}
