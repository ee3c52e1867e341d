package io.junction.local;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A Spark Connect server with Junction's plugin. Clients set their catalogs per session. */
final class SparkServer implements ServerProgram {
  private static final List<String> OPENED_PACKAGES =
      List.of(
          "java.lang",
          "java.lang.invoke",
          "java.lang.reflect",
          "java.io",
          "java.net",
          "java.nio",
          "java.util",
          "java.util.concurrent",
          "java.util.concurrent.atomic",
          "jdk.internal.ref",
          "sun.nio.ch",
          "sun.nio.cs",
          "sun.util.calendar");

  private final DataDirectory directory;
  private final int port;
  private final String token;
  private volatile List<String> overrides = List.of();

  SparkServer(DataDirectory directory, int port, String token) {
    this.directory = directory;
    this.port = port;
    this.token = token;
  }

  /** Given a token, Spark's client insists on TLS for every host but one spelled localhost. */
  String url() {
    return "sc://localhost:%d/;token=%s".formatted(port, token);
  }

  void configure(List<String> settings) {
    overrides = List.copyOf(settings);
  }

  @Override
  public ProcessBuilder command() throws IOException {
    // Spark keeps nothing here that a later run needs, and a killed run cleans nothing up.
    DataDirectory.deleteTree(directory.root().resolve("spark/scratch"));
    Path scratch = directory.directory("spark/scratch");

    List<String> flags =
        new ArrayList<>(
            List.of(
                "-Xms512m",
                "-Xmx2g",
                // The parser and the analyzer recurse once for each level of an expression.
                "-Xss16m",
                "-XX:+UseParallelGC",
                "-XX:+ExitOnOutOfMemoryError",
                "-Dio.netty.tryReflectionSetAccessible=true",
                "-Djava.io.tmpdir=" + scratch,
                "-Dlog4j2.configurationFile=classpath:junction-log4j2.properties",
                "-Duser.timezone=UTC"));
    OPENED_PACKAGES.forEach(name -> flags.add("--add-opens=java.base/" + name + "=ALL-UNNAMED"));
    settings().forEach(setting -> flags.add("-Dspark." + setting));
    overrides.forEach(setting -> flags.add("-D" + setting));

    String plugin = Build.jar("spark-plugin") + File.pathSeparator;
    String classPath = plugin + Files.readString(Build.engineClassPathFile()).strip();
    ProcessBuilder command =
        Programs.java(flags, classPath, "org.apache.spark.sql.connect.service.SparkConnectServer");
    command.environment().keySet().removeIf(name -> name.matches("(SPARK|HADOOP)_.*"));
    command.environment().put("SPARK_LOCAL_IP", Loopback.HOST);
    command.environment().put("SPARK_CONNECT_AUTHENTICATE_TOKEN", token);
    return command.directory(scratch.toFile());
  }

  @Override
  public boolean ready() {
    return Loopback.accepts(port);
  }

  private List<String> settings() {
    int cores = Runtime.getRuntime().availableProcessors();
    return List.of(
        // More slots than a small machine has cores, so that one slow statement blocks no other.
        "master=local[" + Math.max(8, cores) + "]",
        "default.parallelism=" + cores,
        "sql.shuffle.partitions=" + cores,
        "driver.host=" + Loopback.HOST,
        "driver.bindAddress=" + Loopback.HOST,
        "connect.grpc.binding.address=" + Loopback.HOST,
        "connect.grpc.binding.port=" + port,
        "connect.grpc.port.maxRetries=0",
        "plugins=io.junction.spark.JunctionPlugin",
        "sql.catalogImplementation=in-memory",
        "sql.session.timeZone=UTC",
        "ui.enabled=false",
        // Spark keeps this history in memory even without a UI.
        "ui.retainedJobs=50",
        "ui.retainedStages=50",
        "ui.retainedTasks=500",
        "sql.ui.retainedExecutions=50");
  }
}
