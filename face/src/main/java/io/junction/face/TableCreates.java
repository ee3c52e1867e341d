package io.junction.face;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.junction.commit.Commit;
import io.junction.commit.Lake;
import io.junction.commit.Signature;
import io.junction.commit.rules.CommitRules;
import io.junction.commit.rules.PropertyRules;
import io.junction.commit.upstream.Upstream;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.ledger.Store;
import io.junction.ledger.access.Privilege;
import io.junction.ledger.db.Database;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Names;
import io.junction.ledger.index.SchemaEntry;
import io.junction.ledger.operation.Operation;
import io.junction.protocol.Action;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.UpdateRequirement;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.rest.requests.CreateTableRequest;
import org.jdbi.v3.core.JdbiException;

/**
 * Creates tables. The dataset is born in the index, pending and invisible, then upstream under a
 * physical name of its own. A plain create is a staged one that commits at once.
 */
final class TableCreates {
  /** How long another engine has between staging a create and committing it. */
  private static final Duration STAGED_LIFETIME = Duration.ofHours(1);

  private record Staged(Operation op, int attempt, Dataset dataset) {}

  private final Lake lake;
  private final Store store;
  private final Lookups lookups;
  private final Passage passage;
  private final IncomingFiles files;

  TableCreates(Lake lake, Lookups lookups, Passage passage, IncomingFiles files) {
    this.lake = lake;
    this.store = lake.store();
    this.lookups = lookups;
    this.passage = passage;
    this.files = files;
  }

  TableMetadata create(
      Caller caller, String catalog, Namespace namespace, CreateTableRequest request) {
    Lookups.Address at = new Lookups.Address(catalog, namespace, request.name());
    Caller.Attempting attempt = caller.attempt();
    if (attempt != null && attempt.op().intent() != Operation.IntentState.NONE) {
      attempt.requireFor(Action.CREATE_TABLE, at.fullName(), null);
      if (request.stageCreate()) {
        throw Caller.fenced();
      }
      return passage.tableOf(passage.known(attempt.op().id()));
    }
    SchemaEntry schema = authorize(caller, at);
    checkDefinition(request);
    Staged staged = stage(caller, schema, at, request.stageCreate());
    return endingIfRefused(
        staged,
        () -> {
          TableMetadata metadata =
              lake.upstream()
                  .stage(Upstream.nameOf(staged.dataset()).namespace(), physical(request, staged));
          return request.stageCreate() ? metadata : pass(caller, staged, at, creationOf(metadata));
        });
  }

  /** The second half of a staged create, which is known by the location that it was given. */
  TableMetadata commit(Caller caller, Lookups.Address at, Commit commit) {
    caller.requireWriter();
    Optional<Dataset> dataset =
        commit.updatesOf(MetadataUpdate.SetLocation.class).stream()
            .findFirst()
            .flatMap(
                set ->
                    store
                        .staging()
                        .stagedAt(
                            caller.subject().workspace().id(),
                            caller.subject().principal(),
                            set.location()))
            .filter(staged -> Names.same(staged.fullName(), at.fullName()));
    if (dataset.isEmpty()) {
      authorize(caller, at);
      throw JunctionException.invalid(
          "No create of "
              + at.fullName()
              + " is staged at this commit's location. Stage it first, keep the location, and commit within an hour.");
    }
    Operation op = store.ledger().get(requireNonNull(dataset.get().operationId()));
    Caller.Attempting attempt = caller.attempt();
    if (attempt == null ? op.workflowId() != null : !op.id().equals(attempt.op().id())) {
      throw new JunctionException(
          ErrorCode.NOT_AUTHORIZED, "Another operation staged this create.");
    }
    Staged staged = new Staged(op, caller.attemptNumber(), dataset.get());
    return endingIfRefused(
        staged,
        () -> {
          try {
            authorize(caller, at);
          } catch (AlreadyExistsException e) {
            // The words in which Iceberg reports the commit's failed assertion.
            throw lookups.holder(caller, at).equals("View")
                ? e
                : new AlreadyExistsException(
                    e,
                    "Requirement failed: table already exists: %s.%s",
                    at.namespace(),
                    at.name());
          }
          return pass(caller, staged, at, commit);
        });
  }

  /** Another engine never says that it has given up a create, and has no workflow to clean up. */
  private TableMetadata endingIfRefused(Staged staged, Supplier<TableMetadata> work) {
    try {
      return work.get();
    } catch (RuntimeException e) {
      if (staged.op().workflowId() == null) {
        passage.giveUpIfRefused(staged.op(), e);
      }
      throw e;
    }
  }

