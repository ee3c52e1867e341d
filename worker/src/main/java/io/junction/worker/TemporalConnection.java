package io.junction.worker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.commons.io.IOUtils.toInputStream;

import io.grpc.netty.shaded.io.grpc.netty.GrpcSslContexts;
import io.grpc.netty.shaded.io.netty.handler.ssl.SslContext;
import io.grpc.netty.shaded.io.netty.handler.ssl.SslContextBuilder;
import io.junction.ledger.access.Secret;
import io.junction.worker.settings.Settings;
import io.junction.worker.settings.TemporalSettings;
import io.junction.workflows.PayloadKeys;
import io.junction.workflows.Payloads;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowClientOptions;
import io.temporal.common.converter.DataConverter;
import io.temporal.serviceclient.GrpcCompression;
import io.temporal.serviceclient.WorkflowServiceStubs;
import io.temporal.serviceclient.WorkflowServiceStubsOptions;
import java.time.Duration;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Makes the client of Temporal that the settings describe. It connects on first use. */
final class TemporalConnection {
  private TemporalConnection() {}

  static WorkflowClient open(Settings settings) {
    TemporalSettings security = settings.temporal;
    WorkflowServiceStubsOptions.Builder options =
        WorkflowServiceStubsOptions.newBuilder()
            .setTarget(settings.temporalAddress)
            // A write's messages are small, and compressing each costs more than it saves.
            .setGrpcCompression(GrpcCompression.NONE)
            .setConnectionBackoffResetFrequency(Duration.ofSeconds(1));
    if (security.tls) {
      options.setSslContext(tls(security));
    }
    if (security.serverName != null) {
      options.setChannelInitializer(channel -> channel.overrideAuthority(security.serverName));
    }
    if (security.apiKey != null) {
      options.addApiKey(security.apiKey::text);
    }
    return WorkflowClient.newInstance(
        WorkflowServiceStubs.newServiceStubs(options.build()),
        WorkflowClientOptions.newBuilder()
            .setNamespace(settings.temporalNamespace)
            .setDataConverter(converter(security.payloadKeys))
            .build());
  }

  private static DataConverter converter(@Nullable Secret keys) {
    return keys == null ? Payloads.converter() : Payloads.converter(PayloadKeys.parse(keys.text()));
  }

  private static SslContext tls(TemporalSettings security) {
    SslContextBuilder tls = GrpcSslContexts.forClient();
    try {
      if (security.caFile != null) {
        tls.trustManager(toInputStream(security.caFile, UTF_8));
      }
      if (security.certFile != null && security.keyFile != null) {
        tls.keyManager(
            toInputStream(security.certFile, UTF_8), toInputStream(security.keyFile.text(), UTF_8));
      }
      return tls.build();
    } catch (SSLException | IllegalArgumentException e) {
      throw new Settings.Invalid(
          "JUNCTION_TEMPORAL_KEY_FILE, JUNCTION_TEMPORAL_CERT_FILE or JUNCTION_TEMPORAL_CA_FILE cannot be used: "
              + e.getMessage());
    }
  }
}
