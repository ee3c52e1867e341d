package io.junction.local;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** One worker of the stack. It keeps its ports across restarts and changes of settings. */
public final class LocalWorker {
  private static final List<String> FLAGS =
      List.of(
          "-Xmx512m",
          // Most of a write's code runs once for it, and would stay interpreted for 200 writes.
          "-XX:Tier3InvocationThreshold=40",
          "-XX:Tier3MinInvocationThreshold=20",
          "-XX:Tier0InvokeNotifyFreqLog=5",
          "--add-opens=java.base/java.nio=ALL-UNNAMED",
          "-Dio.netty.tryReflectionSetAccessible=true");

  private final int apiPort;
  private final int facePort;
  private final int sqlPort;
  private final LocalStack stack;
  private final Child process;
  private volatile Map<String, String> settings = Map.of();

  LocalWorker(LocalStack stack, String name, int apiPort, int facePort, int sqlPort) {
    this.stack = stack;
    this.apiPort = apiPort;
    this.facePort = facePort;
    this.sqlPort = sqlPort;
    this.process = stack.add(name, new WorkerServer());
  }

  public URI api() {
    return Loopback.http(apiPort);
  }

  public URI face() {
    return Loopback.http(facePort);
  }

  public int sqlPort() {
    return sqlPort;
  }

  /** The SQL port as {@code host:port}. */
  public String sqlAddress() {
    return Loopback.HOST + ":" + sqlPort;
  }

  public Child process() {
    return process;
  }

  public Map<String, String> settings() {
    return settings;
  }

  /** Sets the {@code JUNCTION_*} variables of its later starts, over those that wire it up. */
  public void configure(Map<String, String> variables) {
    settings = Map.copyOf(variables);
  }

  private static List<String> flags() {
    List<String> flags = new ArrayList<>(FLAGS);
    if (Runtime.getRuntime().availableProcessors() <= 2) {
      // G1's threads would take a core from Spark.
      flags.add("-XX:+UseSerialGC");
    }
    // Tests restart workers often. The first that stops cleanly archives its classes for the rest.
    String archive = System.getProperty("junction.worker-classes");
    if (archive != null) {
      boolean made = Files.exists(Path.of(archive));
      flags.add((made ? "-XX:SharedArchiveFile=" : "-XX:ArchiveClassesAtExit=") + archive);
      flags.add("-Xlog:cds*=off");
    }
    return flags;
  }

  private final class WorkerServer implements ServerProgram {
    @Override
    public ProcessBuilder command() throws IOException {
      ProcessBuilder command =
          Programs.java(flags(), Build.classPath("worker"), "io.junction.worker.WorkerMain");
      Map<String, String> environment = command.environment();
      environment.put("JUNCTION_POSTGRES_URL", stack.postgresUrl());
      environment.put("JUNCTION_TEMPORAL_ADDRESS", stack.temporalAddress());
      environment.put("JUNCTION_TEMPORAL_UI_URL", stack.temporalUi().toString());
      environment.put("JUNCTION_SPARK_URL", stack.sparkUrl());
      environment.put("JUNCTION_WAREHOUSE", stack.warehouse().toString());
      environment.put("JUNCTION_ADMIN_TOKEN", stack.adminToken());
      environment.put("JUNCTION_ENGINE_CLASSPATH_FILE", Build.engineClassPathFile().toString());
      environment.put("JUNCTION_API_PORT", Integer.toString(apiPort));
      environment.put("JUNCTION_FACE_PORT", Integer.toString(facePort));
      environment.put("JUNCTION_ROLES", "api,face,workflows,sql");
      // Opening the API to the network with JUNCTION_HOST does not open this port too.
      environment.put("JUNCTION_SQL_HOST", Loopback.HOST);
      environment.put("JUNCTION_SQL_PORT", Integer.toString(sqlPort));
      environment.putAll(settings);
      return command;
    }

    @Override
    public boolean ready() {
      return Loopback.get(apiPort, "/ready").isPresent();
    }

    /** A worker drains for up to 30 s. */
    @Override
    public Duration stopTimeout() {
      return Duration.ofSeconds(35);
    }
  }
}
