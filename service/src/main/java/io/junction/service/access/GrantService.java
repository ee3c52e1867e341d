package io.junction.service.access;

import static java.util.Objects.requireNonNull;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Tenancy;
import io.junction.contract.Text;
import io.junction.ledger.access.Grants;
import io.junction.ledger.access.Privilege;
import io.junction.ledger.access.Rights;
import io.junction.ledger.access.Role;
import io.junction.ledger.access.Subject;
import io.junction.ledger.index.Securable;
import io.junction.ledger.index.Workspace;
import io.junction.service.gate.Resolver;
import io.junction.service.gate.Resolvers;
import jakarta.inject.Inject;
import java.util.Optional;

/** Grants and revokes, for the owners of the objects. */
public final class GrantService {
  private final Grants grants;
  private final Resolvers resolvers;

  @Inject
  GrantService(Grants grants, Resolvers resolvers) {
    this.grants = grants;
    this.resolvers = resolvers;
  }

  public Tenancy.Grant grant(Rights rights, Tenancy.Grant grant) {
    Securable on = ownedObject(rights, grant);
    if (grant.role() != null) {
      grants.grant(grant.principal(), Role.parse(grant.role()), on);
    } else {
      grants.grant(grant.principal(), Privilege.parse(requireNonNull(grant.privilege())), on);
    }
    return new Tenancy.Grant(grant.principal(), grant.privilege(), grant.role(), on.fullName());
  }

  /** Refuses if nothing matches, so that nobody believes access is gone when it is not. */
  public Tenancy.Grant revoke(Rights rights, Tenancy.Grant grant) {
    Securable on = ownedObject(rights, grant);
    String what =
        grant.role() != null
            ? Role.parse(grant.role()).code()
            : Privilege.parse(requireNonNull(grant.privilege())).name();
    if (!grants.revoke(grant.principal(), what, on)) {
      throw new JunctionException(
          ErrorCode.NOT_FOUND,
          "%s has no such grant on %s itself. List the grants: it may come from a role or from an object above."
              .formatted(grant.principal(), on.fullName()));
    }
    return new Tenancy.Grant(grant.principal(), grant.privilege(), grant.role(), on.fullName());
  }

  /** An owner of the workspace sees every grant, and anyone else its own. */
  public Tenancy.GrantList list(Rights rights) {
    Subject subject = rights.subject();
    boolean all = rights.owns(subject.workspace());
    return new Tenancy.GrantList(
        grants.list(subject.workspace()).stream()
            .filter(grant -> all || grant.principal().equals(subject.principal()))
            .toList());
  }

  private Securable ownedObject(Rights rights, Tenancy.Grant grant) {
    if ((grant.privilege() == null) == (grant.role() == null)) {
      throw JunctionException.invalid("Give either \"privilege\" or \"role\".");
    }
    Workspace workspace = rights.subject().workspace();
    Optional<Securable> on =
        grant.on().equals("*")
            ? Optional.of(workspace)
            : resolvers.of(workspace).securable(Resolver.parse(grant.on())).filter(rights::sees);
    if (on.isEmpty()) {
      throw new JunctionException(
          ErrorCode.NOT_FOUND,
          "There is no catalog, schema or table %s. Use * for the workspace."
              .formatted(Text.shorten(grant.on(), 400)));
    }
    rights.requireOwner(on.get());
    return on.get();
  }
}
