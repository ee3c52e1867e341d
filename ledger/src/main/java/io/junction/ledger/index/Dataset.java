package io.junction.ledger.index;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.junction.contract.Coded;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A table or view of the index. A view lives in the index alone and has no upstream name.
 *
 * @param revision changes whenever a view is redefined
 * @param adopted whether the table was there before Junction, which then never deletes its files
 * @param operationId the operation that created it
 */
public record Dataset(
    UUID id,
    UUID workspaceId,
    UUID catalogId,
    UUID schemaId,
    String catalog,
    String schema,
    String name,
    Kind kind,
    Stage state,
    UUID revision,
    @Nullable List<String> upstreamNamespace,
    @Nullable String upstreamName,
    @Nullable String location,
    boolean adopted,
    boolean readOnly,
    @Nullable UUID operationId)
    implements Securable {

  /** Tables and views share one set of names. */
  public enum Kind implements Coded {
    TABLE,
    VIEW
  }

  /** Only a live dataset is visible. */
  public enum Stage implements Coded {
    PENDING,
    CREATING,
    LIVE,
    DROPPED
  }

  @JsonIgnore
  public boolean isView() {
    return kind == Kind.VIEW;
  }

  /** A dataset of this name that has no upstream table. */
  public static Dataset named(SchemaEntry schema, UUID id, String name, Kind kind) {
    return new Dataset(
        id,
        schema.workspaceId(),
        schema.catalogId(),
        schema.id(),
        schema.catalog(),
        schema.name(),
        name,
        kind,
        Stage.LIVE,
        id,
        null,
        null,
        null,
        false,
        false,
        null);
  }

  public Dataset at(Stage stage) {
    return with(schemaEntry(), name, stage, revision);
  }

  Dataset with(SchemaEntry in, String newName, Stage stage, UUID newRevision) {
    return new Dataset(
        id,
        workspaceId,
        catalogId,
        in.id(),
        catalog,
        in.name(),
        newName,
        kind,
        stage,
        newRevision,
        upstreamNamespace,
        upstreamName,
        location,
        adopted,
        readOnly,
        operationId);
  }

  SchemaEntry schemaEntry() {
    return new SchemaEntry(schemaId, workspaceId, catalogId, catalog, schema);
  }

  @Override
  public List<UUID> path() {
    return List.of(workspaceId, catalogId, schemaId, id);
  }

  @Override
  public String fullName() {
    return catalog + "." + schema + "." + name;
  }
}
