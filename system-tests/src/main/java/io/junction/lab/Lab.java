package io.junction.lab;

import static java.util.Objects.requireNonNull;

import com.zaxxer.hikari.HikariDataSource;
import io.junction.local.Child;
import io.junction.local.LocalStack;
import io.junction.local.LocalWorker;
import io.junction.local.faults.Faults;
import io.junction.workflows.Payloads;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowClientOptions;
import io.temporal.serviceclient.WorkflowServiceStubs;
import io.temporal.serviceclient.WorkflowServiceStubsOptions;
import java.net.URI;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.apache.commons.io.function.Uncheck;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.rest.RESTCatalog;
import org.jdbi.v3.core.Jdbi;
import org.jspecify.annotations.Nullable;

/**
 * A local stack with the means to inject faults and to read its state directly: a fault proxy
 * between Spark and each face, Iceberg's reference REST server, and a fault proxy before that.
 */
public final class Lab implements AutoCloseable {
  private final LocalStack stack;
  private final ReferenceCatalog referenceServer;
  private final Child reference;
  private final S3Server s3;
  private final Child s3Process;
  private final Faults faceFaults = new Faults();
  private final Faults upstreamFaults = new Faults();
  private final URI upstreamProxy;
  private final Map<LocalWorker, URI> faceProxies = new ConcurrentHashMap<>();
  private final PlainSpark spark;
  private final HikariDataSource pool = new HikariDataSource();
  private final Jdbi jdbi = Jdbi.create(pool);
  private final WorkflowServiceStubs temporal;
  private volatile Setup setup = Setup.USUAL;
  private @Nullable RESTCatalog upstream;

  /** Starts nothing until {@link #use}. */
  public Lab(Path directory) {
    stack = LocalStack.in(directory);
    s3 = new S3Server(stack.directory().resolve("s3"));
    s3Process = stack.add("s3", s3);
    referenceServer = new ReferenceCatalog(stack, s3);
    reference = stack.add("reference-catalog", referenceServer);
    upstreamProxy = upstreamFaults.proxyTo(referenceServer.address());
    pool.setJdbcUrl(stack.jdbcUrl());
    pool.setMinimumIdle(0);
    pool.setMaximumPoolSize(4);
    spark = new PlainSpark(stack, referenceServer.address(), s3.catalogProperties());
    temporal =
        WorkflowServiceStubs.newServiceStubs(
            WorkflowServiceStubsOptions.newBuilder().setTarget(stack.temporalAddress()).build());
  }

  /** Brings everything up in this setup. A worker restarts only if its settings differ. */
  public synchronized void use(Setup wanted) {
    setup = wanted;
    while (stack.workers().size() < wanted.workers()) {
      LocalWorker worker = stack.addWorker();
      faceProxies.put(worker, faceFaults.proxyTo(worker.face()));
    }
    heal();
  }

  /** Clears all faults, revives what was killed or paused, and restores the workers' settings. */
  public synchronized void heal() {
    faceFaults.clear();
    upstreamFaults.clear();
    stack.children().forEach(Child::resume);
    stack.spark().launch();
    stack.temporal().launch();
    stack.postgres().start();
    if (setup.inS3()) {
      s3Process.start();
    }
    // Before any worker, or the two would race to create the JDBC catalog's tables.
    reference.start();

    List<LocalWorker> wanted = workers();
    Predicate<LocalWorker> current =
        worker -> wanted.contains(worker) && worker.settings().equals(settings(worker));
    List<Child> outdated =
        stack.workers().stream().filter(current.negate()).map(LocalWorker::process).toList();
    outdated.forEach(Child::askToStop);
    outdated.forEach(Child::terminate);

    List<Child> needed = new ArrayList<>(List.of(stack.spark(), stack.temporal()));
    for (LocalWorker worker : wanted) {
      worker.configure(settings(worker));
      needed.add(worker.process());
    }
    stack.start(needed);
    // After an outage the channel would sit out its back-off, and fail the next caller.
    temporal.getRawChannel().resetConnectBackoff();
  }

