package io.junction.service.gate;

import static java.util.Objects.requireNonNull;

import io.junction.commit.rules.PropertyRules;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.ledger.access.Privilege;
import io.junction.ledger.access.Rights;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Names;
import io.junction.ledger.index.SchemaEntry;
import io.junction.protocol.Action;
import io.junction.sql.facts.Facts;
import io.junction.sql.facts.Name;
import io.junction.sql.facts.Verb;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Authorizes what a statement changes. */
final class Targets {
  /**
   * An authorized target.
   *
   * @param dataset null for a schema, and for a name that has no dataset yet
   * @param nothingToDrop whether it is to be dropped if it exists, and does not
   */
  record Target(Action action, String fullName, @Nullable Dataset dataset, boolean nothingToDrop) {}

  private static final Set<Verb> NAMES_NO_TEMPORARY_VIEW =
      Set.of(
          Verb.CREATE_TABLE,
          Verb.CREATE_TABLE_AS_SELECT,
          Verb.REPLACE_TABLE,
          Verb.REPLACE_TABLE_AS_SELECT,
          Verb.CREATE_VIEW,
          Verb.REPLACE_VIEW,
          Verb.CREATE_SCHEMA,
          Verb.DROP_SCHEMA,
          Verb.DROP_SCHEMA_CASCADE);

  private final Rights rights;
  private final Resolver resolver;
  private final NamePositions positions;

  Targets(Rights rights, Resolver resolver, NamePositions positions) {
    this.positions = positions;
    this.rights = rights;
    this.resolver = resolver;
  }

  /** As in Spark, a temporary view hides a table from all but the statements that define one. */
  static void checkNotTemporary(Facts facts, TemporaryNames temporary) {
    if (!NAMES_NO_TEMPORARY_VIEW.contains(facts.verb())) {
      for (Name name : facts.targets()) {
        temporary.refuse(
            name,
            "This statement cannot change it. For a table of that name, write its schema too.");
      }
    }
  }

  Target admit(Facts facts, Name name) {
    PropertyRules.checkSet(facts.properties());
    PropertyRules.checkRemoved(facts.removedProperties());
    return positions.get(name, () -> authorize(facts, name));
  }

  private Target authorize(Facts facts, Name name) {
    return switch (facts.verb()) {
      case INSERT, INSERT_OVERWRITE, TRUNCATE, UPDATE, DELETE, MERGE ->
          testsRows(facts)
              ? table(
                  Action.WRITE_DATA, name, Privilege.TABLE_WRITE_DATA, Privilege.TABLE_READ_DATA)
              : table(Action.WRITE_DATA, name, Privilege.TABLE_WRITE_DATA);
      case ALTER_TABLE -> table(Action.ALTER_TABLE, name, Privilege.TABLE_ALTER);
      case CREATE_TABLE, CREATE_TABLE_AS_SELECT -> create(Action.CREATE_TABLE, name);
      case REPLACE_TABLE, REPLACE_TABLE_AS_SELECT -> replaceTable(name, facts.conditional());
      case CREATE_VIEW -> create(Action.DEFINE_VIEW, name);
      case REPLACE_VIEW -> replaceView(name);
      case RENAME_TABLE -> rename(name, requireNonNull(facts.renameTo()));
      case DROP_TABLE -> drop(Action.DROP_TABLE, Dataset.Kind.TABLE, name, facts.conditional());
      case DROP_VIEW -> drop(Action.DROP_VIEW, Dataset.Kind.VIEW, name, facts.conditional());
      case CREATE_SCHEMA -> createSchema(name);
      case DROP_SCHEMA, DROP_SCHEMA_CASCADE -> dropSchema(name, facts.conditional());
      case SELECT, SHOW, SHOW_CATALOGS, DESCRIBE, CALL ->
          throw new IllegalArgumentException(facts.verb() + " has no target");
    };
  }

  /**
   * Authorizes what an admitted statement changes besides its target: the branches of an INSERT
   * into several tables, or all that a CASCADE drops.
   */
  List<Target> admitOthers(Facts facts, Name name) {
    if (facts.verb() != Verb.DROP_SCHEMA_CASCADE) {
      checkEachOnce(facts.inserts());
      return facts.inserts().stream().map(insert -> admit(facts, insert.target())).toList();
    }
    List<Dataset> contents =
        resolver
            .schema(resolver.namespace(name))
            .filter(rights::sees)
            .map(resolver.index()::list)
            .orElse(List.of());
    contents.forEach(dataset -> rights.require(Privilege.TABLE_DROP, dataset));
    return contents.stream()
        .map(d -> new Target(Action.DROP_SCHEMA, d.fullName(), d, false))
        .toList();
  }

  /** Each branch is planned on the table as it was, and would miss what another did to it. */
  private void checkEachOnce(List<Facts.Insert> inserts) {
    Set<String> seen = new HashSet<>();
    for (Facts.Insert insert : inserts) {
      String table = resolver.table(insert.target()).fullName();
      if (!seen.add(Names.key(table))) {
        throw new JunctionException(
            ErrorCode.VERB_NOT_ALLOWED,
            "The statement inserts into %s twice. Join those branches with UNION ALL, or send a script."
                .formatted(table));
      }
    }
  }

