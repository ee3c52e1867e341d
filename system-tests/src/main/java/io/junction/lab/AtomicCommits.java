package io.junction.lab;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparing;

import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.jdbc.JdbcClientPool;
import org.apache.iceberg.rest.CatalogHandlers;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.requests.CommitTransactionRequestParser;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.rest.responses.ErrorResponse;
import org.apache.iceberg.rest.responses.ErrorResponseParser;

/**
 * Serves {@code transactions/commit} table by table, as the reference servlet does, but inside one
 * PostgreSQL transaction.
 */
final class AtomicCommits extends HttpServlet {
  private static final long serialVersionUID = 1L;

  private final transient Map<String, String> properties;

  /** Takes the properties of the server's JdbcCatalog. */
  AtomicCommits(Map<String, String> properties) {
    this.properties = properties;
  }

  @Override
  protected void doPost(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    String body = new String(request.getInputStream().readAllBytes(), UTF_8);
    try {
      commit(CommitTransactionRequestParser.fromJson(body).tableChanges());
      response.setStatus(HttpServletResponse.SC_NO_CONTENT);
    } catch (SQLException | RuntimeException e) {
      ErrorResponse.Builder builder = ErrorResponse.builder();
      RESTCatalogAdapter.configureResponseFromException(e, builder);
      ErrorResponse error = builder.build();
      response.setStatus(error.code());
      response.getOutputStream().write(ErrorResponseParser.toJson(error).getBytes(UTF_8));
    }
  }

  /** Closing the connection rolls back what it has not committed. */
  private void commit(List<UpdateTableRequest> changes) throws SQLException {
    try (Connection connection = DriverManager.getConnection(properties.get("uri"));
        JdbcCatalog catalog = new JdbcCatalog(null, unused -> poolOf(connection), false)) {
      catalog.setConf(new Configuration());
      catalog.initialize("junction", properties);
      connection.setAutoCommit(false);
      changes.stream()
          .sorted(comparing(change -> change.identifier().toString()))
          .forEach(change -> CatalogHandlers.updateTable(catalog, change.identifier(), change));
      connection.commit();
    }
  }

  private JdbcClientPool poolOf(Connection only) {
    return new JdbcClientPool(properties.get("uri"), properties) {
      @Override
      public <R> R run(Action<R, Connection, SQLException> action) throws SQLException {
        return action.run(only);
      }
    };
  }
}
