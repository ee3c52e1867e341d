package io.junction.service.gate;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.junction.commit.ViewDefinitions;
import io.junction.contract.JunctionException;
import io.junction.contract.StatementRequest;
import io.junction.engine.QueryEngine;
import io.junction.engine.Scope;
import io.junction.ledger.access.AccessEvents;
import io.junction.ledger.access.Grants;
import io.junction.ledger.access.Rights;
import io.junction.ledger.access.Subject;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Names;
import io.junction.ledger.index.SchemaEntry;
import io.junction.protocol.Plan;
import io.junction.sql.facts.Facts;
import io.junction.sql.facts.Name;
import io.junction.sql.facts.Verb;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns SQL into facts, and facts into an admitted statement or a refusal. */
public final class Gate {
  private final QueryEngine engine;
  private final Resolvers resolvers;
  private final ViewDefinitions views;
  private final Grants grants;
  private final AccessEvents accessEvents;

  @Inject
  public Gate(
      QueryEngine engine,
      Resolvers resolvers,
      ViewDefinitions views,
      Grants grants,
      AccessEvents accessEvents) {
    this.engine = engine;
    this.resolvers = resolvers;
    this.views = views;
    this.grants = grants;
    this.accessEvents = accessEvents;
  }

  /** Decides on the grants and the index as they are now, and records the decisions. */
  public Scope admit(Subject subject, UUID statementId, StatementRequest request) {
    return admit(subject, statementId, request, RequestRules.textOf(request), false);
  }

  /** The same for the statement that a load runs. */
  public Scope admitLoad(Subject subject, UUID statementId, StatementRequest request, String sql) {
    return admit(subject, statementId, request, sql, true);
  }

  private Scope admit(
      Subject subject, UUID statementId, StatementRequest request, String sql, boolean load) {
    Facts facts = engine.parse(sql);
    RequestRules.checkMarkers(facts, request.parameters());
    String prepared = engine.prepare(sql, request.parameters());
    Rights rights = grants.rightsOf(subject);
    return accessEvents.atGate(
        rights, statementId, () -> authorize(rights, request, prepared, facts, load));
  }

  /** Whether the request is a query that the parser admits. */
  public boolean isQuery(StatementRequest request) {
    try {
      return request.task() == null && !engine.parse(RequestRules.textOf(request)).writes();
    } catch (JunctionException refused) {
      return false;
    }
  }

  /** What writes queue on while the name has no dataset. */
  static UUID turnOfName(Subject subject, String fullName) {
    return UUID.nameUUIDFromBytes((subject.workspace().id() + Names.key(fullName)).getBytes(UTF_8));
  }

  private Scope authorize(
      Rights rights, StatementRequest request, String sql, Facts facts, boolean load) {
    Resolver resolver = resolver(rights, request.namespace());
    Name name = facts.target();
    Targets.Target target = name == null ? null : new Targets(rights, resolver).admit(facts, name);
    Sources sources = new Sources(views, engine, rights);
    // A load's only source is its own file, in a view that is no table of the workspace.
    if (!load) {
      sources.admit(facts, resolver);
    }
    Plan plan =
        target != null && facts.writes()
            ? plan(rights.subject(), facts.verb(), target, sources)
            : null;
    // The engine also loads whatever already has the name that a statement creates.
    Optional<Dataset> named = Optional.ofNullable(target).map(Targets.Target::dataset);
    if (named.isEmpty() && name != null) {
      named = resolver.dataset(resolver.table(name)).filter(d -> !d.isView() && rights.sees(d));
    }
    return new Scope(
        rights.subject(),
        sql,
        request.parameters(),
        facts,
        resolver.defaultCatalog().name(),
        resolver.defaultSchema(),
        resolver.spellings(),
        Stream.concat(named.stream(), sources.all()).distinct().toList(),
        sources.read(),
        plan,
        target != null && target.nothingToDrop());
  }

  private static Plan plan(Subject subject, Verb verb, Targets.Target target, Sources sources) {
    Dataset dataset = target.dataset();
    UUID id = dataset == null ? null : dataset.id();
    UUID turn = id != null ? id : turnOfName(subject, target.fullName());
    boolean plainAppend = verb == Verb.INSERT && dataset != null && !sources.reads(dataset);
    return new Plan(
        (dataset == null ? verb.onFreeName() : verb).label(),
        target.action(),
        target.fullName(),
        id,
        turn,
        plainAppend,
        List.of());
  }

  private Resolver resolver(Rights rights, @Nullable String namespace) {
    Resolver defaults = resolvers.of(rights.subject().workspace());
    if (namespace == null) {
      return defaults;
    }
    SchemaEntry schema = defaults.visibleSchema(rights, Resolver.parse(namespace));
    return defaults.within(schema.catalog(), List.of(schema.name()));
  }
}
