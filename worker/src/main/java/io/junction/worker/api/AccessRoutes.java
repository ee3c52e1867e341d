package io.junction.worker.api;

import static io.junction.worker.api.Route.Group.ACCESS;

import io.junction.contract.Tenancy;
import io.junction.contract.Tenancy.Grant;
import io.junction.contract.Tenancy.Named;
import io.junction.contract.Tenancy.TokenInfo;
import io.junction.contract.Tenancy.WorkspaceInfo;
import io.junction.ledger.access.AccessEvents;
import io.junction.ledger.access.Privilege;
import io.junction.ledger.index.Workspace;
import io.junction.service.access.GrantService;
import io.junction.service.access.WorkspaceService;
import jakarta.inject.Inject;
import java.util.List;

/** The routes for workspaces, tokens, catalogs, grants and the record of access decisions. */
final class AccessRoutes {
  private static final String TOKENS = "/v1/workspaces/{name}/tokens";

  private final WorkspaceService workspaces;
  private final GrantService grants;
  private final AccessEvents events;

  @Inject
  AccessRoutes(WorkspaceService workspaces, GrantService grants, AccessEvents events) {
    this.workspaces = workspaces;
    this.grants = grants;
    this.events = events;
  }

  List<Route.Endpoint> endpoints() {
    return List.of(
        new Route(ACCESS, "createWorkspace", "POST /v1/workspaces", "Create a workspace, as admin")
            .body(Named.class)
            .creates()
            .handler(WorkspaceInfo.class, this::createWorkspace),
        new Route(ACCESS, "getOwnWorkspace", "GET /v1/workspace", "The token's workspace")
            .handler(WorkspaceInfo.class, r -> workspaces.info(r.caller(), ownWorkspace(r))),
        new Route(ACCESS, "getWorkspace", "GET /v1/workspaces/{name}", "A workspace")
            .handler(WorkspaceInfo.class, r -> info(r, r.name())),
        new Route(ACCESS, "changeWorkspace", "PATCH /v1/workspaces/{name}", "Change a workspace")
            .body(Tenancy.WorkspaceChange.class)
            .handler(WorkspaceInfo.class, this::changeWorkspace),
        new Route(ACCESS, "createToken", "POST " + TOKENS, "Create a token, which is shown once")
            .body(Tenancy.NewToken.class)
            .creates()
            .handler(TokenInfo.class, this::createToken),
        new Route(ACCESS, "listTokens", "GET " + TOKENS, "A workspace's tokens")
            .handler(Tenancy.TokenList.class, r -> workspaces.tokens(managed(r))),
        new Route(ACCESS, "revokeToken", "DELETE " + TOKENS + "/{id}", "Revoke a token")
            .handler(TokenInfo.class, r -> workspaces.revokeToken(managed(r), r.id())),
        new Route(ACCESS, "createCatalog", "POST /v1/catalogs", "Create a catalog")
            .body(Named.class)
            .creates()
            .handler(Named.class, this::createCatalog),
        new Route(ACCESS, "grant", "POST /v1/grants", "Grant a privilege or a role")
            .body(Grant.class)
            .handler(Grant.class, r -> grants.grant(r.rights(), r.body(Grant.class))),
        new Route(ACCESS, "revoke", "DELETE /v1/grants", "Revoke a privilege or a role")
            .body(Grant.class)
            .handler(Grant.class, r -> grants.revoke(r.rights(), r.body(Grant.class))),
        new Route(ACCESS, "listGrants", "GET /v1/grants", "The grants that the caller may see")
            .handler(Tenancy.GrantList.class, r -> grants.list(r.rights())),
        new Route(
                ACCESS,
                "listAccessEvents",
                "GET /v1/access-events",
                "Access decisions, newest first")
            .query("principal", String.class, "Only this principal's")
            .query("allowed", Boolean.class, "Only those allowed, or denied")
            .query("workspace", String.class, "For the admin, who has none")
            .paged()
            .handler(Tenancy.AccessEventPage.class, this::events));
  }

  private WorkspaceInfo createWorkspace(ApiRequest request) {
    request.requireAdmin();
    String name = request.body(Named.class).name();
    request.http().status(workspaces.create(name) ? 201 : 200);
    return info(request, name);
  }

  private WorkspaceInfo changeWorkspace(ApiRequest request) {
    Workspace changed =
        workspaces.change(managed(request), request.body(Tenancy.WorkspaceChange.class));
    return workspaces.info(request.caller(), changed);
  }

  private TokenInfo createToken(ApiRequest request) {
    request.http().status(201);
    return workspaces.createToken(managed(request), request.body(Tenancy.NewToken.class));
  }

  private Named createCatalog(ApiRequest request) {
    Workspace workspace = ownWorkspace(request);
    request.rights().requireOwner(workspace);
    request.rights().require(Privilege.CATALOG_MANAGE_CONTENT, workspace);
    String name = request.body(Named.class).name();
    request.http().status(workspaces.createCatalog(workspace, name) ? 201 : 200);
    return new Named(workspaces.catalogName(workspace, name));
  }

  private Tenancy.AccessEventPage events(ApiRequest request) {
    String named = request.filter("workspace");
    Workspace workspace =
        workspaces.managed(request.caller(), named != null ? named : ownWorkspace(request).name());
    long before = request.before();
    int limit = request.limit();
    Boolean allowed = request.query("allowed") == null ? null : request.flag("allowed");
    List<AccessEvents.Numbered> found =
        events.list(workspace, request.filter("principal"), allowed, before, limit + 1);
    return new Tenancy.AccessEventPage(
        found.stream().limit(limit).map(AccessEvents.Numbered::event).toList(),
        request.nextPage(found, AccessEvents.Numbered::seq));
  }

  private WorkspaceInfo info(ApiRequest request, String name) {
    return workspaces.info(request.caller(), workspaces.visible(request.caller(), name));
  }

  private Workspace managed(ApiRequest request) {
    return workspaces.managed(request.caller(), request.name());
  }

  private static Workspace ownWorkspace(ApiRequest request) {
    return request.member().subject().workspace();
  }
}
