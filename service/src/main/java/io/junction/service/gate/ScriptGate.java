package io.junction.service.gate;

import static java.util.Objects.requireNonNull;

import io.junction.commit.ViewDefinitions;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Position;
import io.junction.contract.SqlContext;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import io.junction.contract.TemporaryView;
import io.junction.engine.Scope;
import io.junction.ledger.access.AccessEvents;
import io.junction.ledger.access.Grants;
import io.junction.ledger.access.Isolation;
import io.junction.ledger.access.Rights;
import io.junction.ledger.access.Subject;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Index;
import io.junction.ledger.index.IndexEdit;
import io.junction.ledger.index.StagedIndex;
import io.junction.protocol.Action;
import io.junction.protocol.Plan;
import io.junction.sql.facts.Name;
import io.junction.sql.facts.SessionCommand;
import jakarta.inject.Inject;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Decides on a whole script before any of it runs. Each statement meets the names as the earlier
 * ones will have left them. The gate decides on each again when it runs.
 */
public final class ScriptGate {
  private static final long MAX_VIEW_BYTES = 32 << 20;

  private final Gate gate;
  private final TemporaryViews views;
  private final TransactionGate transactions;
  private final ContextCommands contexts;
  private final Grants grants;
  private final AccessEvents accessEvents;

  @Inject
  ScriptGate(
      Gate gate,
      TransactionGate transactions,
      ContextCommands contexts,
      TemporaryViews views,
      Grants grants,
      AccessEvents accessEvents) {
    this.gate = gate;
    this.transactions = transactions;
    this.contexts = contexts;
    this.views = views;
    this.grants = grants;
    this.accessEvents = accessEvents;
  }

  /**
   * The plan of a script, which queues on all that its statements change.
   *
   * @param starts where each statement begins in the script
   * @param commands those of its statements that may change its context, by their number from 1
   */
  public Plan admit(
      Subject subject,
      UUID id,
      @Nullable String transaction,
      List<StatementRequest> statements,
      List<Position> starts,
      Map<Integer, SessionCommand> commands) {
    Rights rights = grants.rightsOf(subject);
    Isolation view = transactions.enter(rights, transaction);
    TransactionGate.Size size = transactions.sizeOf(subject, view.transactionId(), id);
    StagedIndex names = new StagedIndex(transactions.indexOf(view), List.of(), edit -> {});
    Set<UUID> foreseen = new HashSet<>();
    List<Plan.Target> targets = new ArrayList<>();
    return accessEvents.atGate(
        rights,
        id,
        () -> {
          StatementRequest last = statements.get(0);
          long viewBytes = 0;
          SqlContext initial = last.contextOrNone();
          for (int i = 0; i < statements.size(); i++) {
            StatementRequest statement = statements.get(i).after(last);
            try {
              Optional<StatementRequest> changed =
                  Optional.ofNullable(commands.get(i + 1))
                      .flatMap(it -> contexts.foresee(rights, statement, it, initial, names));
              viewBytes += viewBytes(changed.orElse(statement), commands.containsKey(i + 1));
              if (viewBytes > MAX_VIEW_BYTES) {
                throw TransactionGate.tooLarge(
                    "32 MiB of temporary views, counted at each statement that keeps them");
              } else if (changed.isPresent()) {
                last = changed.get();
                continue;
              }
              Scope scope = gate.foresee(rights, statement, names);
              if (scope.plan() != null) {
                size.add(scope.plan());
                scope.plan().targets().stream()
                    .filter(target -> !foreseen.contains(target.turn()))
                    .forEach(targets::add);
                Optional<Dataset> made =
                    apply(scope, scope.plan(), gate.resolver(rights, statement, names), names);
                made.map(Dataset::id).ifPresent(foreseen::add);
                made.filter(dataset -> !dataset.isView()).map(Dataset::id).ifPresent(size::addNew);
              }
            } catch (JunctionException e) {
              throw e.inStatement(i + 1, starts.get(i));
            }
          }
          return Plan.ofTransaction(Statement.TRANSACTION, targets)
              .inTransaction(view.transactionId());
        });
  }

  /** A command's entry keeps all views, and any other those that it uses. */
  private long viewBytes(StatementRequest statement, boolean command) {
    SqlContext all = statement.contextOrNone();
    SqlContext kept = command ? all : views.usedBy(statement.sql(), all);
    return kept.views().stream().mapToLong(TemporaryView::bytes).sum();
  }

  /** Does to the names what the statement will. Returns the stand-in for what it creates. */
  private static Optional<Dataset> apply(
      Scope scope, Plan plan, Resolver resolver, StagedIndex names) {
    Name target = requireNonNull(scope.facts().target());
    switch (plan.action()) {
      case CREATE_TABLE, DEFINE_VIEW -> {
        return create(plan.action() == Action.DEFINE_VIEW, resolver.table(target), resolver, names);
      }
      case DROP_TABLE, DROP_VIEW -> {
        if (!scope.nothingToDrop()) {
          resolver.dataset(resolver.table(target)).ifPresent(names::drop);
        }
      }
      case RENAME ->
          rename(
              resolver.dataset(resolver.table(target)).orElseThrow(),
              requireNonNull(scope.facts().renameTo()),
              resolver,
              names);
      case CREATE_SCHEMA -> {
        Resolver.Path path = resolver.namespace(target);
        names.createSchema(path.catalog(), path.rest().get(0), Map.of());
      }
      case DROP_SCHEMA ->
          resolver
              .schema(resolver.namespace(target))
              .filter(any -> !scope.nothingToDrop())
              .ifPresent(schema -> names.add(new IndexEdit.DropSchema(schema)));
      default -> {}
    }
    return Optional.empty();
  }

  private static Optional<Dataset> create(
      boolean view, Resolver.Path path, Resolver resolver, StagedIndex names) {
    Optional<Dataset> holder = resolver.dataset(path);
    if (holder.isPresent()) {
      // What a view will read is decided at the statement that defines it.
      holder
          .filter(old -> view && old.isView())
          .ifPresent(old -> names.redefineView(old, ViewDefinitions.placeholder()));
      return Optional.empty();
    }
    Dataset made =
        Dataset.named(
            resolver.schemaOf(path).orElseThrow(),
            UUID.randomUUID(),
            path.rest().get(1),
            view ? Dataset.Kind.VIEW : Dataset.Kind.TABLE);
    names.add(
        view
            ? new IndexEdit.CreateView(made, ViewDefinitions.placeholder(), "")
            : IndexEdit.Change.publishing(made));
    return Optional.of(made);
  }

  private static void rename(Dataset table, Name newName, Resolver resolver, StagedIndex names) {
    Resolver.Path to = resolver.within(table.catalog(), List.of(table.schema())).table(newName);
    try {
      names.rename(table, resolver.schemaOf(to).orElseThrow(), to.rest().get(1));
    } catch (Index.NameTaken e) {
      throw new JunctionException(
          ErrorCode.CONFLICT,
          "The name " + to.fullName() + " is in use. Drop or rename what has it first.",
          e);
    }
  }
}
