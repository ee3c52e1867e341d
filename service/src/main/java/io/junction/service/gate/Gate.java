package io.junction.service.gate;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.StatementRequest;
import io.junction.contract.Task;
import io.junction.ledger.Store;
import io.junction.ledger.access.Rights;
import io.junction.ledger.access.Subject;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Names;
import io.junction.ledger.index.SchemaEntry;
import io.junction.protocol.Plan;
import io.junction.service.load.LoadSql;
import io.junction.sql.SqlParser;
import io.junction.sql.facts.Facts;
import io.junction.sql.facts.Name;
import io.junction.sql.facts.SqlRefusal;
import io.junction.sql.facts.Verb;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns SQL into facts, and facts into an admitted statement or a refusal. */
public final class Gate {
  private final Store store;
  private final SqlParser parser;

  public Gate(Store store, SqlParser parser) {
    this.store = store;
    this.parser = parser;
  }

  /** Decides on the grants and the index as they are now, and records the decisions. */
  public Scope admit(Subject subject, UUID statementId, StatementRequest request) {
    String sql =
        request.task() instanceof Task.Load load
            ? LoadSql.of(load, store.uploads().find(statementId))
            : RequestRules.textOf(request);
    Facts facts = read(sql);
    RequestRules.checkParameters(facts, request.parameters());
    Rights rights = store.grants().rightsOf(subject);
    return store
        .accessEvents()
        .atGate(
            rights,
            statementId,
            () ->
                authorize(
                    rights,
                    parser.engineText(sql),
                    facts,
                    resolver(rights, request.namespace()),
                    request.task() instanceof Task.Load));
  }

  /** Whether the request is a query that the parser admits. */
  boolean isQuery(StatementRequest request) {
    try {
      return request.task() == null && !parser.read(RequestRules.textOf(request)).writes();
    } catch (SqlRefusal e) {
      return false;
    }
  }

  /** What writes queue on while the name has no dataset. */
  static UUID turnOfName(Subject subject, String fullName) {
    return UUID.nameUUIDFromBytes((subject.workspace().id() + Names.key(fullName)).getBytes(UTF_8));
  }

  private Scope authorize(Rights rights, String sql, Facts facts, Resolver resolver, boolean load) {
    Name name = facts.target();
    Targets.Target target =
        name == null ? null : new Targets(store, rights, resolver).admit(facts, name);
    Sources sources = new Sources(store, rights, this::read);
    // A load's only source is its own file, in a view that is no table of the workspace.
    if (!load) {
      sources.admit(facts, resolver);
    }
    Dataset dataset = target == null ? null : target.dataset();
    Plan plan = null;
    if (target != null && facts.writes()) {
      boolean plainAppend =
          facts.verb() == Verb.INSERT && dataset != null && !sources.reads(dataset);
      UUID turn = dataset != null ? dataset.id() : turnOfName(rights.subject(), target.fullName());
      plan =
          new Plan(
              facts.verb().label(),
              target.action(),
              target.fullName(),
              dataset == null ? null : dataset.id(),
              turn,
              plainAppend,
              List.of());
    }
    // Spark also loads whatever already has the name that a statement creates.
    Stream<Dataset> named =
        name == null
            ? Stream.empty()
            : dataset != null
                ? Stream.of(dataset)
                : resolver
                    .dataset(resolver.table(name))
                    .filter(d -> !d.isView() && rights.sees(d))
                    .stream();
    List<Dataset> datasets = Stream.concat(named, sources.all()).distinct().toList();
    return new Scope(
        rights.subject(),
        sql,
        facts,
        resolver.defaultCatalog().name(),
        resolver.defaultSchema(),
        resolver.spellings(),
        datasets,
        sources.read(),
        dataset,
        plan,
        target != null && target.moot());
  }

  private Resolver resolver(Rights rights, @Nullable String namespace) {
    Resolver defaults = Resolver.of(store, rights.subject().workspace());
    if (namespace == null) {
      return defaults;
    }
    SchemaEntry schema = defaults.visibleSchema(rights, Resolver.parse(namespace));
    return defaults.within(schema.catalog(), List.of(schema.name()));
  }

  private Facts read(String sql) {
    try {
      return parser.read(sql);
    } catch (SqlRefusal e) {
      throw new JunctionException(
          ErrorCode.valueOf(e.reason().name()), String.valueOf(e.getMessage()), e);
    }
  }
}
