package io.junction.worker.api;

import static java.util.Objects.requireNonNull;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Tenancy;
import io.junction.contract.Text;
import io.junction.ledger.Store;
import io.junction.ledger.access.AccessEvents;
import io.junction.ledger.access.Privilege;
import io.junction.ledger.access.Role;
import io.junction.ledger.access.Subject;
import io.junction.ledger.index.Securable;
import io.junction.ledger.index.Workspace;
import io.junction.service.gate.Resolver;
import io.junction.service.gate.Resolvers;
import java.util.List;

/** The routes for grants and for the record of access decisions. */
final class GrantRoutes {
  private final Store store;

  GrantRoutes(Store store) {
    this.store = store;
  }

  void register(Routes routes) {
    routes.post("/v1/grants", this::grant);
    routes.delete("/v1/grants", this::revoke);
    routes.get("/v1/grants", this::list);
    routes.get("/v1/access-events", this::events);
  }

  private Tenancy.Grant grant(ApiRequest call) {
    Tenancy.Grant grant = call.body(Tenancy.Grant.class);
    Securable on = ownedObject(call, grant);
    if (grant.role() != null) {
      store.grants().grant(grant.principal(), Role.parse(grant.role()), on);
    } else {
      store
          .grants()
          .grant(grant.principal(), Privilege.parse(requireNonNull(grant.privilege())), on);
    }
    return new Tenancy.Grant(grant.principal(), grant.privilege(), grant.role(), on.fullName());
  }

  /**
   * A revoke that matches nothing is refused, so that nobody believes access is gone when it is
   * not.
   */
  private Tenancy.Grant revoke(ApiRequest call) {
    Tenancy.Grant grant = call.body(Tenancy.Grant.class);
    Securable on = ownedObject(call, grant);
    boolean revoked =
        grant.role() != null
            ? store.grants().revoke(grant.principal(), Role.parse(grant.role()), on)
            : store
                .grants()
                .revoke(grant.principal(), Privilege.parse(requireNonNull(grant.privilege())), on);
    if (!revoked) {
      throw new JunctionException(
          ErrorCode.NOT_FOUND,
          grant.principal()
              + " has no such grant on "
              + on.fullName()
              + " itself. List the grants: it may come from a role or from an object above.");
    }
    return new Tenancy.Grant(grant.principal(), grant.privilege(), grant.role(), on.fullName());
  }

  /** An owner of the workspace sees every grant, and anyone else its own. */
  private Tenancy.GrantList list(ApiRequest call) {
    Subject subject = call.subject();
    boolean all = call.rights().owns(subject.workspace());
    return new Tenancy.GrantList(
        store.grants().list(subject.workspace()).stream()
            .filter(g -> all || g.principal().equals(subject.principal()))
            .toList());
  }

  private Tenancy.AccessEventPage events(ApiRequest call) {
    String named = call.query("workspace");
    Workspace workspace = named != null ? call.workspace(named) : call.subject().workspace();
    if (call.viewer() != null) {
      call.rights().requireOwner(workspace);
    }

    ApiRequest.Paging paging = call.paging();
    List<AccessEvents.Numbered> found =
        store
            .accessEvents()
            .list(
                workspace,
                call.query("principal"),
                call.query("allowed") == null ? null : call.flag("allowed"),
                paging.before(),
                paging.limit() + 1);
    return new Tenancy.AccessEventPage(
        found.stream().limit(paging.limit()).map(AccessEvents.Numbered::event).toList(),
        found.size() > paging.limit()
            ? call.continuedBefore(found.get(paging.limit() - 1).seq())
            : null);
  }

  private Securable ownedObject(ApiRequest call, Tenancy.Grant grant) {
    if ((grant.privilege() == null) == (grant.role() == null)) {
      throw JunctionException.invalid("Give either \"privilege\" or \"role\".");
    }
    Workspace workspace = call.subject().workspace();
    Securable on =
        grant.on().equals("*")
            ? workspace
            : new Resolvers(store.schemas(), store.datasets())
                .of(workspace)
                .securable(Resolver.parse(grant.on()))
                .filter(call.rights()::sees)
                .orElseThrow(
                    () ->
                        new JunctionException(
                            ErrorCode.NOT_FOUND,
                            "There is no catalog, schema or table "
                                + Text.shorten(grant.on(), 400)
                                + ". Use * for the workspace."));
    call.rights().requireOwner(on);
    return on;
  }
}
