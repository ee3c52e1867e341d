package io.junction.face;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.junction.commit.ChangeSet;
import io.junction.commit.Commit;
import io.junction.commit.CommitResult;
import io.junction.commit.Committer;
import io.junction.commit.EngineNames;
import io.junction.commit.Entries;
import io.junction.commit.IntentResolver;
import io.junction.commit.PrivateViews;
import io.junction.commit.Settlement;
import io.junction.commit.rules.CallerRules;
import io.junction.commit.rules.PropertyRules;
import io.junction.commit.storage.Storage;
import io.junction.commit.upstream.Upstream;
import io.junction.commit.upstream.UpstreamGateway;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.ledger.access.Caller;
import io.junction.ledger.access.Privilege;
import io.junction.ledger.db.Database;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Names;
import io.junction.ledger.index.SchemaEntry;
import io.junction.ledger.index.Staging;
import io.junction.ledger.index.Workspace;
import io.junction.ledger.operation.Ledger;
import io.junction.ledger.operation.Operation;
import io.junction.protocol.Action;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.UpdateRequirement;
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

  private final Lookups lookups;
  private final Entries entries;
  private final Staging staging;
  private final Ledger ledger;
  private final Storage storage;
  private final UpstreamGateway upstream;
  private final Committer committer;
  private final IntentResolver resolver;
  private final Settlement settlement;
  private final IndexChanges changes;
  private final PrivateViews views;

  @Inject
  TableCreates(
      Lookups lookups,
      Entries entries,
      Staging staging,
      Ledger ledger,
      Storage storage,
      UpstreamGateway upstream,
      Committer committer,
      IntentResolver resolver,
      Settlement settlement,
      IndexChanges changes,
      PrivateViews views) {
    this.views = views;
    this.changes = changes;
    this.lookups = lookups;
    this.entries = entries;
    this.staging = staging;
    this.ledger = ledger;
    this.storage = storage;
    this.upstream = upstream;
    this.committer = committer;
    this.resolver = resolver;
    this.settlement = settlement;
  }

  TableMetadata create(Caller.Member caller, Lookups.Address at, CreateTableRequest request) {
    if (caller instanceof Caller.Attempt attempt && !attempt.op().intents().isEmpty()) {
      // The client is sending its request again.
      CallerRules.requireOpenedFor(caller, Action.CREATE_TABLE, at.fullName(), null);
      if (request.stageCreate()) {
        throw CallerRules.fenced();
      }
      return resolver.outcomeOf(attempt.op().id()).orThrow().tables().get(0);
    }
    Optional<TableMetadata> repeated = stagedEarlier(caller, at);
    if (repeated.isPresent()) {
      return repeated.get();
    }
    SchemaEntry schema = authorize(caller, at);
    checkDefinition(request);

    Workspace workspace = caller.subject().workspace();
    String warehouse = storage.warehouse();
    Dataset table =
        entries.stage(
            caller,
            schema.fullName() + "." + at.name(),
            request.stageCreate() ? STAGED_LIFETIME : Entries.LIFETIME,
            op -> staging.stage(op.id(), op.principal(), workspace, schema, at.name(), warehouse));
    try {
      TableMetadata staged =
          upstream.stage(Upstream.nameOf(table).namespace(), physical(caller, request, table));
      return request.stageCreate()
          ? staged
          : land(caller, table, at, creationOf(staged)).orThrow().tables().get(0);
    } catch (RuntimeException e) {
      // Another engine never says that it has given up a create.
      settlement.abortIfRefused(ledger.get(requireNonNull(table.operationId())), e);
      throw e;
    }
  }

  /** The second half of a staged create, which is known by the location that it was given. */
  CommitResult commit(Caller.Member caller, Lookups.Address at, Commit commit) {
    Optional<TableMetadata> repeated = stagedEarlier(caller, at);
    if (repeated.isPresent()) {
      return new CommitResult.Landed(List.of(repeated.get()));
    }
    Optional<Dataset> staged =
        commit.updatesOf(MetadataUpdate.SetLocation.class).stream()
            .findFirst()
            .flatMap(set -> staging.stagedAt(caller.subject(), set.location()))
            .filter(table -> Names.same(table.fullName(), at.fullName()));
    if (staged.isEmpty()) {
      authorize(caller, at);
      throw JunctionException.invalid(
          "No create of %s is staged at this commit's location. Stage it first, keep the location, and commit within an hour."
              .formatted(at.fullName()));
    }
    Operation op = ledger.get(requireNonNull(staged.get().operationId()));
    if (caller instanceof Caller.Attempt attempt
        ? !op.id().equals(attempt.op().id())
        : op.hasWorkflow()) {
      throw new JunctionException(
          ErrorCode.NOT_AUTHORIZED, "Another operation staged this create.");
    }

    try {
      authorizeStaged(caller, at);
      if (caller instanceof Caller.Token engine) {
        // Only the commit may show which engine it is.
        staging.nameEngine(op.id(), EngineNames.named(engine, commit));
      }
      CommitResult result = land(caller, staged.get(), at, commit);
      if (result instanceof CommitResult.Refused refused) {
        settlement.abortIfRefused(op, refused.reason());
      }
      return result;
    } catch (RuntimeException e) {
      settlement.abortIfRefused(op, e);
      throw e;
    }
  }

  /** The table, if a transaction's statement is sending its create again. */
  private Optional<TableMetadata> stagedEarlier(Caller.Member caller, Lookups.Address at) {
    return caller.isolation().transactionId() != null
            && changes.repeats(caller, Action.CREATE_TABLE, at.fullName())
        ? lookups.any(caller, at).flatMap(table -> views.stagedIn(caller.isolation(), table))
        : Optional.empty();
  }

  private CommitResult land(
      Caller.Member caller, Dataset table, Lookups.Address at, Commit commit) {
    try {
      return committer.commit(caller, ChangeSet.of(table, List.of(), commit));
    } catch (JdbiException e) {
      throw Database.isDuplicate(e) ? lookups.taken(caller, at, Dataset.Kind.TABLE) : e;
    }
  }

  private void authorizeStaged(Caller.Member caller, Lookups.Address at) {
    try {
      authorize(caller, at);
    } catch (AlreadyExistsException e) {
      // The words in which Iceberg reports the commit's failed assertion.
      throw lookups.holder(caller, at).equals("View")
          ? e
          : new AlreadyExistsException(
              e, "Requirement failed: table already exists: %s.%s", at.namespace(), at.name());
    }
  }

  private SchemaEntry authorize(Caller.Member caller, Lookups.Address at) {
    CallerRules.requireWriter(caller);
    SchemaEntry schema = lookups.schema(caller, at.catalog(), at.namespace());
    caller.rights().require(Privilege.TABLE_CREATE, schema);
    CallerRules.requireOpenedFor(caller, Action.CREATE_TABLE, at.fullName(), null);
    Names.checkTable(at.name());
    if (lookups.any(caller, at).isPresent()) {
      throw lookups.taken(caller, at, Dataset.Kind.TABLE);
    }
    return schema;
  }

  private static void checkDefinition(CreateTableRequest request) {
    if (ProposedLocations.isChosen(request.location())) {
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

  private static CreateTableRequest physical(
      Caller.Member caller, CreateTableRequest request, Dataset table) {
    return CreateTableRequest.builder()
        .withName(table.upstreamName())
        .withLocation(table.location())
        .withSchema(request.schema())
        .withPartitionSpec(request.spec())
        .withWriteOrder(request.writeOrder())
        .setProperties(Namespaces.withOwner(caller, request.properties()))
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
