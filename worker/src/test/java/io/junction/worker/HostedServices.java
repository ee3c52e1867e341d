package io.junction.worker;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.grpc.HandlerRegistry;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.ServerCall;
import io.grpc.ServerCredentials;
import io.grpc.ServerMethodDefinition;
import io.grpc.Status;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ServerCalls;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.connect.proto.AnalyzePlanResponse;

/**
 * A gRPC server on loopback that answers a worker's first calls as a hosted Temporal or Spark
 * would: it wants a bearer token, and refuses Temporal's operator API.
 */
final class HostedServices implements AutoCloseable {
  static final String TOKEN = "c2VjcmV0LWtleQ==";

  private static final MethodDescriptor.Marshaller<byte[]> BYTES =
      new MethodDescriptor.Marshaller<>() {
        @Override
        public InputStream stream(byte[] value) {
          return new ByteArrayInputStream(value);
        }

        @Override
        public byte[] parse(InputStream stream) {
          try {
            return stream.readAllBytes();
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        }
      };

  final Set<String> missingAttributes = ConcurrentHashMap.newKeySet();
  final Set<String> namespacesNamed = ConcurrentHashMap.newKeySet();

  private final io.grpc.Server server;

  HostedServices(ServerCredentials credentials) throws IOException {
    server =
        NettyServerBuilder.forAddress(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), credentials)
            .fallbackHandlerRegistry(
                new HandlerRegistry() {
                  @Override
                  public ServerMethodDefinition<?, ?> lookupMethod(String name, String authority) {
                    return ServerMethodDefinition.create(
                        MethodDescriptor.newBuilder(BYTES, BYTES)
                            .setType(MethodDescriptor.MethodType.UNARY)
                            .setFullMethodName(name)
                            .build(),
                        HostedServices.this::serve);
                  }
                })
            .build()
            .start();
  }

  int port() {
    return server.getPort();
  }

  private ServerCall.Listener<byte[]> serve(ServerCall<byte[], byte[]> call, Metadata headers) {
    String method = call.getMethodDescriptor().getFullMethodName();
    Optional.ofNullable(header(headers, "temporal-namespace")).ifPresent(namespacesNamed::add);
    return ServerCalls.<byte[], byte[]>asyncUnaryCall(
            (request, answer) -> {
              if (!("Bearer " + TOKEN).equals(header(headers, "authorization"))) {
                answer.onError(Status.UNAUTHENTICATED.asException());
              } else if (method.contains("OperatorService")) {
                answer.onError(Status.PERMISSION_DENIED.asException());
              } else if (missingAttributes.stream()
                  .anyMatch(new String(request, UTF_8)::contains)) {
                answer.onError(Status.INVALID_ARGUMENT.asException());
              } else {
                answer.onNext(method.endsWith("/AnalyzePlan") ? sparkVersion() : new byte[0]);
                answer.onCompleted();
              }
            })
        .startCall(call, headers);
  }

  private static byte[] sparkVersion() {
    return AnalyzePlanResponse.newBuilder()
        .setSparkVersion(AnalyzePlanResponse.SparkVersion.newBuilder().setVersion("4.1.0"))
        .build()
        .toByteArray();
  }

  private static String header(Metadata headers, String name) {
    return headers.get(Metadata.Key.of(name, Metadata.ASCII_STRING_MARSHALLER));
  }

  @Override
  public void close() {
    server.shutdownNow();
  }
}
