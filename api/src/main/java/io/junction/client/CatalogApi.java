package io.junction.client;

import io.junction.contract.SchemaList;
import io.junction.contract.TableFilter;
import io.junction.contract.TablePage;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The schemas, tables and views that the caller may see, by name. */
public final class CatalogApi {
  private final Transport transport;

  CatalogApi(Transport transport) {
    this.transport = transport;
  }

  public List<SchemaList.Entry> schemas() {
    return schemas(null);
  }

  /** As the open transaction with this id or name sees them. */
  public List<SchemaList.Entry> schemas(@Nullable String transaction) {
    HttpCall call = HttpCall.get("/v1/schemas").with("transaction", transaction);
    return transport.send(call, SchemaList.class).schemas();
  }

  /** Later pages are fetched as the stream is read. */
  public Stream<TablePage.Entry> tables(TableFilter filter) {
    HttpCall call =
        HttpCall.get("/v1/tables")
            .with("schema", filter.schema())
            .with("search", filter.search())
            .with("transaction", filter.transaction())
            .with("columns", filter.columns() ? true : null);
    return transport
        .pages(transport.send(call, TablePage.class), TablePage.class, TablePage::next)
        .flatMap(page -> page.tables().stream());
  }
}
