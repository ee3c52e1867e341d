package io.junction.lab;

import static java.util.Map.entry;

import io.junction.local.Loopback;
import io.junction.local.ServerProgram;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.S3Object;

/** MinIO on loopback, with one bucket and one key. It needs the program {@code minio}. */
public final class S3Server implements ServerProgram {
  public static final String BUCKET = "lake";
  public static final String WAREHOUSE = "s3://" + BUCKET + "/warehouse";

  /** The setting of a {@link Setup} that puts a lab's new tables here. */
  public static final String SETTING = "JUNCTION_WAREHOUSE=" + WAREHOUSE;

  private static final String REGION = "us-east-1";
  private static final String KEY_ID = "junction";

  private final int port = Loopback.freePort();
  private final String secret = UUID.randomUUID().toString();
  private final Path directory;

  /** Starts nothing: {@link LocalStack#add} makes a child of it. */
  public S3Server(Path directory) {
    this.directory = directory;
  }

  public URI address() {
    return Loopback.http(port);
  }

  /** What a worker needs to keep its tables here. */
  public Map<String, String> workerSettings() {
    return Map.of(
        "JUNCTION_WAREHOUSE", WAREHOUSE,
        "JUNCTION_S3_ENDPOINT", address().toString(),
        "JUNCTION_S3_REGION", REGION,
        "JUNCTION_S3_ACCESS_KEY_ID", KEY_ID,
        "JUNCTION_S3_SECRET_ACCESS_KEY", secret,
        "AWS_EC2_METADATA_DISABLED", "true");
  }

  /** The variables that give a process, such as Spark's driver or an executor, the key. */
  public Map<String, String> environment() {
    return Map.of(
        "AWS_ENDPOINT_URL", address().toString(),
        "AWS_REGION", REGION,
        "AWS_ACCESS_KEY_ID", KEY_ID,
        "AWS_SECRET_ACCESS_KEY", secret,
        "AWS_EC2_METADATA_DISABLED", "true");
  }

  /** The properties with which an Iceberg catalog reaches both local files and this server. */
  public Map<String, String> catalogProperties() {
    return Map.ofEntries(
        entry("io-impl", "org.apache.iceberg.io.ResolvingFileIO"),
        entry("s3.endpoint", address().toString()),
        entry("s3.path-style-access", "true"),
        entry("client.region", REGION),
        entry("s3.access-key-id", KEY_ID),
        entry("s3.secret-access-key", secret));
  }

  /** A client with the key, which the caller closes. */
  public S3Client client() {
    return S3Client.builder()
        .endpointOverride(address())
        .forcePathStyle(true)
        .region(Region.of(REGION))
        .credentialsProvider(
            StaticCredentialsProvider.create(AwsBasicCredentials.create(KEY_ID, secret)))
        .build();
  }

  /** The keys of the bucket that start with a prefix, in order. */
  public List<String> keys(String prefix) {
    try (S3Client s3 = client()) {
      var pages = s3.listObjectsV2Paginator(list -> list.bucket(BUCKET).prefix(prefix));
      return pages.contents().stream().map(S3Object::key).toList();
    }
  }

  @Override
  public ProcessBuilder command() throws IOException {
    // To MinIO, a directory of its drive is a bucket.
    Files.createDirectories(directory.resolve("data").resolve(BUCKET));
    ProcessBuilder command =
        new ProcessBuilder(
            Tools.get("minio").toString(),
            "server",
            "--quiet",
            "--address=" + Loopback.HOST + ":" + port,
            "--console-address=" + Loopback.HOST + ":" + Loopback.freePort(),
            "--certs-dir=" + directory.resolve("certs"),
            directory.resolve("data").toString());
    Map<String, String> environment = command.environment();
    environment.keySet().removeIf(name -> name.startsWith("MINIO_"));
    environment.put("MINIO_ROOT_USER", KEY_ID);
    environment.put("MINIO_ROOT_PASSWORD", secret);
    environment.put("MINIO_BROWSER", "off");
    environment.put("MINIO_UPDATE", "off");
    environment.put("MINIO_CALLHOME_ENABLE", "off");
    // Or it would refuse a drive on the root file system.
    environment.put("MINIO_CI_CD", "on");
    return command;
  }

  @Override
  public boolean ready() {
    return Loopback.get(port, "/minio/health/cluster").isPresent();
  }
}
