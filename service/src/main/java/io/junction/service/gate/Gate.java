package io.junction.service.gate;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.SqlContext;
import io.junction.contract.StatementRequest;
import io.junction.contract.Task;
import io.junction.engine.QueryEngine;
import io.junction.engine.Scope;
import io.junction.ledger.access.AccessEvents;
import io.junction.ledger.access.Grants;
import io.junction.ledger.access.Isolation;
import io.junction.ledger.access.Rights;
import io.junction.ledger.access.Subject;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Index;
import io.junction.ledger.index.Names;
import io.junction.ledger.index.SchemaEntry;
import io.junction.ledger.index.Workspace;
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
  private record Parsed(String sql, Facts facts, boolean load, @Nullable String callersSql) {}

  /** A longer INSERT may run in the worker too, but takes too long for a workflow's task. */
  private static final int SMALL_TEXT = 256 << 10;

  private final QueryEngine engine;
  private final Resolvers resolvers;

  private final Grants grants;
  private final AccessEvents accessEvents;
  private final TransactionGate transactions;

  @Inject
  public Gate(
      QueryEngine engine,
      Resolvers resolvers,
      Grants grants,
      AccessEvents accessEvents,
      TransactionGate transactions) {
    this.transactions = transactions;
    this.engine = engine;
    this.resolvers = resolvers;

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

  /** Decides on a script's statement before the script runs, on the names that it will meet. */
  Scope foresee(Rights rights, StatementRequest request, Index index) {
    return authorize(
        rights,
        request,
        parse(request, RequestRules.textOf(request), false),
        Isolation.NONE,
        index);
  }

  private Scope admit(
      Subject subject, UUID statementId, StatementRequest request, String sql, boolean load) {
    Parsed parsed = parse(request, sql, load);
    Rights rights = grants.rightsOf(subject);
    Isolation view = transactions.enter(rights, request.transaction());
    Scope scope =
        accessEvents.atGate(
            rights,
            statementId,
            () -> authorize(rights, request, parsed, view, transactions.indexOf(view)));
    transactions.check(scope, statementId);
    return scope;
  }

  private Parsed parse(StatementRequest request, String sql, boolean load) {
    Facts facts = engine.parse(sql);
    if (facts.call() != null) {
      throw new JunctionException(
          ErrorCode.VERB_NOT_ALLOWED,
          "CALL cannot run in a script or a transaction. Send it as a statement by itself.");
    }
    if (request.maxBytes() > StatementRequest.MAX_BYTES && facts.castRows() == null) {
      request.checkSize(StatementRequest.MAX_BYTES);
    }
    RequestRules.checkMarkers(engine, sql, facts, request.parameters());
    String callersSql = !load && request.runsSql() ? sql : null;
    return new Parsed(engine.prepare(sql, request.parameters()), facts, load, callersSql);
  }

  /** Whether the request is a query that the parser admits. */
  public boolean isQuery(StatementRequest request) {
    try {
      return (request.task() == null || request.task() instanceof Task.Script)
          && !engine.parse(RequestRules.textOf(request)).writes();
    } catch (JunctionException refused) {
      return false;
    }
  }

  /** What writes queue on while the name has no dataset. */
  static UUID turnOfName(Subject subject, String fullName) {
    return UUID.nameUUIDFromBytes((subject.workspace().id() + Names.key(fullName)).getBytes(UTF_8));
  }

  private Scope authorize(
      Rights rights, StatementRequest request, Parsed parsed, Isolation view, Index index) {
    Facts facts = parsed.facts();
    Resolver resolver = resolver(rights, request, index);
    SqlContext context = request.contextOrNone();
    TemporaryNames temporary = new TemporaryNames(context, null);
    Targets.checkNotTemporary(facts, temporary);
    Name name = facts.target();
    NamePositions positions = new NamePositions(engine, parsed.callersSql());
    Targets targets = new Targets(rights, resolver, positions);
    Targets.Target target = name == null ? null : targets.admit(facts, name);
    List<Targets.Target> others = name == null ? List.of() : targets.admitOthers(facts, name);
    Sources sources = new Sources(engine, rights, positions);
    // A load's only source is its own file, in a view that is no table of the workspace.
    if (!parsed.load()) {
      sources.admit(facts, resolver, temporary);
    }
    Plan plan =
        target != null && facts.writes()
            ? plan(rights.subject(), facts, target, others, sources)
                .inTransaction(view.transactionId())
                .inWorker(
                    facts.literalRows()
                        && context.evaluatesAsUsual()
                        && rights.subject().workspace().writesInWorker()
                        && parsed.sql().length() <= SMALL_TEXT)
            : null;
    // The engine also loads whatever already has the name that a statement creates.
    Optional<Dataset> named = Optional.ofNullable(target).map(Targets.Target::dataset);
    if (named.isEmpty() && name != null) {
      named = resolver.dataset(resolver.table(name)).filter(d -> !d.isView() && rights.sees(d));
    }
    return new Scope(
        rights.subject(),
        parsed.sql(),
        parsed.callersSql(),
        engine.inZone(request.parameters(), context.timeZone()),
        facts,
        resolver.defaultCatalog().name(),
        resolver.defaultSchema(),
        resolver.spellings(),
        Stream.of(named.stream(), datasetsOf(others), sources.all())
            .flatMap(all -> all)
            .distinct()
            .toList(),
        sources.read(),
        plan,
        target != null && target.nothingToDrop(),
        view,
        rights.needs(),
        context,
        sources.temporaryViews());
  }

  private static Plan plan(
      Subject subject,
      Facts facts,
      Targets.Target target,
      List<Targets.Target> others,
      Sources sources) {
    Dataset dataset = target.dataset();
    UUID id = dataset == null ? null : dataset.id();
    UUID turn = id != null ? id : turnOfName(subject, target.fullName());
    boolean plainAppend =
        facts.verb() == Verb.INSERT
            && dataset != null
            && !sources.reads(dataset)
            && facts.inserts().stream().allMatch(insert -> insert.verb() == Verb.INSERT)
            && datasetsOf(others).noneMatch(sources::reads);
    return new Plan(
            (dataset == null ? facts.verb().onFreeName() : facts.verb()).label(),
            target.action(),
            target.fullName(),
            id,
            turn,
            plainAppend,
            List.of())
        .withOthers(
            datasetsOf(others)
                .map(table -> new Plan.Target(table.id(), table.id(), plainAppend))
                .toList());
  }

  private static Stream<Dataset> datasetsOf(List<Targets.Target> targets) {
    return targets.stream().flatMap(target -> Stream.ofNullable(target.dataset()));
  }

  Resolver resolver(Rights rights, StatementRequest request, Index index) {
    Workspace workspace = rights.subject().workspace();
    Resolver defaults = resolvers.of(workspace, index);
    String namespace = request.namespace();
    if (namespace == null) {
      return defaults;
    } else if (request.contextOrNone().namespaceChecked()) {
      return defaults.within(workspace, namespace);
    }
    SchemaEntry schema = defaults.visibleSchema(rights, Resolver.parse(namespace));
    return defaults.within(schema.catalog(), List.of(schema.name()));
  }
}
