package io.junction.starter;

import io.junction.client.Samples;
import io.junction.contract.Actor;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Statement;
import io.junction.protocol.WriteRequest;
import io.junction.workflows.Failures;
import io.junction.workflows.write.StatusWorkflow;
import io.junction.workflows.write.WriteWorkflow;
import io.temporal.workflow.Workflow;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** Stand-ins for the real workflows, over a ledger in memory. A write's SQL names its script. */
final class FakeWorkflows {
  final Map<UUID, Statement> ledger = new ConcurrentHashMap<>();
  final Map<UUID, WriteRequest> started = new ConcurrentHashMap<>();
  final Map<String, UUID> keys = new ConcurrentHashMap<>();

  final class Write implements WriteWorkflow {
    private boolean woken;
    private boolean cancelled;

    @Override
    public Statement write(WriteRequest request) {
      UUID id = request.operationId();
      String script = request.statement().sql();
      started.put(id, request);
      if (script.equals("refuse")) {
        throw Failures.refused(new JunctionException(ErrorCode.VERB_NOT_ALLOWED, "Not here."));
      } else if (script.equals("stall before opening")) {
        Workflow.await(() -> woken);
      }
      UUID holder = keys.computeIfAbsent(request.key(), key -> id);
      if (!holder.equals(id)) {
        return ledger.get(holder).asReplay();
      }
      ledger.put(id, Samples.running(id));
      Workflow.await(() -> woken || cancelled || !script.equals("stall"));
      if (cancelled) {
        return end(Samples.cancelled(id));
      }
      return end(
          script.equals("fail") ? Samples.failed(id, "Division by zero.") : Samples.committed(id));
    }

    @Override
    public void wake() {
      woken = true;
    }

    @Override
    public void commit() {}

    @Override
    public void cancel() {
      cancelled = true;
    }

    private Statement end(Statement statement) {
      ledger.put(statement.id(), statement);
      if (statement.error() != null) {
        throw Failures.ended(statement, statement.error());
      }
      return statement;
    }
  }

  final class Status implements StatusWorkflow {
    @Override
    public Statement status(Actor actor, UUID operationId, int waitSeconds) {
      Statement entry = ledger.get(operationId);
      if (entry == null) {
        throw Failures.refused(new JunctionException(ErrorCode.NOT_FOUND, "No such entry."));
      }
      return entry;
    }
  }
}
