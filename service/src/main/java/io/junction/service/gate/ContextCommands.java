package io.junction.service.gate;

import io.junction.contract.SqlContext;
import io.junction.contract.SqlSetting;
import io.junction.contract.StatementRequest;
import io.junction.ledger.access.Grants;
import io.junction.ledger.access.Rights;
import io.junction.ledger.access.Subject;
import io.junction.ledger.index.CatalogEntry;
import io.junction.ledger.index.Index;
import io.junction.ledger.index.Names;
import io.junction.sql.facts.SessionCommand;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * Decides on USE, SET, RESET and the definitions of temporary views, for connections and scripts
 * alike. Each turns its request into one with the namespace and the context that hold after it.
 */
public final class ContextCommands {
  public static final String CREATE_VIEW = "CREATE TEMPORARY VIEW";

  private static final List<String> DEFAULT = List.of("default");

  private final Gate gate;
  private final Resolvers resolvers;
  private final Grants grants;
  private final TransactionGate transactions;
  private final TemporaryViews views;

  @Inject
  ContextCommands(
      Gate gate,
      Resolvers resolvers,
      Grants grants,
      TransactionGate transactions,
      TemporaryViews views) {
    this.gate = gate;
    this.resolvers = resolvers;
    this.grants = grants;
    this.transactions = transactions;
    this.views = views;
  }

  /**
   * Empty for a command that is none of these, such as the drop of a lasting view.
   *
   * @param initial what RESET goes back to
   */
  public Optional<StatementRequest> admit(
      Subject subject,
      UUID statementId,
      StatementRequest request,
      SessionCommand command,
      SqlContext initial) {
    if (command instanceof SessionCommand.CreateTemporaryView create) {
      return Optional.of(request.withContext(views.define(subject, statementId, request, create)));
    } else if (isUse(command)) {
      Rights rights = grants.rightsOf(subject);
      Index index = transactions.indexOf(transactions.enter(rights, request.transaction()));
      return Optional.of(use(rights, request, command, index));
    }
    return withoutNames(request, command, initial);
  }

  /** The same before a script runs, on the names that the command will meet. */
  Optional<StatementRequest> foresee(
      Rights rights,
      StatementRequest request,
      SessionCommand command,
      SqlContext initial,
      Index index) {
    if (command instanceof SessionCommand.CreateTemporaryView create) {
      return Optional.of(request.withContext(views.define(rights, request, index, create)));
    }
    return isUse(command)
        ? Optional.of(use(rights, request, command, index))
        : withoutNames(request, command, initial);
  }

  /** The verb that its statement shows. */
  public static String verbOf(SessionCommand command) {
    if (isUse(command)) {
      return "USE";
    } else if (command instanceof SessionCommand.CreateTemporaryView) {
      return CREATE_VIEW;
    } else if (command instanceof SessionCommand.DropView) {
      return "DROP TEMPORARY VIEW";
    }
    return command instanceof SessionCommand.Reset ? "RESET" : "SET";
  }

  /** The settings that a SET shows as its result. */
  public static List<SqlSetting> shownBy(SessionCommand command) {
    if (command instanceof SessionCommand.SetSetting set) {
      return List.of(SqlSetting.named(set.key()));
    } else if (command instanceof SessionCommand.ShowSettings show) {
      return show.key() == null
          ? List.of(SqlSetting.values())
          : List.of(SqlSetting.named(show.key()));
    }
    return List.of();
  }

  /** The query with which the engine checks a new view, since the gate knows no columns. */
  public static String checkOf(SessionCommand.CreateTemporaryView view) {
    return "DESCRIBE `" + view.name().replace("`", "``") + "`";
  }

  private static Optional<StatementRequest> withoutNames(
      StatementRequest request, SessionCommand command, SqlContext initial) {
    SqlContext context = request.contextOrNone();
    if (command instanceof SessionCommand.SetSetting set) {
      return Optional.of(
          request.withContext(context.with(SqlSetting.named(set.key()), set.value())));
    } else if (command instanceof SessionCommand.Reset reset) {
      for (SqlSetting setting : shownBy(new SessionCommand.ShowSettings(reset.key()))) {
        context = context.with(setting, initial.get(setting));
      }
      return Optional.of(request.withContext(context));
    } else if (command instanceof SessionCommand.DropView drop) {
      return context.view(drop.name()).isPresent()
          ? Optional.of(request.withContext(context.withoutView(drop.name())))
          : Optional.empty();
    }
    return shownBy(command).isEmpty() ? Optional.empty() : Optional.of(request);
  }

  private static boolean isUse(SessionCommand command) {
    return command instanceof SessionCommand.Use
        || command instanceof SessionCommand.UseSchema
        || command instanceof SessionCommand.UseCatalog;
  }

  private StatementRequest use(
      Rights rights, StatementRequest request, SessionCommand command, Index index) {
    Resolver defaults = resolvers.of(rights.subject().workspace(), index);
    Resolver current = gate.resolver(rights, request, index);
    Resolver.Path path = pathOf(command, current);
    CatalogEntry catalog = path.catalog();
    boolean home = catalog.id().equals(defaults.defaultCatalog().id());
    String schema;
    if (path.rest().isEmpty()) {
      if (!home && !rights.sees(catalog)) {
        throw Resolver.missing("catalog", catalog.name());
      }
      schema = home ? defaults.defaultSchema() : DEFAULT.get(0);
    } else if (home
        && path.rest().equals(DEFAULT)
        && current.schema(path).filter(rights::finds).isEmpty()) {
      // Clients send it unasked, whatever the workspace has.
      schema = defaults.defaultSchema();
    } else {
      schema = current.existingSchema(rights, path).name();
    }
    boolean usual = home && Names.same(schema, defaults.defaultSchema());
    return request
        .inNamespace(usual ? null : catalog.name() + "." + schema)
        .withContext(request.contextOrNone().withNamespaceChecked(!usual));
  }

  private static Resolver.Path pathOf(SessionCommand command, Resolver current) {
    if (command instanceof SessionCommand.Use use) {
      return current.namespace(use.name());
    } else if (command instanceof SessionCommand.UseSchema use) {
      return use.name().parts().size() == 1
          ? new Resolver.Path(current.defaultCatalog(), use.name().parts())
          : current.namespace(use.name());
    }
    String catalog = ((SessionCommand.UseCatalog) command).name();
    return new Resolver.Path(current.within(catalog, DEFAULT).defaultCatalog(), List.of());
  }
}
