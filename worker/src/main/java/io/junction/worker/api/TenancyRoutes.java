package io.junction.worker.api;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Tenancy;
import io.junction.ledger.Store;
import io.junction.ledger.access.Privilege;
import io.junction.ledger.access.Rights;
import io.junction.ledger.access.Role;
import io.junction.ledger.index.CatalogEntry;
import io.junction.ledger.index.SchemaEntry;
import io.junction.ledger.index.Securable;
import io.junction.ledger.index.Workspace;
import io.junction.service.gate.Resolver;
import io.junction.service.gate.Resolvers;
import java.util.List;

/** The routes for workspaces, their tokens and catalogs. */
final class TenancyRoutes {
  private final Store store;

  TenancyRoutes(Store store) {
    this.store = store;
  }

  void register(Routes routes) {
    routes.post("/v1/workspaces", this::createWorkspace);
    routes.get("/v1/workspace", call -> info(call, call.subject().workspace()));
    routes.get(
        "/v1/workspaces/{name}", call -> info(call, call.workspace(call.http().pathParam("name"))));
    routes.patch("/v1/workspaces/{name}", this::changeWorkspace);
    routes.post("/v1/workspaces/{name}/tokens", this::createToken);
    routes.get(
        "/v1/workspaces/{name}/tokens",
        call -> new Tenancy.TokenList(store.tokens().list(call.managedWorkspace())));
    routes.delete(
        "/v1/workspaces/{name}/tokens/{id}",
        call ->
            store
                .tokens()
                .revoke(call.managedWorkspace(), call.id())
                .orElseThrow(
                    () ->
                        new JunctionException(
                            ErrorCode.NOT_FOUND, "The workspace has no token with this id.")));
    routes.post("/v1/catalogs", this::createCatalog);
  }

  private Tenancy.WorkspaceInfo createWorkspace(ApiRequest call) {
    call.requireAdmin();
    String name = call.body(Tenancy.Named.class).name();
    call.http().status(store.workspaces().create(name) ? 201 : 200);
    return info(call, store.workspaces().named(name));
  }

  private Tenancy.WorkspaceInfo changeWorkspace(ApiRequest call) {
    Workspace workspace = call.managedWorkspace();
    Tenancy.WorkspaceChange change = call.body(Tenancy.WorkspaceChange.class);
    store
        .db()
        .inTransaction(
            h -> {
              if (change.defaultNamespace() != null) {
                Securable named =
                    new Resolvers(store.schemas(), store.datasets())
                        .of(workspace)
                        .securable(Resolver.parse(change.defaultNamespace()))
                        .orElse(workspace);
                if (!(named instanceof SchemaEntry schema)) {
                  throw new JunctionException(
                      ErrorCode.NOT_FOUND,
                      "\"default_namespace\" names no schema. Create the schema first.");
                }
                store.workspaces().setDefault(schema);
              }
              if (change.maxAffectedRows() != null) {
                store.workspaces().setRowCap(workspace.id(), change.maxAffectedRows());
              }
              if (change.readOnly() != null) {
                store.workspaces().setReadOnly(workspace.id(), change.readOnly());
              }
            });
    return info(call, store.workspaces().get(workspace.id()));
  }

  private Tenancy.TokenInfo createToken(ApiRequest call) {
    Workspace workspace = call.managedWorkspace();
    Tenancy.NewToken request = call.body(Tenancy.NewToken.class);
    Tenancy.TokenInfo token =
        store
            .db()
            .transaction(
                h -> {
                  if (request.role() != null) {
                    store
                        .grants()
                        .grant(request.principal(), Role.parse(request.role()), workspace);
                  }
                  return store
                      .tokens()
                      .create(
                          workspace,
                          request.principal(),
                          Boolean.TRUE.equals(request.actAsUsers()));
                });
    call.http().status(201);
    return token;
  }

  private Tenancy.Named createCatalog(ApiRequest call) {
    Workspace workspace = call.subject().workspace();
    call.rights().requireOwner(workspace);
    call.rights().require(Privilege.CATALOG_MANAGE_CONTENT, workspace);
    String name = call.body(Tenancy.Named.class).name();
    call.http().status(store.schemas().createCatalog(workspace.id(), name) ? 201 : 200);
    return new Tenancy.Named(
        store.schemas().findCatalog(workspace.id(), name).orElseThrow().name());
  }

  private Tenancy.WorkspaceInfo info(ApiRequest call, Workspace workspace) {
    Rights viewer = call.viewer();
    List<String> catalogs =
        store.schemas().catalogs(workspace.id()).stream()
            .filter(c -> viewer == null || viewer.sees(c))
            .map(CatalogEntry::name)
            .toList();
    return new Tenancy.WorkspaceInfo(
        workspace.name(),
        workspace.defaultCatalog() + "." + workspace.defaultSchema(),
        workspace.readOnly(),
        catalogs,
        workspace.maxAffectedRows());
  }
}
