package io.junction.deployment;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.junction.lab.Lab;
import io.junction.local.Child;
import io.junction.local.Loopback;
import io.junction.local.faults.Faults;
import io.temporal.api.workflowservice.v1.RegisterNamespaceRequest;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Four workers from the unpacked archive, an API, a face and two for workflows, with a Spark
 * cluster and a Temporal namespace of their own. The lab lends PostgreSQL, Temporal, the REST
 * catalog and S3.
 */
final class Deployment implements AutoCloseable {
  static final String NAMESPACE = "deployment";
  static final String PAYLOAD_KEYS =
      "first:" + Base64.getEncoder().encodeToString("k".repeat(32).getBytes(UTF_8));

  /**
   * One worker.
   *
   * @param faults between the face and the Spark sessions that this worker opens
   */
  record Node(Child process, URI address, Faults faults) {}

  final Path archive;
  final Path sparkHome;
  final IdentityProvider identity = new IdentityProvider();
  final URI faceAddress = Loopback.http(Loopback.freePort());
  final SparkCluster spark;
  final Node face;
  final Node api;
  final List<Node> workflows;

  private final Lab lab;
  private final Path directory;
  private final TlsFront tls;

  /** Starts none of the processes. */
  Deployment(Lab lab, Path directory) throws IOException, GeneralSecurityException {
    this.lab = lab;
    this.directory = directory;
    archive = Shipped.archive(directory);
    sparkHome = lab.stack().directory().resolve("spark-cluster");
    spark = new SparkCluster(lab.stack(), archive, sparkHome, lab.s3().environment());
    tls = new TlsFront(directory);

    int temporalPort = URI.create("//" + lab.stack().temporalAddress()).getPort();
    Map<String, String> statements =
        Map.of(
            "JUNCTION_TEMPORAL_ADDRESS",
            "localhost:" + tls.before(temporalPort, true),
            "JUNCTION_TEMPORAL_NAMESPACE",
            NAMESPACE,
            "JUNCTION_TEMPORAL_TLS",
            "true",
            "JUNCTION_TEMPORAL_CA_FILE",
            tls.certificate.toString(),
            "JUNCTION_TEMPORAL_CERT_FILE",
            tls.certificate.toString(),
            "JUNCTION_TEMPORAL_KEY_FILE",
            tls.key.toString(),
            "JUNCTION_PAYLOAD_KEYS",
            PAYLOAD_KEYS,
            "JUNCTION_SPARK_URL",
            "sc://localhost:" + tls.before(spark.port, false) + "/;use_ssl=true",
            "JUNCTION_SPARK_TOKEN",
            spark.token,
            "JUNCTION_SPARK_CA_FILE",
            tls.certificate.toString());
    face =
        node(
            "face",
            "face",
            List.of(identity.settings(), Map.of("JUNCTION_FACE_PORT", "" + faceAddress.getPort())));
    api =
        node(
            "api",
            "api",
            List.of(
                identity.settings(),
                statements,
                Map.of("JUNCTION_ADMIN_TOKEN", lab.stack().adminToken())));
    workflows =
        Stream.of("workflows-1", "workflows-2")
            .map(name -> node(name, "workflows", List.of(statements)))
            .toList();
  }

  /** All four start together on a new namespace, and before Spark. */
  void start() {
    var unused =
        lab.temporal()
            .getWorkflowServiceStubs()
            .blockingStub()
            .registerNamespace(
                RegisterNamespaceRequest.newBuilder()
                    .setNamespace(NAMESPACE)
                    .setWorkflowExecutionRetentionPeriod(
                        com.google.protobuf.Duration.newBuilder().setSeconds(86_400))
                    .build());
    nodes().forEach(node -> node.process().launch());
    spark.start();
    nodes().forEach(node -> node.process().start());
  }

  List<Node> nodes() {
    return Stream.concat(Stream.of(api, face), workflows.stream()).toList();
  }

  /** Runs a client command of the archive, which must succeed. */
  String junction(String token, String... arguments) {
    return Command.run(
        directory,
        Map.of("JUNCTION_URL", api.address().toString(), "JUNCTION_TOKEN", token),
        Stream.concat(Stream.of(archive.resolve("junction")), Stream.of(arguments)).toArray());
  }

  private Node node(String name, String role, List<Map<String, String>> more) {
    int port = Loopback.freePort();
    Faults faults = new Faults();
    Map<String, String> settings = new TreeMap<>(lab.s3().workerSettings());
    settings.keySet().removeIf(key -> !key.startsWith("JUNCTION_"));
    more.forEach(settings::putAll);
    settings.put("JUNCTION_ROLES", role);
    settings.put("JUNCTION_API_PORT", "" + port);
    settings.put("JUNCTION_POSTGRES_URL", lab.stack().postgresUrl());
    settings.put("JUNCTION_UPSTREAM_URL", lab.upstreamAddress().toString());
    settings.put("JUNCTION_LOG_FORMAT", "json");
    if (!role.equals("face")) {
      settings.put("JUNCTION_FACE_URL", faults.proxyTo(faceAddress).toString());
    }
    Path file = directory.resolve(name + ".conf");
    try {
      Files.write(
          file, settings.entrySet().stream().map(s -> s.getKey() + "=" + s.getValue()).toList());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Program worker =
        new Program(
            directory,
            List.of(archive.resolve("junction").toString(), "worker", "--config", file.toString()),
            Map.of("JAVA_OPTS", Program.SHORT_LIVED, "AWS_EC2_METADATA_DISABLED", "true"),
            () -> Loopback.get(port, "/ready").isPresent());
    return new Node(lab.stack().add("deployed-" + name, worker), Loopback.http(port), faults);
  }

  @Override
  public void close() throws IOException {
    nodes().forEach(node -> node.process().kill());
    nodes().forEach(node -> node.faults().close());
    spark.processes().forEach(Child::kill);
    identity.close();
    tls.close();
  }
}
