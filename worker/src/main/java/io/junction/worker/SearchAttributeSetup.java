package io.junction.worker;

import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.junction.temporal.SearchKeys;
import io.temporal.api.operatorservice.v1.AddSearchAttributesRequest;
import io.temporal.api.operatorservice.v1.ListSearchAttributesRequest;
import io.temporal.api.operatorservice.v1.OperatorServiceGrpc;
import io.temporal.api.workflowservice.v1.CountWorkflowExecutionsRequest;
import io.temporal.client.WorkflowClient;
import io.temporal.serviceclient.WorkflowServiceStubs;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** Adds Junction's search attributes to the namespace. No write starts without them. */
final class SearchAttributeSetup {
  private static final Set<Status.Code> REFUSALS =
      Set.of(Status.Code.PERMISSION_DENIED, Status.Code.UNAUTHENTICATED, Status.Code.UNIMPLEMENTED);

  private final WorkflowServiceStubs service;
  private final String namespace;

  SearchAttributeSetup(WorkflowClient client) {
    service = client.getWorkflowServiceStubs();
    namespace = client.getOptions().getNamespace();
  }

  /** A hosted Temporal refuses the operator API, so there they must exist already. */
  void ensure() {
    try {
      addMissing();
    } catch (StatusRuntimeException e) {
      if (!REFUSALS.contains(e.getStatus().getCode())) {
        throw e;
      }
      List<String> missing =
          SearchKeys.all().stream()
              .map(key -> key.getName())
              .filter(name -> !usable(name))
              .toList();
      if (!missing.isEmpty()) {
        throw new IllegalStateException(
            "The namespace %s lacks the search attributes %s, and Temporal does not let this worker add them (%s). Add them, with the type Keyword."
                .formatted(namespace, missing, e.getStatus().getCode()));
      }
    }
  }

  private void addMissing() {
    // This channel sends the API key, which the raw one would not.
    var operator =
        OperatorServiceGrpc.newBlockingStub(service.blockingStub().getChannel())
            .withDeadlineAfter(30, TimeUnit.SECONDS);
    var list = ListSearchAttributesRequest.newBuilder().setNamespace(namespace).build();
    Set<String> known = operator.listSearchAttributes(list).getCustomAttributesMap().keySet();
    AddSearchAttributesRequest.Builder missing =
        AddSearchAttributesRequest.newBuilder().setNamespace(namespace);
    SearchKeys.all().stream()
        .filter(key -> !known.contains(key.getName()))
        .forEach(key -> missing.putSearchAttributes(key.getName(), key.getValueType()));
    if (missing.getSearchAttributesCount() > 0) {
      var unused = operator.addSearchAttributes(missing.build());
    }
  }

  private boolean usable(String name) {
    var count = CountWorkflowExecutionsRequest.newBuilder().setNamespace(namespace);
    try {
      var unused =
          service.blockingStub().countWorkflowExecutions(count.setQuery(name + " = '-'").build());
      return true;
    } catch (StatusRuntimeException e) {
      if (e.getStatus().getCode() != Status.Code.INVALID_ARGUMENT) {
        throw e;
      }
      return false;
    }
  }
}
