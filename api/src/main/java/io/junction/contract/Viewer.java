package io.junction.contract;

import org.jspecify.annotations.Nullable;

/**
 * {@code GET /v1/viewer}: the token's workspace and principal.
 *
 * @param workspace null for the admin, as is {@code principal}
 * @param workflowsUrl with a {@code workflow_id} appended, that run's page in the Temporal UI
 */
public record Viewer(
    @Nullable String workspace, @Nullable String principal, @Nullable String workflowsUrl) {}
