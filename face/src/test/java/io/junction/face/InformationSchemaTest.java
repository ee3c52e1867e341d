package io.junction.face;

import static org.assertj.core.api.Assertions.assertThat;

import io.junction.commit.ViewDefinitions;
import io.junction.ledger.access.Caller;
import io.junction.ledger.access.Privilege;
import io.junction.ledger.access.Rights;
import io.junction.ledger.access.Subject;
import io.junction.ledger.index.CatalogEntry;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Index;
import io.junction.ledger.index.SchemaEntry;
import io.junction.ledger.index.Workspace;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.view.ViewMetadataParser;
import org.junit.jupiter.api.Test;

class InformationSchemaTest {
  private final Workspace workspace =
      new Workspace(UUID.randomUUID(), "acme", "main", "default", "ns", false, null, true);
  private final CatalogEntry catalog = new CatalogEntry(UUID.randomUUID(), workspace.id(), "main");
  private final SchemaEntry schema =
      new SchemaEntry(UUID.randomUUID(), workspace.id(), catalog.id(), "main", "hr");
  private final Dataset view = Dataset.named(schema, UUID.randomUUID(), "pay", Dataset.Kind.VIEW);

  @Test
  void aViewsColumnsAreOnlyForThoseWhoMayReadIt() {
    assertThat(columnsFor(Privilege.TABLE_READ_DATA)).contains("salary");
    assertThat(columnsFor(Privilege.TABLE_LIST)).isEqualTo("[]");
  }

  private String columnsFor(Privilege privilege) {
    Rights rights =
        new Rights(
            new Subject(workspace, "ana"),
            List.of(new Rights.HeldGrant(workspace.id(), null, null, privilege, null)));
    return new InformationSchema(null, null)
        .view(new Caller.Token(rights, null), indexOfTheView(), catalog, "columns`hr`pay")
        .orElseThrow()
        .properties()
        .get("junction.rows");
  }

  private Index indexOfTheView() {
    Schema columns = new Schema(Types.NestedField.optional(1, "salary", Types.IntegerType.get()));
    String metadata = ViewMetadataParser.toJson(ViewDefinitions.ofRows(columns, List.of()));
    InvocationHandler answers =
        (index, method, arguments) ->
            Optional.of(method.getName().equals("viewMetadata") ? metadata : view);
    return (Index)
        Proxy.newProxyInstance(getClass().getClassLoader(), new Class<?>[] {Index.class}, answers);
  }
}
