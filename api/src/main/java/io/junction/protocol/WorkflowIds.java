package io.junction.protocol;

import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The ids of the workflows that drive writes. */
public final class WorkflowIds {
  private static final String WRITE = "write-";

  private WorkflowIds() {}

  public static String of(UUID operationId) {
    return WRITE + operationId;
  }

  /** The operation id in the id of a write's workflow. */
  public static Optional<String> operationOf(@Nullable String workflowId) {
    return Optional.ofNullable(workflowId)
        .filter(id -> id.startsWith(WRITE))
        .map(id -> id.substring(WRITE.length()));
  }
}
