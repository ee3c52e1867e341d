package io.junction.lab;

import static java.util.Map.entry;
import static java.util.Objects.requireNonNull;

import io.junction.commit.storage.S3Access;
import io.junction.commit.storage.Storage;
import io.junction.commit.upstream.JdbcUpstream;
import io.junction.commit.upstream.Upstream;
import io.junction.ledger.db.PostgresAddress;
import io.junction.local.Loopback;
import java.net.URI;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.ee10.servlet.ServletHolder;

/**
 * Iceberg's reference REST servlet over the stack's JdbcCatalog. Iceberg's own launcher for it
 * would listen on every interface.
 */
public final class ReferenceCatalogMain {
  private ReferenceCatalogMain() {}

  public static void main(String[] arguments) throws Exception {
    Map<String, String> properties =
        Map.ofEntries(
            entry("type", "jdbc"),
            entry("uri", variable("REFERENCE_JDBC_URL")),
            entry("warehouse", variable("REFERENCE_WAREHOUSE")),
            entry("jdbc.schema-version", "V1"),
            entry("clients", "8"),
            entry("io-impl", "org.apache.iceberg.io.ResolvingFileIO"),
            entry("s3.endpoint", variable("AWS_ENDPOINT_URL")),
            entry("s3.path-style-access", "true"),
            // Reconnects after PostgreSQL was shut down or crashed.
            entry("retryable_status_codes", "57P01,57P02,57P03"));
    Catalog catalog = CatalogUtil.buildIcebergCatalog("junction", properties, new Configuration());

    ServletContextHandler context = new ServletContextHandler();
    context.addServlet(
        new ServletHolder(new RESTCatalogServlet(new RESTCatalogAdapter(catalog))), "/*");
    context.addServlet(
        new ServletHolder(new AtomicCommits(ReferenceCatalogMain::defaultCatalog)),
        "/v1/transactions/commit");
    int port = Integer.parseInt(variable("REFERENCE_PORT"));
    var server = new org.eclipse.jetty.server.Server(Loopback.address(port));
    server.setHandler(context);
    server.start();
    server.join();
  }

  private static Upstream defaultCatalog() {
    S3Access s3 =
        new S3Access(
            variable("AWS_REGION"),
            URI.create(variable("AWS_ENDPOINT_URL")),
            true,
            S3Access.key(variable("AWS_ACCESS_KEY_ID"), variable("AWS_SECRET_ACCESS_KEY")));
    return new JdbcUpstream(
        PostgresAddress.parse(variable("REFERENCE_POSTGRES_URL")),
        new Storage(variable("REFERENCE_WAREHOUSE"), s3));
  }

  private static String variable(String name) {
    return requireNonNull(System.getenv(name), name);
  }
}
