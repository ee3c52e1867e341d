package io.junction.engine.spark;

import static java.util.stream.Collectors.toMap;

import io.junction.spark.PluginVersion;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.spark.connect.proto.ConfigRequest;
import org.apache.spark.connect.proto.ConfigResponse;
import org.apache.spark.connect.proto.KeyValue;

/**
 * What a Spark server says of Junction's plugin. Both values are empty if it has none.
 *
 * @param start an id that is new at each start of the server
 */
record InstalledPlugin(String version, String start) {
  static ConfigRequest.Builder request(UUID session) {
    ConfigRequest.GetOption.Builder keys =
        ConfigRequest.GetOption.newBuilder()
            .addKeys(PluginVersion.SETTING)
            .addKeys(PluginVersion.START_SETTING);
    return ConfigRequest.newBuilder()
        .setSessionId(session.toString())
        .setUserContext(SparkClient.USER)
        .setOperation(ConfigRequest.Operation.newBuilder().setGetOption(keys));
  }

  static InstalledPlugin of(ConfigResponse response) {
    Map<String, String> values =
        response.getPairsList().stream().collect(toMap(KeyValue::getKey, KeyValue::getValue));
    return new InstalledPlugin(
        values.getOrDefault(PluginVersion.SETTING, ""),
        values.getOrDefault(PluginVersion.START_SETTING, ""));
  }

  /** What an operator has to install, unless this is the plugin that was built with the worker. */
  Optional<String> problem() {
    if (version.equals(PluginVersion.CURRENT)) {
      return Optional.empty();
    }
    String found =
        version.isEmpty() ? "no Junction plugin" : "version " + version + " of Junction's plugin";
    return Optional.of(
        "The Spark server has %s, and this worker needs version %s. Put lib/junction-spark-plugin.jar from this worker's archive beside Iceberg's runtime jar on Spark's driver and executors, set spark.plugins=io.junction.spark.JunctionPlugin, and restart Spark."
            .formatted(found, PluginVersion.CURRENT));
  }
}
