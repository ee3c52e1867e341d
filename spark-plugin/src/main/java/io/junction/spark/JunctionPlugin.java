package io.junction.spark;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.github.luben.zstd.util.Native;
import io.junction.spark.scheduling.Preemption;
import io.junction.spark.stream.StreamPlugin;
import io.junction.spark.view.ViewPlugin;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.PluginContext;
import org.apache.spark.api.plugin.SparkPlugin;
import org.jspecify.annotations.Nullable;

/** Installs all that Junction needs on a Spark server. Name it in {@code spark.plugins}. */
public final class JunctionPlugin implements SparkPlugin {
  private static final String EXTENSIONS = "spark.sql.extensions";
  private static final String RELATIONS = "spark.connect.extensions.relation.classes";

  @Override
  public DriverPlugin driverPlugin() {
    return new Driver();
  }

  @Override
  public @Nullable ExecutorPlugin executorPlugin() {
    return null;
  }

  /** The operator's extensions, then Iceberg's and ours, each once. */
  static String extensions(String configured) {
    // Spark only warns of an extension that it cannot find. Naming the classes stops the start.
    List<String> required =
        List.of(
            IcebergSparkSessionExtensions.class.getName(),
            JunctionExtensions.class.getName(),
            StrictExplain.class.getName());
    return withOurs(configured, required);
  }

  private static String withOurs(String configured, List<String> required) {
    Stream<String> others =
        Stream.of(configured.split(",", -1))
            .map(String::strip)
            .filter(name -> !name.isEmpty() && !required.contains(name));
    return Stream.concat(others, required.stream()).collect(joining(","));
  }

  private static final class Driver implements DriverPlugin {
    private @Nullable SparkContext spark;
    private @Nullable Preemption preemption;

    /** Spark calls this before it makes its scheduler and its first session, which read these. */
    @Override
    public Map<String, String> init(SparkContext spark, PluginContext context) {
      this.spark = spark;
      // Parquet's codec unpacks its library at first use. If the disk is full by then, the JVM
      // never tries again, and no write works until Spark restarts.
      Native.load();
      SparkConf conf = context.conf();
      conf.set(EXTENSIONS, extensions(conf.get(EXTENSIONS, "")));
      List<String> relations = List.of(StreamPlugin.class.getName(), ViewPlugin.class.getName());
      conf.set(RELATIONS, withOurs(conf.get(RELATIONS, ""), relations));
      conf.set("spark.scheduler.mode", "FAIR");
      conf.set(PluginVersion.SETTING, PluginVersion.CURRENT);
      conf.set(PluginVersion.START_SETTING, UUID.randomUUID().toString());
      spark.addSparkListener(
          new StrayJobs(job -> spark.cancelJob(job, "because its statement has ended")));
      spark.addSparkListener(new StreamPlugin.Cleanup());
      return Map.of();
    }

    /** Spark's only call to a plugin after its scheduler has started. */
    @Override
    public void registerMetrics(String appId, PluginContext context) {
      preemption = Preemption.start(requireNonNull(spark));
    }

    @Override
    public void shutdown() {
      if (preemption != null) {
        preemption.close();
      }
    }
  }
}
