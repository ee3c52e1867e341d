package io.junction.service.erase;

import java.util.List;
import java.util.UUID;

/** The histories that workflows leave behind, which hold their requests and errors. */
public interface WorkflowHistories {
  /** One history. A workflow has several if it was continued or reset. */
  record Run(String workflowId, String runId) {}

  /** A workflow that has ended, and was about an operation without driving its entry. */
  record Bystander(Run run, UUID operationId) {}

  /** Whether a history is there, and may be deleted. */
  enum Status {
    RUNNING,
    ENDED,
    GONE
  }

  /** The histories that these workflows still have. */
  List<Run> runsOf(List<String> workflowIds);

  /** A workspace's writes that were refused or replayed, and its reads of a write's status. */
  List<Bystander> bystanders(String workspace);

  Status status(Run run);

  /** Asks for its deletion, which takes a while. */
  void delete(Run run);
}
