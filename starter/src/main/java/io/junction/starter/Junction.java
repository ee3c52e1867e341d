package io.junction.starter;

import io.junction.contract.Actor;
import io.junction.contract.JunctionException;
import io.junction.contract.StatementRequest;
import io.junction.workflows.PayloadKeys;
import io.junction.workflows.Payloads;
import io.temporal.api.common.v1.Payload;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowClientOptions;
import io.temporal.common.converter.DataConverter;
import io.temporal.payload.codec.PayloadCodec;
import io.temporal.serviceclient.WorkflowServiceStubs;
import io.temporal.serviceclient.WorkflowServiceStubsOptions;
import java.util.List;

/**
 * Starts writes directly on Temporal. It is for trusted backends: whoever reaches Temporal can name
 * any principal.
 *
 * <pre>{@code
 * try (Junction junction = Junction.connect("127.0.0.1:7233")) {
 *   Statement done = junction.as("local", "ana").write("INSERT INTO t VALUES (1)", "order-1");
 * }
 * }</pre>
 */
public final class Junction implements AutoCloseable {
  private final WorkflowClient client;
  private final boolean ownsConnection;

  private Junction(WorkflowClient client, boolean ownsConnection) {
    this.client = client;
    this.ownsConnection = ownsConnection;
  }

  /** For the default namespace of the Temporal server at {@code host:port}. */
  public static Junction connect(String address) {
    return connect(address, "default");
  }

  /** The connection is made by the first call that needs it. */
  public static Junction connect(String address, String namespace) {
    return connect(address, namespace, Payloads.converter());
  }

  /** For a deployment that encrypts its histories. The keys are those of its workers. */
  public static Junction connect(String address, String namespace, PayloadKeys keys) {
    return connect(address, namespace, Payloads.converter(keys));
  }

  private static Junction connect(String address, String namespace, DataConverter converter) {
    WorkflowServiceStubs service =
        WorkflowServiceStubs.newServiceStubs(
            WorkflowServiceStubsOptions.newBuilder().setTarget(address).build());
    WorkflowClientOptions options =
        WorkflowClientOptions.newBuilder()
            .setNamespace(namespace)
            .setDataConverter(converter)
            .build();
    return new Junction(WorkflowClient.newInstance(service, options), true);
  }

  /**
   * On the caller's own client, which must use a converter from {@link Payloads} and stays open.
   */
  public static Junction using(WorkflowClient client) {
    StatementRequest probe = StatementRequest.of("");
    DataConverter converter = client.getOptions().getDataConverter();
    List<Payload> written = converter.toPayload(probe).stream().toList();
    List<Payload> plain = converter instanceof PayloadCodec codec ? codec.decode(written) : written;
    // With another converter the workers would read a request with fields missing.
    if (!plain.equals(Payloads.converter().toPayload(probe).stream().toList())) {
      throw new IllegalArgumentException(
          "Build the WorkflowClient with setDataConverter(Payloads.converter()).");
    }
    return new Junction(client, false);
  }

  public Caller as(String workspace, String principal) {
    if (workspace.isBlank() || principal.isBlank()) {
      throw JunctionException.invalid("A write needs the names of a workspace and a principal.");
    }
    return new Caller(client, new Actor(workspace, principal));
  }

  /** Closes the connection that {@code connect} made. Writes that were started go on. */
  @Override
  public void close() {
    if (ownsConnection) {
      client.getWorkflowServiceStubs().shutdownNow();
    }
  }
}
