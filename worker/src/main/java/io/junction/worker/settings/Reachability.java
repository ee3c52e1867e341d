package io.junction.worker.settings;

import java.net.URI;
import java.util.ArrayList;
import java.util.List;

/** Checks that the listeners, the face and Spark can reach each other as the settings have it. */
final class Reachability {
  private Reachability() {}

  static List<String> faults(Settings settings) {
    List<String> faults = new ArrayList<>();
    if (settings.plays(WorkerRole.FACE)
        && settings.get(WorkerSettings.API_PORT).equals(settings.get(WorkerSettings.FACE_PORT))) {
      faults.add(
          WorkerSettings.FACE_PORT.key()
              + " must differ from "
              + WorkerSettings.API_PORT.key()
              + ".");
    }
    if (!settings.runsStatements()) {
      return faults;
    }
    String spark = settings.get(WorkerSettings.SPARK_URL);
    if (settings.has(WorkerSettings.SPARK_CA_FILE) && !spark.contains(";use_ssl=true")) {
      faults.add(
          WorkerSettings.SPARK_CA_FILE.key()
              + " needs ;use_ssl=true in "
              + WorkerSettings.SPARK_URL.key()
              + ".");
    }
    if (settings.has(WorkerSettings.SPARK_TOKEN) && spark.contains(";token=")) {
      faults.add(
          WorkerSettings.SPARK_TOKEN.key()
              + " is set, and "
              + WorkerSettings.SPARK_URL.key()
              + " has a token too. Keep one.");
    }
    if (!settings.has(WorkerSettings.FACE_URL)) {
      String host = settings.get(WorkerSettings.HOST);
      boolean onlyHere = Formats.isLoopback(host) || host.matches("0\\.0\\.0\\.0|::");
      if (!settings.plays(WorkerRole.FACE)) {
        faults.add(
            WorkerSettings.FACE_URL.key()
                + " is not set, and this worker has no face for Spark to reach.");
      } else if (onlyHere && !Formats.isLoopback(URI.create(spark).getHost())) {
        faults.add(
            "%s is not set, and Spark on another host cannot reach the face at %s."
                .formatted(WorkerSettings.FACE_URL.key(), host));
      }
    }
    return faults;
  }
}
