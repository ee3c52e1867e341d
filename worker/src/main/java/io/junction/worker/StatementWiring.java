package io.junction.worker;

import static java.util.Objects.requireNonNullElse;

import com.google.inject.AbstractModule;
import com.google.inject.Provides;
import io.junction.activities.TemporalHistories;
import io.junction.activities.TemporalWorkflows;
import io.junction.commit.storage.Storage;
import io.junction.commit.upstream.UpstreamGateway;
import io.junction.engine.QueryEngine;
import io.junction.engine.SessionStopper;
import io.junction.engine.spark.SessionSettings;
import io.junction.engine.spark.SparkAddress;
import io.junction.engine.spark.SparkClient;
import io.junction.engine.spark.SparkEngine;
import io.junction.ledger.index.Datasets;
import io.junction.ledger.operation.Ledger;
import io.junction.service.Prefetch;
import io.junction.service.erase.WorkflowHistories;
import io.junction.service.gate.Limits;
import io.junction.service.read.Reads;
import io.junction.service.statement.WorkflowStarter;
import io.junction.service.upkeep.Ratifier;
import io.junction.service.write.Workflows;
import io.junction.sql.SqlParser;
import io.junction.worker.api.Api;
import io.junction.worker.settings.Settings;
import io.junction.worker.settings.WorkerRole;
import io.temporal.client.WorkflowClient;
import jakarta.inject.Singleton;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** What only the roles that run statements need: the parser, Spark, Temporal and the limits. */
final class StatementWiring extends AbstractModule {
  private final Settings settings;
  private final CompletableFuture<SqlParser> parser;

  /** Starts loading the parser, which takes as long as all the rest of the start. */
  StatementWiring(Settings settings) {
    this.settings = settings;
    parser = CompletableFuture.supplyAsync(() -> SqlParser.open(settings.engineClassPath));
  }

  @Override
  protected void configure() {
    bind(WorkflowStarter.class).to(TemporalWorkflowStarter.class);
    bind(Workflows.class).to(TemporalWorkflows.class);
    bind(WorkflowHistories.class).to(TemporalHistories.class);
    bind(Ledger.Waker.class).to(TemporalWorkflows.class);
    bind(Ratifier.AbortLimit.class).toInstance(new Ratifier.AbortLimit(settings.ratifyAbortLimit));
    bind(Api.Config.class)
        .toInstance(
            new Api.Config(
                settings.adminToken, settings.workspaceRequests, settings.temporalUiUrl));
    bind(Limits.PerWorkspace.class)
        .toInstance(
            new Limits.PerWorkspace(
                settings.workspaceRate,
                settings.workspaceQueue,
                settings.workspaceWrites,
                settings.workspaceQueries));
    bind(Reads.ResultLimit.class)
        .toInstance(new Reads.ResultLimit(settings.resultRows, (long) settings.resultMib << 20));
    bind(QueryEngine.class).to(SparkEngine.class);
    bind(SessionStopper.class).to(SparkEngine.class);
  }

  @Provides
  SqlParser parser() {
    try {
      return parser.join();
    } catch (CompletionException e) {
      throw new Settings.Invalid(
          "JUNCTION_ENGINE_CLASSPATH_FILE does not lead to Spark's parser: " + e.getCause());
    }
  }

  @Provides
  @Singleton
  SparkClient spark(SqlParser parser) {
    return spark(settings, parser.sparkVersion());
  }

  static SparkClient spark(Settings settings, String parserVersion) {
    try {
      return new SparkClient(
          new SparkAddress(settings.sparkUrl, settings.sparkToken, settings.sparkCaFile),
          parserVersion);
    } catch (IllegalArgumentException e) {
      // The client's message would quote the token.
      throw new Settings.Invalid(
          "JUNCTION_SPARK_URL is not valid: it must look like sc://host:port/;use_ssl=true;token=…, and a token cannot go with use_ssl=false.");
    }
  }

  @Provides
  SessionSettings sessionSettings(Storage storage) {
    String host = settings.host;
    String ownFace =
        "http://%s:%s".formatted(host.contains(":") ? "[" + host + "]" : host, settings.facePort);
    return new SessionSettings(requireNonNullElse(settings.faceUrl, ownFace), storage);
  }

  @Provides
  @Singleton
  Prefetch prefetch(UpstreamGateway upstream, Datasets datasets) {
    return new Prefetch(upstream, datasets, settings.hasRole(WorkerRole.FACE));
  }

  @Provides
  WorkflowClient temporal(TemporalHost host) {
    return host.client();
  }
}
