package io.junction.face;

import io.junction.commit.rules.PropertyRules;
import io.junction.contract.JunctionException;
import io.junction.ledger.access.Caller;
import io.junction.ledger.access.Privilege;
import io.junction.ledger.index.CatalogEntry;
import io.junction.ledger.index.SchemaEntry;
import io.junction.ledger.index.Schemas;
import io.junction.protocol.Action;
import jakarta.inject.Inject;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.NamespaceNotEmptyException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.rest.requests.CreateNamespaceRequest;
import org.apache.iceberg.rest.requests.UpdateNamespacePropertiesRequest;
import org.apache.iceberg.rest.responses.CreateNamespaceResponse;
import org.apache.iceberg.rest.responses.GetNamespaceResponse;
import org.apache.iceberg.rest.responses.ListNamespacesResponse;
import org.apache.iceberg.rest.responses.UpdateNamespacePropertiesResponse;

/** Schemas, which Iceberg's protocol calls namespaces. They have one level. */
final class Namespaces {

  private final Schemas schemas;
  private final Lookups lookups;
  private final IndexChanges changes;

  @Inject
  Namespaces(Schemas schemas, Lookups lookups, IndexChanges changes) {
    this.schemas = schemas;
    this.lookups = lookups;
    this.changes = changes;
  }

  ListNamespacesResponse list(Exchange x) {
    Namespace parent = x.parent();
    Page.Request wanted = x.query().page();
    if (!parent.isEmpty()) {
      properties(x, parent);
      return ListNamespacesResponse.builder().build();
    }
    List<SchemaEntry> all =
        lookups.index(x.caller()).schemas(lookups.catalog(x.caller(), x.catalog()));
    Page page = wanted.of(all.stream().filter(x.caller().rights()::sees).map(SchemaEntry::name));
    return ListNamespacesResponse.builder()
        .addAll(page.names().stream().map(Namespace::of).toList())
        .nextPageToken(page.nextToken())
        .build();
  }

  GetNamespaceResponse load(Exchange x) {
    return GetNamespaceResponse.builder()
        .withNamespace(x.namespace())
        .setProperties(new HashMap<>(properties(x, x.namespace())))
        .build();
  }

  private Map<String, String> properties(Exchange x, Namespace namespace) {
    return InformationSchema.is(namespace)
        ? Map.of()
        : lookups.index(x.caller()).properties(lookups.schema(x.caller(), x.catalog(), namespace));
  }

  CreateNamespaceResponse create(Exchange x) {
    Caller.Member caller = x.caller();
    CreateNamespaceRequest request = x.body(CreateNamespaceRequest.class);
    CatalogEntry catalog = lookups.catalog(caller, x.catalog());
    Namespace namespace = request.namespace();
    if (namespace.length() != 1) {
      throw JunctionException.invalid("Schemas do not nest. Give the namespace one level.");
    }
    String fullName = catalog.name() + "." + namespace.level(0);
    Map<String, String> properties = withOwner(caller, request.properties());
    if (!changes.repeats(caller, Action.CREATE_SCHEMA, fullName)) {
      caller.rights().require(Privilege.TABLE_CREATE, catalog);
      requireTexts("properties", properties.values());
      PropertyRules.checkSet(properties);
      schemas.checkName(catalog.workspaceId(), namespace.level(0));
      Runnable change =
          () -> {
            if (!lookups.index(caller).createSchema(catalog, namespace.level(0), properties)) {
              throw new AlreadyExistsException("Namespace already exists: %s", namespace);
            }
          };
      changes.apply(caller, Action.CREATE_SCHEMA, "CREATE SCHEMA", fullName, null, change);
    }
    return CreateNamespaceResponse.builder()
        .withNamespace(namespace)
        .setProperties(properties)
        .build();
  }

  UpdateNamespacePropertiesResponse update(Exchange x) {
    Caller.Member caller = x.caller();
    var request = x.body(UpdateNamespacePropertiesRequest.class);
    SchemaEntry schema = lookups.schema(x);
    caller.rights().require(Privilege.TABLE_ALTER, schema);
    requireTexts("updates", request.updates().values());
    requireTexts("removals", request.removals());
    PropertyRules.checkSet(request.updates());
    UpdateNamespacePropertiesResponse.Builder response =
        UpdateNamespacePropertiesResponse.builder().addUpdated(request.updates().keySet());
    Runnable change =
        () -> {
          Set<String> before =
              schemas.changeProperties(schema, request.updates(), request.removals());
          for (String key : request.removals()) {
            if (before.contains(key)) {
              response.addRemoved(key);
            } else {
              response.addMissing(key);
            }
          }
        };
    changes.apply(caller, Action.ALTER_SCHEMA, "ALTER SCHEMA", schema.fullName(), null, change);
    return response.build();
  }

  void drop(Exchange x) {
    Caller.Member caller = x.caller();
    Namespace namespace = x.namespace();
    if (changes.repeats(caller, Action.DROP_SCHEMA, x.catalog() + "." + namespace)) {
      return;
    }
    SchemaEntry schema = lookups.schema(x);
    caller.rights().require(Privilege.TABLE_DROP, schema);
    Runnable change =
        () -> {
          changes.cascade(caller, schema);
          switch (lookups.index(caller).dropSchema(schema)) {
            case DONE -> {}
            case NOT_EMPTY ->
                throw new NamespaceNotEmptyException(
                    "Namespace %s is not empty. Drop its tables and views first.", namespace);
            case GONE_ALREADY ->
                throw new NoSuchNamespaceException("Namespace does not exist: %s", namespace);
          }
        };
    changes.apply(caller, Action.DROP_SCHEMA, "DROP SCHEMA", schema.fullName(), null, change);
  }

  /** Our engine names its operating-system user as the owner, so the principal replaces that. */
  static Map<String, String> withOwner(Caller.Member caller, Map<String, String> given) {
    Map<String, String> properties = new HashMap<>(given);
    if (caller.gated()) {
      properties.put("owner", caller.subject().principal());
    }
    return properties;
  }

  /** Iceberg's own validation lets a JSON null through. */
  private static void requireTexts(String field, Collection<String> values) {
    if (values.stream().anyMatch(Objects::isNull)) {
      throw JunctionException.invalid(
          "\"" + field + "\" holds a null. Give a text, or leave it out.");
    }
  }
}
