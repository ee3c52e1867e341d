package io.junction.face;

import static java.util.Objects.requireNonNull;

import io.junction.commit.ViewDefinitions;
import io.junction.ledger.access.Caller;
import io.junction.ledger.access.Privilege;
import io.junction.ledger.access.Rights;
import io.junction.ledger.audit.Auditor;
import io.junction.ledger.index.CatalogEntry;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Index;
import io.junction.ledger.index.SchemaEntry;
import io.junction.ledger.index.Schemas;
import io.junction.ledger.operation.Indexes;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NoSuchViewException;
import org.apache.iceberg.exceptions.NoSuchWarehouseException;

/** Translates logical names. What the caller may not see is reported as missing. */
final class Lookups {
  /** A table or view name as a request gave it. */
  record Address(String catalog, Namespace namespace, String name) {
    String fullName() {
      return catalog + "." + namespace + "." + name;
    }
  }

  private final Schemas schemas;

  private final Auditor auditor;
  private final Indexes indexes;

  @Inject
  Lookups(Schemas schemas, Auditor auditor, Indexes indexes) {
    this.indexes = indexes;
    this.schemas = schemas;

    this.auditor = auditor;
  }

  /** The names as the caller sees them. Inside a change set, it can change them too. */
  Index index(Caller.Member caller) {
    return indexes.of(caller);
  }

  CatalogEntry catalog(Caller.Member caller, String name) {
    return schemas
        .findCatalog(caller.subject().workspace().id(), name)
        .filter(caller.rights()::finds)
        .orElseThrow(() -> new NoSuchWarehouseException("Catalog does not exist: %s", name));
  }

  /** The schema in the request's path. */
  SchemaEntry schema(Exchange x) {
    return schema(x.caller(), x.catalog(), x.namespace());
  }

  SchemaEntry schema(Caller.Member caller, String catalog, Namespace namespace) {
    Optional<SchemaEntry> schema =
        namespace.length() == 1
            ? index(caller).findSchema(catalog(caller, catalog), namespace.level(0))
            : Optional.empty();
    return schema
        .filter(caller.rights()::finds)
        .orElseThrow(() -> new NoSuchNamespaceException("Namespace does not exist: %s", namespace));
  }

  /** The live table or view at an address, whether or not the caller may see it. */
  Optional<Dataset> any(Caller.Member caller, Address at) {
    return at.namespace().length() == 1
        ? index(caller).find(catalog(caller, at.catalog()), at.namespace().level(0), at.name())
        : Optional.empty();
  }

  Dataset dataset(Caller.Member caller, Address at, Dataset.Kind kind) {
    return any(caller, at)
        .filter(d -> d.kind() == kind)
        .filter(caller.rights()::finds)
        .orElseThrow(() -> missing(at, kind));
  }

  /** The dataset, if the caller may have its metadata. */
  Dataset loadable(Caller.Member caller, Address at, Dataset.Kind kind) {
    Dataset dataset = dataset(caller, at, kind);
    List<UUID> admitted = caller.admitted();
    if (!caller.gated()) {
      // A writer has to load the table that it commits to.
      Rights rights = caller.rights();
      boolean onlyWrites =
          !dataset.isView()
              && !rights.has(Privilege.TABLE_READ_DATA, dataset)
              && (rights.has(Privilege.TABLE_WRITE_DATA, dataset)
                  || rights.has(Privilege.TABLE_ALTER, dataset));
      rights.require(onlyWrites ? Privilege.TABLE_LIST : Privilege.TABLE_READ_DATA, dataset);
      return dataset;
    }
    boolean seenByGate = admitted.contains(dataset.id());
    if (seenByGate && !admitted.contains(dataset.revision())) {
      throw ViewDefinitions.redefined(dataset);
    }
    boolean expected =
        seenByGate
            || (caller instanceof Caller.Attempt attempt && attempt.targets(dataset.fullName()));
    auditor.observe(requireNonNull(caller.statementId()), dataset, expected);
    if (!expected) {
      caller.rights().require(Privilege.TABLE_READ_DATA, dataset);
    }
    return dataset;
  }

  static RuntimeException missing(Address at, Dataset.Kind kind) {
    return kind == Dataset.Kind.VIEW
        ? new NoSuchViewException("View does not exist: %s.%s", at.namespace(), at.name())
        : new NoSuchTableException("Table does not exist: %s.%s", at.namespace(), at.name());
  }

  /** Says what holds a name that a new table or view wanted, as Iceberg's own catalogs do. */
  AlreadyExistsException taken(Caller.Member caller, Address at, Dataset.Kind wanted) {
    String holder = holder(caller, at);
    return new AlreadyExistsException(
        "%s %salready exists: %s.%s",
        holder,
        holder.equalsIgnoreCase(wanted.code()) ? "" : "with same name ",
        at.namespace(),
        at.name());
  }

  /** What holds a taken name. One that is not live yet is a table that is being created. */
  String holder(Caller.Member caller, Address at) {
    return any(caller, at).filter(Dataset::isView).isPresent() ? "View" : "Table";
  }
}
