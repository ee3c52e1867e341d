package io.junction.service.maintenance;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.github.resilience4j.retry.Retry;
import io.github.resilience4j.retry.RetryConfig;
import io.junction.commit.storage.S3Access;
import io.junction.commit.storage.Storage;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

/** Clean on MinIO. It is skipped on a machine without that program, and fails there in CI. */
class CleanOnS3Test extends CleanContract {
  @TempDir static Path directory;
  private static Process minio;
  private static CleanLake lake;

  @BeforeAll
  static void start() throws IOException {
    Optional<Path> program = findMinio();
    assumeTrue(
        program.isPresent() || Boolean.parseBoolean(System.getenv("CI")),
        "The program minio is not installed. .ci/run installs it.");
    String address = freeAddress();
    String secret = UUID.randomUUID().toString();
    Files.createDirectories(directory.resolve("data/lake"));
    ProcessBuilder command =
        new ProcessBuilder(
                program.orElseThrow().toString(),
                "server",
                "--address=" + address,
                "--console-address=" + freeAddress(),
                "--certs-dir=" + directory.resolve("certs"),
                directory.resolve("data").toString())
            .redirectErrorStream(true)
            .redirectOutput(directory.resolve("log").toFile());
    command.environment().keySet().removeIf(name -> name.startsWith("MINIO_"));
    command
        .environment()
        .putAll(
            Map.of(
                "MINIO_ROOT_USER", "junction",
                "MINIO_ROOT_PASSWORD", secret,
                "MINIO_BROWSER", "off",
                "MINIO_UPDATE", "off",
                "MINIO_CALLHOME_ENABLE", "off",
                "MINIO_CI_CD", "on"));
    minio = command.start();

    S3Access access =
        new S3Access(
            "us-east-1", URI.create("http://" + address), true, S3Access.key("junction", secret));
    Storage storage = new Storage("s3://lake/warehouse", access);
    Retry.of("minio", RetryConfig.custom().maxAttempts(100).build()).executeRunnable(storage::ping);
    lake = new CleanLake(storage);
  }

  @AfterAll
  static void stop() throws IOException, InterruptedException {
    if (minio != null) {
      minio.destroyForcibly().waitFor();
    }
    if (lake != null) {
      lake.close();
    }
  }

  @Override
  CleanLake lake() {
    return lake;
  }

  @Override
  List<String> spellingsOf(String location) {
    return Stream.of("s3a:", "s3n:", "S3:").map(scheme -> location.replace("s3:", scheme)).toList();
  }

  private static Optional<Path> findMinio() {
    Map<String, String> variables = System.getenv();
    String cache = variables.getOrDefault("XDG_CACHE_HOME", variables.get("HOME") + "/.cache");
    return Stream.concat(
            Pattern.compile(File.pathSeparator).splitAsStream(variables.get("PATH")),
            Stream.of(cache + "/junction/ci-tools/bin"))
        .map(place -> Path.of(place, "minio"))
        .filter(Files::isExecutable)
        .findFirst();
  }

  private static String freeAddress() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return "127.0.0.1:" + socket.getLocalPort();
    }
  }
}
