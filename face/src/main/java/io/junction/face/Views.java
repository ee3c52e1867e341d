package io.junction.face;

import io.junction.commit.Commit;
import io.junction.commit.Refusals;
import io.junction.commit.ViewDefinitions;
import io.junction.commit.rules.PropertyRules;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.ledger.access.Caller;
import io.junction.ledger.access.Privilege;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Names;
import io.junction.ledger.index.SchemaEntry;
import io.junction.protocol.Action;
import jakarta.inject.Inject;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.iceberg.rest.requests.CreateViewRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.rest.responses.ImmutableLoadViewResponse;
import org.apache.iceberg.rest.responses.LoadViewResponse;
import org.apache.iceberg.view.ViewMetadata;
import org.apache.iceberg.view.ViewMetadataParser;

/** Iceberg views. Their metadata is kept in the index, and has no file. */
final class Views {

  private final Lookups lookups;
  private final IndexChanges changes;

  private final InformationSchema informationSchema;

  @Inject
  Views(Lookups lookups, IndexChanges changes, InformationSchema informationSchema) {

    this.lookups = lookups;
    this.changes = changes;

    this.informationSchema = informationSchema;
  }

  LoadViewResponse load(Caller.Member caller, Lookups.Address at) {
    if (InformationSchema.is(at.namespace())) {
      return response(
          informationSchema
              .view(caller, lookups.index(caller), lookups.catalog(caller, at.catalog()), at.name())
              .orElseThrow(() -> Lookups.missing(at, Dataset.Kind.VIEW)));
    }
    return response(
        ViewDefinitions.metadata(
            lookups.index(caller), lookups.loadable(caller, at, Dataset.Kind.VIEW)));
  }

  LoadViewResponse create(Exchange x) {
    Caller.Member caller = x.caller();
    CreateViewRequest request = x.body(CreateViewRequest.class);
    Lookups.Address at = x.addressOf(request.name());
    if (changes.repeats(caller, Action.DEFINE_VIEW, at.fullName())) {
      return load(caller, at);
    }
    SchemaEntry schema = lookups.schema(x);
    caller.rights().require(Privilege.TABLE_CREATE, schema);
    if (request.location() != null) {
      throw new JunctionException(
          ErrorCode.VERB_NOT_ALLOWED, "A view has no location. Leave it out.");
    }
    UUID id = UUID.randomUUID();
    ViewMetadata view =
        valid(
            () ->
                ViewMetadata.builder()
                    .assignUUID(id.toString())
                    .setLocation(ViewDefinitions.NOWHERE)
                    .setProperties(request.properties())
                    .setCurrentVersion(request.viewVersion(), request.schema())
                    .build());
    String fullName = schema.fullName() + "." + Names.checkTable(at.name());
    String json = ViewMetadataParser.toJson(view);
    changes.apply(
        caller,
        Action.DEFINE_VIEW,
        "CREATE VIEW",
        fullName,
        null,
        () -> {
          if (!lookups
              .index(caller)
              .createView(schema, id, at.name(), json, caller.subject().principal())) {
            throw lookups.taken(caller, at, Dataset.Kind.VIEW);
          }
        });
    return response(view);
  }

  LoadViewResponse replace(Exchange x) {
    Caller.Member caller = x.caller();
    Lookups.Address at = x.address(Dataset.Kind.VIEW);
    Commit commit = Commit.of(x.body(UpdateTableRequest.class));
    Dataset dataset = lookups.dataset(caller, at, Dataset.Kind.VIEW);
    ViewMetadata base = ViewDefinitions.metadata(lookups.index(caller), dataset);
    if (changes.repeats(caller, Action.DEFINE_VIEW, at.fullName())) {
      return response(base);
    }
    caller.rights().require(Privilege.TABLE_ALTER, dataset);
    commit.requirements().forEach(requirement -> requirement.validate(base));
    ViewMetadata view =
        valid(
            () -> {
              ViewMetadata.Builder builder = ViewMetadata.buildFrom(base);
              commit.updates().forEach(update -> update.applyTo(builder));
              return builder.setLocation(ViewDefinitions.NOWHERE).build();
            });
    Runnable change =
        () -> {
          if (!lookups.index(caller).redefineView(dataset, ViewMetadataParser.toJson(view))) {
            throw Refusals.conflict();
          }
        };
    changes.apply(
        caller, Action.DEFINE_VIEW, "REPLACE VIEW", dataset.fullName(), dataset.id(), change);
    return response(view);
  }

  private static ViewMetadata valid(Supplier<ViewMetadata> build) {
    ViewMetadata view;
    try {
      view = build.get();
    } catch (RuntimeException e) {
      throw new JunctionException(
          ErrorCode.INVALID_REQUEST, "The view's definition is not valid: " + e.getMessage(), e);
    }
    PropertyRules.checkSet(view.properties());
    return view;
  }

  private static LoadViewResponse response(ViewMetadata view) {
    return ImmutableLoadViewResponse.builder()
        .metadata(view)
        .metadataLocation(
            ViewDefinitions.NOWHERE + "/" + view.uuid() + "/" + view.currentVersionId())
        .build();
  }
}