  /** A condition on the target's rows tells of them, by what it changes or by its errors. */
  private static boolean testsRows(Facts facts) {
    return facts.replacesWhere()
        || EnumSet.of(Verb.UPDATE, Verb.DELETE, Verb.MERGE).contains(facts.verb());
  }

  private Target table(Action action, Name name, Privilege... needed) {
    Dataset table = ofKind(Dataset.Kind.TABLE, resolver.visible(rights, name));
    Stream.of(needed).forEach(privilege -> rights.require(privilege, table));
    return new Target(action, table.fullName(), table, false);
  }

  /** A name that is taken is left for the engine to report, or to pass over under IF NOT EXISTS. */
  private Target create(Action action, Name name) {
    Resolver.Path path = resolver.table(name);
    SchemaEntry schema = schemaFor(path);
    rights.require(Privilege.TABLE_CREATE, schema);
    return new Target(
        action, schema.fullName() + "." + Names.checkTable(path.rest().get(1)), null, false);
  }

  private Target replaceTable(Name name, boolean orCreate) {
    return orCreate && resolver.dataset(resolver.table(name)).filter(rights::sees).isEmpty()
        ? create(Action.CREATE_TABLE, name)
        : table(Action.WRITE_DATA, name, Privilege.TABLE_WRITE_DATA, Privilege.TABLE_ALTER);
  }

  private Target replaceView(Name name) {
    Optional<Dataset> view = resolver.dataset(resolver.table(name)).filter(rights::sees);
    if (view.isEmpty()) {
      return create(Action.DEFINE_VIEW, name);
    }
    rights.require(Privilege.TABLE_ALTER, ofKind(Dataset.Kind.VIEW, view.get()));
    return new Target(Action.DEFINE_VIEW, view.get().fullName(), null, false);
  }

  private Target rename(Name name, Name newName) {
    Dataset dataset = ofKind(Dataset.Kind.TABLE, resolver.visible(rights, name));
    Resolver.Path to = resolver.within(dataset.catalog(), List.of(dataset.schema())).table(newName);
    if (!to.catalog().id().equals(dataset.catalogId())) {
      throw new JunctionException(
          ErrorCode.VERB_NOT_ALLOWED,
          "A table cannot move to another catalog. Copy it with CREATE TABLE AS SELECT.");
    }
    rights.requireRename(dataset, schemaFor(to));
    Names.checkTable(to.rest().get(1));
    return new Target(Action.RENAME, dataset.fullName(), dataset, false);
  }

  private Target drop(Action action, Dataset.Kind kind, Name name, boolean ifExists) {
    Resolver.Path path = resolver.table(name);
    if (ifExists && resolver.dataset(path).filter(rights::finds).isEmpty()) {
      return new Target(action, path.fullName(), null, true);
    }
    Dataset dataset = ofKind(kind, resolver.visible(rights, name));
    rights.require(Privilege.TABLE_DROP, dataset);
    return new Target(action, dataset.fullName(), dataset, false);
  }

  private Target createSchema(Name name) {
    Resolver.Path path = resolver.namespace(name);
    if (path.rest().size() != 1) {
      throw JunctionException.invalid(
          "A schema is named schema or catalog.schema, where the catalog exists and the schema's name is not a catalog's.");
    }
    rights.require(Privilege.TABLE_CREATE, path.catalog());
    resolver.checkSchemaName(path);
    return new Target(Action.CREATE_SCHEMA, path.fullName(), null, false);
  }

  private Target dropSchema(Name name, boolean ifExists) {
    Resolver.Path path = resolver.namespace(name);
    if (ifExists && resolver.schema(path).filter(rights::finds).isEmpty()) {
      return new Target(Action.DROP_SCHEMA, path.fullName(), null, true);
    }
    SchemaEntry schema = resolver.existingSchema(rights, path);
    rights.require(Privilege.TABLE_DROP, schema);
    return new Target(Action.DROP_SCHEMA, schema.fullName(), null, false);
  }

  private SchemaEntry schemaFor(Resolver.Path table) {
    List<String> rest = table.rest();
    if (rest.size() == 1) {
      throw JunctionException.invalid(
          table.catalog().name()
              + " is a catalog. Name a table as table, schema.table or catalog.schema.table.");
    }
    Resolver.Path path = new Resolver.Path(table.catalog(), rest.subList(0, rest.size() - 1));
    return resolver.existingSchema(rights, path);
  }

  private static Dataset ofKind(Dataset.Kind kind, Dataset dataset) {
    if (dataset.kind() != kind) {
      throw new JunctionException(
          ErrorCode.VERB_NOT_ALLOWED,
          "%s is a %s, and this statement needs a %s."
              .formatted(dataset.fullName(), dataset.kind().code(), kind.code()));
    }
    return dataset;
  }
}
