package io.junction.deployment;

import static java.util.stream.Collectors.joining;

import io.junction.local.Child;
import io.junction.local.LocalStack;
import io.junction.local.Loopback;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** A standalone Spark cluster: a master, a worker that forks an executor, and Spark Connect. */
final class SparkCluster {
  final int port = Loopback.freePort();
  final String token = UUID.randomUUID().toString();

  private final Child master;
  private final Child worker;
  private final Child connect;

  /** Starts nothing. The executor inherits the storage's variables from the worker. */
  SparkCluster(LocalStack stack, Path archive, Path home, Map<String, String> storage)
      throws IOException {
    Files.createDirectories(home.resolve("jars"));
    Map<String, String> environment = new HashMap<>(storage);
    environment.put("SPARK_HOME", home.toString());
    environment.put("SPARK_SCALA_VERSION", "2.13");
    environment.put("SPARK_LOCAL_IP", Loopback.HOST);
    environment.put("SPARK_LOCAL_HOSTNAME", Loopback.HOST);
    environment.put("SPARK_LOCAL_DIRS", home.toString());
    environment.put("SPARK_CONNECT_AUTHENTICATE_TOKEN", token);
    int masterPort = Loopback.freePort();
    int workerPort = Loopback.freePort();
    String url = "spark://" + Loopback.HOST + ":" + masterPort;
    environment.put(
        "JAVA_OPTS",
        Stream.of(
                "master=" + url,
                "master.rest.enabled=false",
                "executor.memory=768m",
                "executor.extraJavaOptions=-XX:TieredStopAtLevel=1",
                "sql.shuffle.partitions=1",
                "driver.host=" + Loopback.HOST,
                "driver.bindAddress=" + Loopback.HOST,
                "connect.grpc.binding.address=" + Loopback.HOST,
                "connect.grpc.binding.port=" + port,
                "ui.enabled=false")
            .collect(joining(" -Dspark.", Program.SHORT_LIVED + " -Dspark.", "")));
    BiFunction<String, Integer, Program> spark =
        (arguments, listening) ->
            new Program(
                home,
                Stream.concat(
                        Stream.of(archive.resolve("deploy/spark-class").toString()),
                        Stream.of(("org.apache.spark." + arguments).split(" ", -1)))
                    .toList(),
                environment,
                () -> Loopback.accepts(listening));
    master =
        stack.add(
            "spark-master", spark.apply("deploy.master.Master " + listen(masterPort), masterPort));
    worker =
        stack.add(
            "spark-worker",
            spark.apply(
                "deploy.worker.Worker " + listen(workerPort) + " --cores 2 --memory 1g " + url,
                workerPort));
    connect =
        stack.add("spark-connect", spark.apply("sql.connect.service.SparkConnectServer", port));
  }

  /** The master comes first: whoever misses it waits up to 20 seconds before asking again. */
  void start() {
    master.start();
    worker.launch();
    connect.start();
    worker.start();
  }

  List<Child> processes() {
    return List.of(connect, worker, master);
  }

  /** The logs of the executors that the worker has forked. */
  static List<Path> executorLogs(Path home) throws IOException {
    try (Stream<Path> files = Files.walk(home.resolve("work"))) {
      return files.filter(file -> file.endsWith("stderr")).toList();
    }
  }

  private static String listen(int port) {
    return "--host %s --port %d --webui-port %d"
        .formatted(Loopback.HOST, port, Loopback.freePort());
  }
}
