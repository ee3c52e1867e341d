package io.junction.client;

import io.junction.contract.Tenancy.Named;
import io.junction.contract.Tenancy.WorkspaceChange;
import io.junction.contract.Tenancy.WorkspaceInfo;

/** Workspaces and their catalogs. */
public final class WorkspacesApi {
  private final Transport transport;

  WorkspacesApi(Transport transport) {
    this.transport = transport;
  }

  /** For an admin. The workspace starts with {@code main.default}. */
  public WorkspaceInfo create(String name) {
    return transport.send(HttpCall.post("/v1/workspaces", new Named(name)), WorkspaceInfo.class);
  }

  /** The token's own workspace. */
  public WorkspaceInfo current() {
    return transport.send(HttpCall.get("/v1/workspace"), WorkspaceInfo.class);
  }

  public WorkspaceInfo get(String name) {
    return transport.send(HttpCall.get(path(name)), WorkspaceInfo.class);
  }

  public WorkspaceInfo change(String name, WorkspaceChange change) {
    return transport.send(HttpCall.of("PATCH", path(name), change), WorkspaceInfo.class);
  }

  public Named createCatalog(String name) {
    return transport.send(HttpCall.post("/v1/catalogs", new Named(name)), Named.class);
  }

  static String path(String workspace) {
    return "/v1/workspaces/" + HttpCall.name("workspace", workspace);
  }
}
