package io.junction.worker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.commons.io.IOUtils.toInputStream;

import io.grpc.netty.shaded.io.grpc.netty.GrpcSslContexts;
import io.grpc.netty.shaded.io.netty.handler.ssl.SslContext;
import io.grpc.netty.shaded.io.netty.handler.ssl.SslContextBuilder;
import io.junction.worker.settings.Settings;
import io.junction.worker.settings.TemporalSettings;
import io.junction.worker.settings.WorkerSettings;
import io.junction.workflows.PayloadKeys;
import io.junction.workflows.Payloads;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowClientOptions;
import io.temporal.common.converter.DataConverter;
import io.temporal.serviceclient.WorkflowServiceStubs;
import io.temporal.serviceclient.WorkflowServiceStubsOptions;
import java.time.Duration;
import javax.net.ssl.SSLException;

/** Makes the client of Temporal that the settings describe. It connects on first use. */
final class TemporalConnection {
  private TemporalConnection() {}

  static WorkflowClient open(Settings settings) {
    WorkflowServiceStubsOptions.Builder options =
        WorkflowServiceStubsOptions.newBuilder()
            .setTarget(settings.get(WorkerSettings.TEMPORAL_ADDRESS))
            .setConnectionBackoffResetFrequency(Duration.ofSeconds(1));
    if (settings.get(TemporalSettings.TLS)) {
      options.setSslContext(tls(settings));
    }
    settings
        .find(TemporalSettings.SERVER_NAME)
        .ifPresent(
            name -> options.setChannelInitializer(channel -> channel.overrideAuthority(name)));
    settings.find(TemporalSettings.API_KEY).ifPresent(key -> options.addApiKey(key::text));
    return WorkflowClient.newInstance(
        WorkflowServiceStubs.newServiceStubs(options.build()),
        WorkflowClientOptions.newBuilder()
            .setNamespace(settings.get(WorkerSettings.TEMPORAL_NAMESPACE))
            .setDataConverter(converter(settings))
            .build());
  }

  private static DataConverter converter(Settings settings) {
    return settings
        .find(TemporalSettings.PAYLOAD_KEYS)
        .map(keys -> Payloads.converter(PayloadKeys.parse(keys.text())))
        .orElseGet(Payloads::converter);
  }

  private static SslContext tls(Settings settings) {
    SslContextBuilder tls = GrpcSslContexts.forClient();
    try {
      settings
          .find(TemporalSettings.CA_FILE)
          .ifPresent(pem -> tls.trustManager(toInputStream(pem, UTF_8)));
      settings
          .find(TemporalSettings.CERT_FILE)
          .ifPresent(
              pem ->
                  tls.keyManager(
                      toInputStream(pem, UTF_8),
                      toInputStream(settings.get(TemporalSettings.KEY_FILE).text(), UTF_8)));
      return tls.build();
    } catch (SSLException | IllegalArgumentException e) {
      throw new Settings.Invalid(
          "%s, %s or %s cannot be used: %s"
              .formatted(
                  TemporalSettings.KEY_FILE.key(),
                  TemporalSettings.CERT_FILE.key(),
                  TemporalSettings.CA_FILE.key(),
                  e.getMessage()));
    }
  }
}
