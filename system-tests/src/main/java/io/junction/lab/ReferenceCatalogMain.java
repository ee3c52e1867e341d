package io.junction.lab;

import static java.util.Map.entry;
import static java.util.Objects.requireNonNull;

import io.junction.local.Loopback;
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
            entry("uri", requireNonNull(System.getenv("REFERENCE_JDBC_URL"))),
            entry("warehouse", requireNonNull(System.getenv("REFERENCE_WAREHOUSE"))),
            entry("jdbc.schema-version", "V1"),
            entry("clients", "8"),
            entry("io-impl", "org.apache.iceberg.io.ResolvingFileIO"),
            entry("s3.endpoint", requireNonNull(System.getenv("AWS_ENDPOINT_URL"))),
            entry("s3.path-style-access", "true"),
            // Reconnects after PostgreSQL was shut down or crashed.
            entry("retryable_status_codes", "57P01,57P02,57P03"));
    Catalog catalog = CatalogUtil.buildIcebergCatalog("junction", properties, new Configuration());

    ServletContextHandler context = new ServletContextHandler();
    context.addServlet(
        new ServletHolder(new RESTCatalogServlet(new RESTCatalogAdapter(catalog))), "/*");
    context.addServlet(new ServletHolder(new AtomicCommits(properties)), "/v1/transactions/commit");
    int port = Integer.parseInt(requireNonNull(System.getenv("REFERENCE_PORT")));
    var server = new org.eclipse.jetty.server.Server(Loopback.address(port));
    server.setHandler(context);
    server.start();
    server.join();
  }
}
