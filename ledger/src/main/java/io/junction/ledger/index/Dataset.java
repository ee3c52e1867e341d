package io.junction.ledger.index;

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

  public boolean isView() {
    return kind == Kind.VIEW;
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
