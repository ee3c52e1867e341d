package io.junction.lab;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Suppliers;
import io.junction.commit.upstream.Upstream;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.function.Supplier;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.requests.CommitTransactionRequestParser;
import org.apache.iceberg.rest.responses.ErrorResponse;
import org.apache.iceberg.rest.responses.ErrorResponseParser;

/**
 * Serves {@code transactions/commit} with the default catalog's code. The reference servlet would
 * commit table by table.
 */
final class AtomicCommits extends HttpServlet {
  private static final long serialVersionUID = 1L;

  private final transient Supplier<Upstream> catalog;

  /** It connects on first use, since most runs never need it. */
  AtomicCommits(Supplier<Upstream> connect) {
    catalog = Suppliers.memoize(connect::get)::get;
  }

  @Override
  protected void doPost(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    String body = new String(request.getInputStream().readAllBytes(), UTF_8);
    try {
      catalog.get().commitAll(CommitTransactionRequestParser.fromJson(body).tableChanges());
      response.setStatus(HttpServletResponse.SC_NO_CONTENT);
    } catch (RuntimeException e) {
      ErrorResponse.Builder builder = ErrorResponse.builder();
      RESTCatalogAdapter.configureResponseFromException(e, builder);
      ErrorResponse error = builder.build();
      response.setStatus(error.code());
      response.getOutputStream().write(ErrorResponseParser.toJson(error).getBytes(UTF_8));
    }
  }
}
