package io.junction.face;

import java.util.Map;
import org.apache.iceberg.catalog.CatalogTests;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Iceberg's tests of namespaces and tables, as its REST compatibility kit runs them. */
class CatalogKitTest extends CatalogTests<RESTCatalog> {
  @RegisterExtension final Kit kit = new Kit();

  @Override
  protected RESTCatalog catalog() {
    return kit.catalog();
  }

  @Override
  protected RESTCatalog initCatalog(String name, Map<String, String> properties) {
    return kit.open(name, properties);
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

  /** Junction chooses every location, and refuses a request for one. */
  @Override
  protected String baseTableLocation(TableIdentifier table) {
    return null;
  }

  // These would skip tests without a reason. The docs' list skips them instead.

  @Override
  protected boolean supportsNestedNamespaces() {
    return true;
  }

  @Override
  protected boolean supportsEmptyNamespace() {
    return true;
  }

  @Override
  protected boolean supportsVariant() {
    return true;
  }
}