  private SchemaEntry authorize(Caller caller, Lookups.Address at) {
    caller.requireWriter();
    SchemaEntry schema = lookups.schema(caller, at.catalog(), at.namespace());
    caller.rights().require(Privilege.TABLE_CREATE, schema);
    if (caller.attempt() != null) {
      caller.attempt().requireFor(Action.CREATE_TABLE, at.fullName(), null);
    }
    Names.checkTable(at.name());
    if (lookups.any(caller, at).isPresent()) {
      throw lookups.taken(caller, at, Dataset.Kind.TABLE);
    }
    return schema;
  }

  private static void checkDefinition(CreateTableRequest request) {
    if (request.location() != null) {
      throw new JunctionException(
          ErrorCode.VERB_NOT_ALLOWED, "A table's location cannot be chosen. Leave it out.");
    }
    PropertyRules.checkSet(request.properties());
    try {
      TableMetadata.newTableMetadata(
          request.schema(),
          requireNonNullElse(request.spec(), PartitionSpec.unpartitioned()),
          requireNonNullElse(request.writeOrder(), SortOrder.unsorted()),
          "nowhere",
          request.properties());
    } catch (RuntimeException e) {
      throw new JunctionException(
          ErrorCode.INVALID_REQUEST, "The table's definition is not valid: " + e.getMessage(), e);
    }
  }

  /** Only an open entry can add a pending dataset, so nothing is staged after the verdict. */
  private Staged stage(
      Caller caller, SchemaEntry schema, Lookups.Address at, boolean commitsLater) {
    return store
        .db()
        .transaction(
            h -> {
              Operation op =
                  Entries.hold(
                      store,
                      caller,
                      "CREATE TABLE",
                      Action.CREATE_TABLE,
                      schema.fullName() + "." + at.name(),
                      null,
                      commitsLater ? STAGED_LIFETIME : TableCommits.ENTRY_LIFETIME);
              return new Staged(
                  op,
                  caller.attemptNumber(),
                  store
                      .staging()
                      .stage(
                          op.id(),
                          op.principal(),
                          caller.subject().workspace(),
                          schema,
                          at.name(),
                          lake.storage().warehouse()));
            });
  }

  private TableMetadata pass(Caller caller, Staged staged, Lookups.Address at, Commit commit) {
    if (commit.requirements().size() != 1) {
      throw JunctionException.invalid("A create asserts only that the table does not exist.");
    }
    Commit checked = CommitRules.check(commit, null, requireNonNull(staged.dataset().location()));
    if (staged.op().workflowId() == null) {
      files.admit(staged.dataset(), checked, null);
    }
    try {
      return passage.pass(
          staged.op(), staged.attempt(), staged.dataset(), Signature.of(staged.op()).sign(checked));
    } catch (JdbiException e) {
      throw Database.isDuplicate(e) ? lookups.taken(caller, at, Dataset.Kind.TABLE) : e;
    }
  }

  private static CreateTableRequest physical(CreateTableRequest request, Staged staged) {
    Map<String, String> properties = new HashMap<>(request.properties());
    if (staged.op().workflowId() != null) {
      // Spark names its own operating-system user.
      properties.put("owner", staged.op().principal());
    }
    return CreateTableRequest.builder()
        .withName(staged.dataset().upstreamName())
        .withLocation(staged.dataset().location())
        .withSchema(request.schema())
        .withPartitionSpec(request.spec())
        .withWriteOrder(request.writeOrder())
        .setProperties(properties)
        .stageCreate()
        .build();
  }

  private static Commit creationOf(TableMetadata table) {
    int lastAdded = -1;
    return new Commit(
        List.of(new UpdateRequirement.AssertTableDoesNotExist()),
        List.of(
            new MetadataUpdate.AssignUUID(table.uuid()),
            new MetadataUpdate.UpgradeFormatVersion(table.formatVersion()),
            new MetadataUpdate.AddSchema(table.schema()),
            new MetadataUpdate.SetCurrentSchema(lastAdded),
            new MetadataUpdate.AddPartitionSpec(table.spec()),
            new MetadataUpdate.SetDefaultPartitionSpec(lastAdded),
            new MetadataUpdate.AddSortOrder(table.sortOrder()),
            new MetadataUpdate.SetDefaultSortOrder(lastAdded),
            new MetadataUpdate.SetLocation(table.location()),
            new MetadataUpdate.SetProperties(table.properties())));
  }
}
