package io.junction.service.gate;

import static java.util.Objects.requireNonNullElse;

import io.junction.commit.ViewDefinitions;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.engine.QueryEngine;
import io.junction.ledger.access.Privilege;
import io.junction.ledger.access.Rights;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Names;
import io.junction.sql.facts.Facts;
import io.junction.sql.facts.Name;
import io.junction.sql.facts.Verb;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Authorizes what a statement reads. A view is read with the reader's own privileges. */
final class Sources {
  private static final int MAX_VIEW_DEPTH = 32;

  private final Rights rights;
  private final QueryEngine engine;
  private final Set<Dataset> read = new LinkedHashSet<>();
  private final Set<Dataset> described = new LinkedHashSet<>();
  private final Set<Dataset> expanding = new LinkedHashSet<>();

  Sources(QueryEngine engine, Rights rights) {

    this.rights = rights;
    this.engine = engine;
  }

  void admit(Facts facts, Resolver resolver) {
    boolean definesView = facts.verb() == Verb.CREATE_VIEW || facts.verb() == Verb.REPLACE_VIEW;
    admit(facts, resolver, definesView ? 1 : 0);
  }

  boolean reads(Dataset dataset) {
    return read.stream().anyMatch(d -> d.id().equals(dataset.id()));
  }

  List<Dataset> read() {
    return List.copyOf(read);
  }

  Stream<Dataset> all() {
    return Stream.concat(read.stream(), described.stream());
  }

  private void admit(Facts facts, Resolver resolver, int depth) {
    for (Name name : facts.unanchored()) {
      if (depth > 0 && !resolver.startsWithCatalog(name)) {
        throw new JunctionException(
            ErrorCode.VERB_NOT_ALLOWED,
            "A view must name a table in full under time travel or in a WINDOW clause. Write %s."
                .formatted(resolver.table(name).fullName()));
      }
    }
    facts.namespaces().forEach(name -> checkNamespace(resolver, name));
    for (Name name : facts.described()) {
      Dataset dataset = find(resolver, name).orElse(null);
      if (dataset != null && dataset.isView()) {
        // A view's description holds its text, and the engine analyses that text to give it.
        read(resolver, dataset, depth);
      } else if (dataset != null) {
        rights.require(Privilege.TABLE_LIST, dataset);
        described.add(dataset);
      }
    }
    for (Name name : facts.sources()) {
      find(resolver, name).ifPresent(dataset -> read(resolver, dataset, depth));
    }
  }

  private void read(Resolver resolver, Dataset dataset, int depth) {
    rights.require(Privilege.TABLE_READ_DATA, dataset);
    if (expanding.contains(dataset)) {
      throw new JunctionException(
          ErrorCode.VERB_NOT_ALLOWED, dataset.fullName() + " reads itself. Replace the view.");
    } else if (!read.add(dataset) || !dataset.isView()) {
      return;
    } else if (depth >= MAX_VIEW_DEPTH) {
      throw new JunctionException(
          ErrorCode.TOO_LARGE,
          "Views nest more than %s deep at %s. Flatten them."
              .formatted(MAX_VIEW_DEPTH, dataset.fullName()));
    }
    ViewDefinitions.Definition view = ViewDefinitions.of(resolver.index(), dataset);
    expanding.add(dataset);
    try {
      // Another engine can define a view through the face, so its text is gated at every use.
      Facts facts = engine.parse(view.sql());
      if (facts.verb() != Verb.SELECT || facts.explain()) {
        throw new JunctionException(
            ErrorCode.VERB_NOT_ALLOWED, "Its text is not a query. Replace the view.");
      }
      String catalog = requireNonNullElse(view.catalog(), dataset.catalog());
      admit(facts, resolver.within(catalog, view.namespace()), depth + 1);
    } catch (JunctionException e) {
      throw expanding.size() > 1
          ? e
          : new JunctionException(
              e.code(), "In the view " + dataset.fullName() + ": " + e.detail(), e);
    } finally {
      expanding.remove(dataset);
    }
  }

  /** Empty for a view of information_schema, which shows each caller only what it may see. */
  private Optional<Dataset> find(Resolver resolver, Name name) {
    Resolver.Path path = resolver.table(name);
    List<String> rest = path.rest();
    if (rest.size() == 2
        && Names.same(rest.get(0), Names.INFORMATION_SCHEMA)
        && ViewDefinitions.INFORMATION_SCHEMA.contains(Names.key(rest.get(1)))) {
      return Optional.empty();
    }
    // A third part is a metadata table, branch or tag of the table before it.
    Resolver.Path table =
        rest.size() == 3 ? new Resolver.Path(path.catalog(), rest.subList(0, 2)) : path;
    return Optional.of(
        resolver.dataset(table).filter(rights::finds).orElseThrow(() -> Resolver.unresolved(path)));
  }

  private void checkNamespace(Resolver resolver, Name name) {
    Resolver.Path path = resolver.namespace(name);
    if (!rights.finds(path.catalog())) {
      throw Resolver.missing("schema", resolver.defaultCatalog().name() + "." + name);
    }
    boolean builtIn =
        path.rest().isEmpty()
            || (path.rest().size() == 1
                && Stream.of(Names.INFORMATION_SCHEMA, "system")
                    .anyMatch(own -> Names.same(own, path.rest().get(0))));
    if (!builtIn) {
      resolver.visibleSchema(rights, name);
    }
  }
}
