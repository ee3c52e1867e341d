package io.junction.service.gate;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Parameters;
import io.junction.contract.SqlContext;
import io.junction.contract.StatementRequest;
import io.junction.contract.TemporaryView;
import io.junction.engine.QueryEngine;
import io.junction.engine.Scope;
import io.junction.ledger.access.Rights;
import io.junction.ledger.access.Subject;
import io.junction.ledger.index.Index;
import io.junction.ledger.index.Names;
import io.junction.sql.facts.Facts;
import io.junction.sql.facts.Listing;
import io.junction.sql.facts.Name;
import io.junction.sql.facts.SessionCommand;
import jakarta.inject.Inject;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Adds a temporary view to those of a connection or a script, and picks a statement's. */
public final class TemporaryViews {
  private final Gate gate;
  private final QueryEngine engine;

  @Inject
  TemporaryViews(Gate gate, QueryEngine engine) {
    this.gate = gate;
    this.engine = engine;
  }

  /** The request's context with the new view, if the gate would let the principal read that. */
  public SqlContext define(
      Subject subject,
      UUID statementId,
      StatementRequest request,
      SessionCommand.CreateTemporaryView create) {
    return define(request, create, read -> gate.admit(subject, statementId, read));
  }

  /** The same before a script runs, on the names that it will meet. */
  SqlContext define(
      Rights rights,
      StatementRequest request,
      Index index,
      SessionCommand.CreateTemporaryView create) {
    return define(request, create, read -> gate.foresee(rights, read, index));
  }

  private SqlContext define(
      StatementRequest request,
      SessionCommand.CreateTemporaryView create,
      Function<StatementRequest, Scope> admit) {
    SqlContext before = request.contextOrNone();
    TemporaryView view = viewOf(create, request.namespace(), before);
    SqlContext after = before.withView(view);
    after.check();
    Scope scope;
    try {
      scope =
          admit.apply(
              request
                  .withSql("TABLE `" + view.name() + "`")
                  .withParameters(Parameters.NONE)
                  .withContext(after));
    } catch (JunctionException e) {
      // Its position is in the text above.
      throw e.at(null);
    }
    // The workspace's default may change.
    return before.withView(
        viewOf(create, scope.defaultCatalog() + "." + scope.defaultSchema(), before));
  }

  private TemporaryView viewOf(
      SessionCommand.CreateTemporaryView create, @Nullable String namespace, SqlContext before) {
    String name = Names.checkTable(create.name());
    if (!create.replace() && before.view(name).isPresent()) {
      throw new JunctionException(
          ErrorCode.CONFLICT,
          "The temporary view " + name + " exists. Use CREATE OR REPLACE TEMPORARY VIEW.");
    }
    List<String> uses =
        named(engine.parse(create.query()), before).map(TemporaryView::name).distinct().toList();
    return new TemporaryView(
        name, create.query(), create.columns(), namespace, before.settings(), uses);
  }

  /**
   * The context without the views that make no difference to one statement, so that they count
   * neither for its size nor for its key.
   */
  public SqlContext usedBy(String sql, SqlContext context) {
    if (context.views().isEmpty()) {
      return context;
    }
    Facts facts;
    try {
      facts = engine.parse(sql);
    } catch (JunctionException refused) {
      // A script, or a text that the gate will refuse.
      return context;
    }
    if (facts.listing() != null && facts.listing().kind() == Listing.Kind.VIEWS) {
      return context;
    }
    Set<TemporaryView> used = new HashSet<>();
    Deque<TemporaryView> pending = new ArrayDeque<>(named(facts, context).toList());
    while (!pending.isEmpty()) {
      TemporaryView view = pending.pop();
      if (used.add(view)) {
        view.uses().forEach(name -> context.view(name).ifPresent(pending::push));
      }
    }
    return context.withViews(context.views().stream().filter(used::contains).toList());
  }

  private static Stream<TemporaryView> named(Facts facts, SqlContext context) {
    TemporaryNames names = new TemporaryNames(context, null);
    Stream<Name> read = Stream.concat(facts.sources().stream(), facts.described().stream());
    return Stream.concat(read, facts.targets().stream()).flatMap(n -> names.find(n).stream());
  }
}