  public Setup setup() {
    return setup;
  }

  /** A fresh workspace, whose name starts with the label. */
  public Lake newLake(String label) {
    return new Lake(this, label + "_" + UUID.randomUUID().toString().substring(0, 8));
  }

  public LocalStack stack() {
    return stack;
  }

  /** The workers of the current setup. */
  public List<LocalWorker> workers() {
    return stack.workers().stream().limit(setup.workers()).toList();
  }

  /** The reference REST server's process. */
  public Child reference() {
    return reference;
  }

  /** The S3 server. It runs once a setup has had {@link S3Server#SETTING}. */
  public S3Server s3() {
    return s3;
  }

  /** Faults between Spark and the faces. Tables have their logical names there. */
  public Faults faceFaults() {
    return faceFaults;
  }

  /** The address at which a worker's face is subject to {@link #faceFaults}. */
  public URI faceProxy(LocalWorker worker) {
    return requireNonNull(faceProxies.get(worker), "The worker was not added by Lab.use");
  }

  /**
   * Faults between the workers and the reference server. Tables have their physical names there.
   */
  public Faults upstreamFaults() {
    if (!setup.restUpstream()) {
      throw new IllegalStateException(
          "Workers on the JDBC catalog pass no proxy. Ask for a setup with restUpstream.");
    }
    return upstreamFaults;
  }

  /** The upstream catalog, reached past Junction and past the proxy. */
  public synchronized RESTCatalog upstream() {
    if (upstream == null) {
      upstream = openCatalog(referenceServer.address(), s3.catalogProperties());
    }
    return upstream;
  }

  /** Iceberg's own REST client, which reads and writes files on the disk and in S3. */
  static RESTCatalog openCatalog(URI address, Map<String, String> more) {
    Map<String, String> properties = new HashMap<>(more);
    properties.put("uri", address.toString());
    properties.putIfAbsent("rest.auth.type", "none");
    properties.put("rest-metrics-reporting-enabled", "false");

    RESTCatalog catalog = new RESTCatalog();
    catalog.setConf(new Configuration());
    catalog.initialize("lab", properties);
    return catalog;
  }

  /** The reference REST server's address, past the proxy. */
  public URI upstreamAddress() {
    return referenceServer.address();
  }

  /** Spark without Junction. */
  public PlainSpark spark() {
    return spark;
  }

  /** A client of the default namespace, with Junction's payload converter. */
  public WorkflowClient temporal() {
    return WorkflowClient.newInstance(
        temporal,
        WorkflowClientOptions.newBuilder().setDataConverter(Payloads.converter()).build());
  }

  /** A new connection to the stack's database, which the caller closes. */
  public Connection jdbc() throws SQLException {
    return DriverManager.getConnection(stack.jdbcUrl());
  }

  /** Pooled, because signing in costs far more than the inspectors' queries do. */
  Jdbi jdbi() {
    return jdbi;
  }

  @Override
  public synchronized void close() {
    try {
      spark.close();
      pool.close();
      temporal.shutdownNow();
      faceFaults.close();
      upstreamFaults.close();
      if (upstream != null) {
        Uncheck.run(upstream::close);
      }
    } finally {
      stack.discard();
    }
  }

  private Map<String, String> settings(LocalWorker worker) {
    Map<String, String> settings = new HashMap<>();
    settings.put("JUNCTION_FACE_URL", faceProxy(worker).toString());
    if (setup.restUpstream()) {
      settings.put("JUNCTION_UPSTREAM_URL", upstreamProxy.toString());
      settings.put("JUNCTION_UPSTREAM_ATOMIC", "true");
    }
    if (setup.inS3()) {
      settings.putAll(s3.workerSettings());
    }
    settings.putAll(setup.settings());
    return settings;
  }
}
