package io.junction.engine.spark;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.junction.ledger.access.Secret;
import java.io.ByteArrayInputStream;
import org.apache.commons.io.function.Uncheck;
import org.apache.spark.sql.connect.client.SparkConnectClient;
import org.jspecify.annotations.Nullable;
import org.sparkproject.io.grpc.ChannelCredentials;
import org.sparkproject.io.grpc.Grpc;
import org.sparkproject.io.grpc.ManagedChannel;
import org.sparkproject.io.grpc.Metadata;
import org.sparkproject.io.grpc.TlsChannelCredentials;
import org.sparkproject.io.grpc.stub.MetadataUtils;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Where Spark Connect is, and how each side proves itself.
 *
 * @param url a connection string such as {@code sc://host:15002/;use_ssl=true;token=…}
 * @param token in place of one in the connection string, which cannot hold {@code =} or {@code ;}
 * @param authorities certificates in PEM that vouch for the server, in place of the JVM's
 */
public record SparkAddress(String url, @Nullable Secret token, @Nullable String authorities) {
  ManagedChannel channel() {
    SparkConnectClient.Builder builder =
        SparkConnectClient.builder().connectionString(url).userAgent("junction");
    if (token != null) {
      builder.token(token.text());
    }
    SparkConnectClient.Configuration client = builder.configuration();
    if (authorities == null) {
      return client.createChannel();
    }
    // Spark's client can trust only what the whole JVM trusts.
    Metadata headers = new Metadata();
    CollectionConverters.asJava(client.metadata())
        .forEach((name, value) -> headers.put(header(name), value));
    if (client.token().isDefined()) {
      headers.put(header("authorization"), "Bearer " + client.token().get());
    }
    return Grpc.newChannelBuilderForAddress(client.host(), client.port(), trusting(authorities))
        .intercept(MetadataUtils.newAttachHeadersInterceptor(headers))
        .maxInboundMessageSize(client.grpcMaxMessageSize())
        .build();
  }

  private static ChannelCredentials trusting(String authorities) {
    ByteArrayInputStream pem = new ByteArrayInputStream(authorities.getBytes(UTF_8));
    return Uncheck.get(() -> TlsChannelCredentials.newBuilder().trustManager(pem)).build();
  }

  private static Metadata.Key<String> header(String name) {
    return Metadata.Key.of(name, Metadata.ASCII_STRING_MARSHALLER);
  }

  @Override
  public String toString() {
    return "SparkAddress[hidden]";
  }
}
