package io.junction.client;

import io.junction.contract.OperationRequests;
import io.junction.contract.Statement;
import java.util.UUID;

/** Ledger entries for writes that another engine makes. */
public final class OperationsApi {
  private static final String OPERATIONS = "/v1/operations";

  private final Transport transport;

  OperationsApi(Transport transport) {
    this.transport = transport;
  }

  /** Opens an operation and claims its table. Only this answer holds the credential. */
  public Statement open(OperationRequests.Open request) {
    return transport.send(HttpCall.post(OPERATIONS, request), Statement.class);
  }

  /** Opens an attributable operation with a claim of the default length. */
  public Statement open(String table) {
    return open(new OperationRequests.Open(table, null, null));
  }

  public Statement renew(UUID id) {
    return transport.send(HttpCall.post(OPERATIONS + "/" + id + "/renew", null), Statement.class);
  }

  public Statement close(UUID id, OperationRequests.Close request) {
    return transport.send(
        HttpCall.post(OPERATIONS + "/" + id + "/close", request), Statement.class);
  }
}
