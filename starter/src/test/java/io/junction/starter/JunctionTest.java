package io.junction.starter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.junction.client.Samples;
import io.junction.contract.Actor;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Outcome;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import io.junction.protocol.WorkflowIds;
import io.junction.protocol.WriteRequest;
import io.junction.temporal.SearchKeys;
import io.junction.temporal.TaskQueues;
import io.junction.workflows.Payloads;
import io.junction.workflows.write.StatusWorkflow;
import io.junction.workflows.write.WriteWorkflow;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowClientOptions;
import io.temporal.client.WorkflowExecutionDescription;
import io.temporal.client.WorkflowOptions;
import io.temporal.client.WorkflowStub;
import io.temporal.client.WorkflowTargetOptions;
import io.temporal.testing.TestEnvironmentOptions;
import io.temporal.testing.TestWorkflowEnvironment;
import io.temporal.worker.Worker;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.Base64;
import java.util.Random;
import java.util.UUID;
import java.util.function.Supplier;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class JunctionTest {
  private static final FakeWorkflows FAKES = new FakeWorkflows();
  private static TestWorkflowEnvironment temporal;
  private static WorkflowClient client;
  private static Caller ana;

  private final String key = UUID.randomUUID().toString();

  @BeforeAll
  static void startTemporal() {
    TestEnvironmentOptions.Builder options =
        TestEnvironmentOptions.newBuilder()
            .setUseTimeskipping(false)
            .setWorkflowClientOptions(
                WorkflowClientOptions.newBuilder().setDataConverter(Payloads.converter()).build());
    SearchKeys.all().forEach(k -> options.registerSearchAttribute(k.getName(), k.getValueType()));
    temporal = TestWorkflowEnvironment.newInstance(options.build());
    Worker worker = temporal.newWorker(TaskQueues.WRITES);
    worker.registerWorkflowImplementationFactory(WriteWorkflow.class, () -> FAKES.new Write());
    worker.registerWorkflowImplementationFactory(StatusWorkflow.class, () -> FAKES.new Status());
    temporal.start();
    client = temporal.getWorkflowClient();
    ana = Junction.using(client).as("local", "ana");
    Awaitility.setDefaultTimeout(Duration.ofSeconds(60));
  }

  @AfterAll
  static void stopTemporal() {
    temporal.close();
  }

  @Test
  void aWriteReturnsItsStatementWithItsSql() {
    Statement done = ana.write("commit", key);

    assertThat(done).isEqualTo(Samples.committed(done.id()).withSql("commit"));
    assertThat(FAKES.started.get(done.id()))
        .isEqualTo(
            new WriteRequest(
                done.id(),
                new Actor("local", "ana"),
                key,
                StatementRequest.of("commit"),
                "starter"));
    assertThat(ana.status(done.id()).outcome()).isEqualTo(Outcome.COMMITTED);
  }

  @Test
  void aFailureIsReturnedAndARefusalIsThrown() {
    assertThat(ana.write("fail", key).error().sqlstate()).isEqualTo("22012");
    assertThat(failure(() -> ana.write("refuse", null)).code())
        .isEqualTo(ErrorCode.VERB_NOT_ALLOWED);
    assertThat(failure(() -> ana.status(UUID.randomUUID())).code()).isEqualTo(ErrorCode.NOT_FOUND);
  }

  @Test
  void aResendFollowsTheHolderOfItsKeyToTheEnd() {
    WriteHandle first = opened(ana.start("stall", key));
    WriteHandle second = ana.start("stall", key);
    assertThat(workflow(second).getResult(Statement.class).ended()).isFalse();
    assertThat(second.await(Duration.ofMillis(500))).isEmpty();

    workflow(first).signal("wake");

    assertThat(second.await()).isEqualTo(Samples.committed(first.id()).asReplay().withSql("stall"));
  }

  @Test
  void cancelStopsTheWrite() {
    WriteHandle write = opened(ana.start("stall", key));

    write.cancel();

    assertThat(write.await().state()).isEqualTo(State.CANCELLED);
  }

  @Test
  void cancellingAResendStopsTheHolderOfItsKey() {
    WriteHandle first = opened(ana.start("stall", key));
    WriteHandle second = ana.start("stall", key);

    second.cancel();

    assertThat(first.await(Duration.ofSeconds(20))).map(Statement::state).contains(State.CANCELLED);
    assertThat(second.await()).isEqualTo(Samples.cancelled(first.id()).asReplay().withSql("stall"));
  }

  @Test
  void cancellingTooLateLeavesTheTrueOutcome() {
    WriteHandle write = ana.start("commit", key);
    write.await();

    write.cancel();

    assertThat(write.await().outcome()).isEqualTo(Outcome.COMMITTED);
  }

  @Test
  void theLedgerAnswersForATerminatedWorkflow() {
    WriteHandle write = opened(ana.start("stall", key));
    workflow(write).terminate("by an operator");
    assertThat(write.await(Duration.ofMillis(500))).isEmpty();

    FAKES.ledger.put(write.id(), Samples.committed(write.id()));

    assertThat(write.await().outcome()).isEqualTo(Outcome.COMMITTED);
  }

  @Test
  void aWorkflowThatEndsBeforeItsEntryOpensChangedNothing() {
    WriteHandle terminated = ana.start("stall before opening", null);
    WriteHandle cancelled = ana.start("stall before opening", null);

    workflow(terminated).terminate("by an operator");
    workflow(cancelled).cancel();

    assertThat(failure(terminated::await).code()).isEqualTo(ErrorCode.NOT_FOUND);
    assertThat(failure(cancelled::await).code()).isEqualTo(ErrorCode.CANCELLED);
  }

  /** The test server has no reset, so this does what one does: end the run and start another. */
  @Test
  void aResetBeforeTheEntryOpensIsFollowedToItsNewRun() {
    WriteRequest request = request("ana", "stall before opening");
    String workflowId = WorkflowIds.of(request.operationId());
    String runId = new WriteStarter(client).start(request).getExecution().getRunId();
    WorkflowStub oldRun =
        client.newUntypedWorkflowStub(
            WorkflowTargetOptions.newBuilder().setWorkflowId(workflowId).setRunId(runId).build());
    oldRun.terminate("reset");
    WorkflowStub newRun =
        client.newUntypedWorkflowStub(
            "Write",
            WorkflowOptions.newBuilder()
                .setWorkflowId(workflowId)
                .setTaskQueue(TaskQueues.WRITES)
                .build());
    newRun.start(request);
    WriteTracker tracker =
        new WriteTracker(
            client, new StatusReader(client, request.actor()), request.operationId(), oldRun);
    WriteHandle write = new WriteHandle(client, tracker, request.operationId(), key, "");

    assertThat(write.await(Duration.ofSeconds(2))).isEmpty();
    newRun.signal("wake");
    assertThat(write.await().outcome()).isEqualTo(Outcome.COMMITTED);
  }

  @Test
  void anOperationGetsOneRunHoweverOftenItIsStarted() {
    WriteStarter starter = new WriteStarter(client);
    WriteRequest request = request("ana", "stall");

    WorkflowStub first = starter.start(request);
    WorkflowStub whileRunning = starter.start(request);
    first.signal("wake");
    Statement done = whileRunning.getResult(Statement.class);
    WorkflowStub afterwards = starter.start(request);

    assertThat(afterwards.describe().getExecution()).isEqualTo(first.getExecution());
    assertThat(afterwards.getResult(Statement.class)).isEqualTo(done);
  }

  @Test
  void anOperatorSeesWhoWritesButNoSql() {
    String principal = "a\n`[b]" + "😀".repeat(300);
    WorkflowStub workflow = new WriteStarter(client).start(request(principal, "commit"));
    workflow.getResult(Statement.class);

    WorkflowExecutionDescription seen = workflow.describe();

    assertThat(seen.getTypedSearchAttributes().get(SearchKeys.WORKSPACE)).isEqualTo("local");
    assertThat(seen.getTypedSearchAttributes().get(SearchKeys.PRINCIPAL))
        .startsWith("a\n`[b]😀")
        .hasSizeLessThanOrEqualTo(SearchKeys.MAX_LENGTH);
    assertThat(seen.getStaticSummary()).matches("Write by `a '\\[b](😀)+…` in `local`");
  }

  @Test
  void aRequestThatTemporalCannotHoldIsTooLarge() {
    String growsWhenEscaped = Character.toString(1).repeat(400_000);
    byte[] noise = new byte[5 << 19];
    new Random(1).nextBytes(noise);
    String doesNotShrink = "VALUES (CAST('" + Base64.getEncoder().encodeToString(noise);

    assertThat(failure(() -> ana.start(doesNotShrink, key))).hasMessageContaining("compressed");
    assertThat(ana.write(growsWhenEscaped, "other-" + key).outcome()).isEqualTo(Outcome.COMMITTED);
    assertThat(failure(() -> ana.start("x".repeat((1 << 20) + 1), key)).code())
        .isEqualTo(ErrorCode.TOO_LARGE);
    assertThat(ana.write("x".repeat(1 << 20), key).outcome()).isEqualTo(Outcome.COMMITTED);
  }

  @Test
  void aTemporalThatDoesNotAnswerIsUnavailableAndTheKeyIsNamed() throws IOException {
    try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Junction junction = Junction.connect("127.0.0.1:" + silent.getLocalPort())) {
      JunctionException e = failure(() -> junction.as("local", "ana").start("commit", key));

      assertThat(e.code()).isEqualTo(ErrorCode.UNAVAILABLE);
      assertThat(e.detail()).contains("Temporal", key);
    }
  }

  @Test
  void aClientWithAnotherConverterIsRejected() {
    WorkflowClient plain = WorkflowClient.newInstance(client.getWorkflowServiceStubs());

    assertThatThrownBy(() -> Junction.using(plain)).hasMessageContaining("Payloads.converter()");
  }

  private WriteRequest request(String principal, String script) {
    return new WriteRequest(
        UUID.randomUUID(), new Actor("local", principal), key, StatementRequest.of(script), "api");
  }

  private static WriteHandle opened(WriteHandle write) {
    await().until(() -> FAKES.ledger.containsKey(write.id()));
    return write;
  }

  private static WorkflowStub workflow(WriteHandle write) {
    return client.newUntypedWorkflowStub(WorkflowIds.of(write.id()));
  }

  private static JunctionException failure(Supplier<?> call) {
    return assertThrows(JunctionException.class, call::get);
  }
}
