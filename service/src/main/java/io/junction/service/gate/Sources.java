package io.junction.service.gate;

import static java.util.Objects.requireNonNullElse;

import io.junction.commit.ViewDefinitions;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.TemporaryView;
import io.junction.engine.ExpandedView;
import io.junction.engine.QueryEngine;
import io.junction.ledger.access.Privilege;
import io.junction.ledger.access.Rights;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Names;
import io.junction.sql.facts.Facts;
import io.junction.sql.facts.Name;
import io.junction.sql.facts.Verb;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Authorizes what a statement reads. A view is read with the reader's own privileges. */
final class Sources {
  private static final int MAX_VIEW_DEPTH = 32;

  private final Rights rights;
  private final QueryEngine engine;
  private final NamePositions positions;
  private final Set<Dataset> read = new LinkedHashSet<>();
  private final Set<Dataset> described = new LinkedHashSet<>();
  private final Set<String> expanding = new HashSet<>();
  private final Map<TemporaryView, ExpandedView> expanded = new LinkedHashMap<>();

  Sources(QueryEngine engine, Rights rights, NamePositions positions) {
    this.positions = positions;

    this.rights = rights;
    this.engine = engine;
  }

  void admit(Facts facts, Resolver resolver, TemporaryNames temporary) {
    if (facts.verb() == Verb.CREATE_VIEW || facts.verb() == Verb.REPLACE_VIEW) {
      for (Name name : facts.sources()) {
        temporary.refuse(name, "A lasting view cannot read it. Put its query into a CTE.");
      }
      admitLasting(facts, resolver, 1);
      return;
    } else if (facts.verb() == Verb.CREATE_TABLE) {
      facts.described().forEach(name -> temporary.refuse(name, "LIKE copies only a table."));
    }
    admit(facts, resolver, temporary, 0);
  }

  /** Each after those that it uses. */
  List<ExpandedView> temporaryViews() {
    return List.copyOf(expanded.values());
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

  private void admitLasting(Facts facts, Resolver resolver, int depth) {
    for (Name name : facts.unanchored()) {
      if (!resolver.startsWithCatalog(name)) {
        throw new JunctionException(
            ErrorCode.VERB_NOT_ALLOWED,
            "A view must name a table in full under time travel or in a WINDOW clause. Write %s."
                .formatted(resolver.table(name).fullName()));
      }
    }
    admit(facts, resolver, TemporaryNames.NONE, depth);
  }

  private void admit(Facts facts, Resolver resolver, TemporaryNames temporary, int depth) {
    for (Name name : facts.namespaces()) {
      positions.run(name, () -> checkNamespace(resolver, name));
    }
    for (Name name : facts.described()) {
      positions.run(name, () -> admitDescribed(name, resolver, temporary, depth));
    }
    for (Name name : facts.sources()) {
      positions.run(name, () -> admitSource(name, resolver, temporary, depth));
    }
  }

  private void admitDescribed(Name name, Resolver resolver, TemporaryNames temporary, int depth) {
    if (readTemporary(name, resolver, temporary, depth)) {
      return;
    }
    Dataset dataset = find(resolver, name).orElse(null);
    if (dataset != null && dataset.isView()) {
      // A view's description holds its text, and the engine analyses that text to give it.
      read(resolver, dataset, depth);
    } else if (dataset != null) {
      rights.require(Privilege.TABLE_LIST, dataset);
      described.add(dataset);
    }
  }

  private void admitSource(Name name, Resolver resolver, TemporaryNames temporary, int depth) {
    if (!readTemporary(name, resolver, temporary, depth)) {
      find(resolver, name).ifPresent(dataset -> read(resolver, dataset, depth));
    }
  }

  /** False if the name is not that of a temporary view. */
  private boolean readTemporary(Name name, Resolver resolver, TemporaryNames names, int depth) {
    TemporaryView view = names.find(name).orElse(null);
    if (view == null || expanded.containsKey(view)) {
      return view != null;
    }
    expand(
        "temporary view " + view.name(),
        view.text(),
        depth,
        facts -> {
          Resolver own = resolver.within(rights.subject().workspace(), view.namespace());
          TemporaryNames inside = new TemporaryNames(names.context(), view);
          admit(facts, own, inside, depth + 1);
          List<String> uses =
              facts.sources().stream()
                  .flatMap(source -> inside.find(source).stream())
                  .map(TemporaryView::name)
                  .toList();
          expanded.put(
              view, new ExpandedView(view, own.defaultCatalog().name(), own.defaultSchema(), uses));
        });
    return true;
  }

  private void read(Resolver resolver, Dataset dataset, int depth) {
    rights.require(Privilege.TABLE_READ_DATA, dataset);
    String label = "view " + dataset.fullName();
    if ((read.add(dataset) && dataset.isView()) || expanding.contains(label)) {
      ViewDefinitions.Definition view = ViewDefinitions.of(resolver.index(), dataset);
      String catalog = requireNonNullElse(view.catalog(), dataset.catalog());
      expand(
          label,
          view.sql(),
          depth,
          facts -> admitLasting(facts, resolver.within(catalog, view.namespace()), depth + 1));
    }
  }

  /** Another engine can define a view through the face, so its text is gated at every use. */
  private void expand(String view, String text, int depth, Consumer<Facts> admit) {
    if (depth >= MAX_VIEW_DEPTH) {
      throw new JunctionException(
          ErrorCode.TOO_LARGE,
          "Views nest more than %s deep at the %s. Flatten them.".formatted(MAX_VIEW_DEPTH, view));
    } else if (!expanding.add(view)) {
      throw new JunctionException(
          ErrorCode.VERB_NOT_ALLOWED, "The " + view + " reads itself. Replace the view.");
    }
    try {
      Facts facts = engine.parse(text);
      if (facts.verb() != Verb.SELECT || facts.explain()) {
        throw new JunctionException(
            ErrorCode.VERB_NOT_ALLOWED, "Its text is not a query. Replace the view.");
      }
      admit.accept(facts);
    } catch (JunctionException e) {
      throw expanding.size() > 1
          ? e
          : new JunctionException(e.code(), "In the " + view + ": " + e.detail(), e);
    } finally {
      expanding.remove(view);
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
        resolver
            .dataset(table)
            .filter(rights::finds)
            .orElseThrow(() -> resolver.missingTable(rights, path)));
  }

  private void checkNamespace(Resolver resolver, Name name) {
    Resolver.Path path = resolver.namespace(name);
    if (!rights.finds(path.catalog())) {
      throw Resolver.missingSchema(
          rights, new Resolver.Path(resolver.defaultCatalog(), name.parts()));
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
