package io.junction.face;

import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.view.ViewCatalogTests;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Iceberg's tests of views, as its REST compatibility kit runs them. */
class ViewKitTest extends ViewCatalogTests<RESTCatalog> {
  @RegisterExtension final Kit kit = new Kit();

  @Override
  protected RESTCatalog catalog() {
    return kit.catalog();
  }

  @Override
  protected Catalog tableCatalog() {
    return kit.catalog();
  }

  @Override
  protected boolean requiresNamespaceCreate() {
    return true;
  }

  @Override
  protected boolean supportsServerSideRetry() {
    return true;
  }

  @Override
  protected boolean overridesRequestedLocation() {
    return true;
  }

  /** A view has no location, and a request for one is refused. */
  @Override
  protected String viewLocation(String... path) {
    return null;
  }

  /** Or a test would be skipped without a reason. The docs' list skips it instead. */
  @Override
  protected boolean supportsEmptyNamespace() {
    return true;
  }
}
