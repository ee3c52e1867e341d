package io.junction.ledger.access;

import io.junction.contract.Actor;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Tenancy;
import io.junction.contract.Text;
import io.junction.ledger.db.Database;
import io.junction.ledger.index.Names;
import io.junction.ledger.index.Workspace;
import io.junction.ledger.index.Workspaces;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Workspace tokens, and who a request that carries one is. */
public final class Tokens {
  private static final String INFO =
      "id, principal, act_as_users, created_at, revoked_at, NULL AS token";

  /** Whom a stored token belongs to. */
  public record Holder(UUID workspaceId, String principal, boolean actAsUsers) {}

  private final Database db;
  private final Workspaces workspaces;
  private final @Nullable Issuer issuer;

  public Tokens(Database db, Workspaces workspaces, @Nullable Issuer issuer) {
    this.issuer = issuer;
    this.db = db;
    this.workspaces = workspaces;
  }

  public Tenancy.TokenInfo create(Workspace workspace, String principal, boolean actAsUsers) {
    Secret secret = Secret.mint(Secret.Kind.TOKEN);
    UUID id = UUID.randomUUID();
    Instant at =
        db.one(
            Instant.class,
            "INSERT INTO tokens (id, hash, workspace_id, principal, act_as_users) VALUES (?, ?, ?, ?, ?) RETURNING created_at",
            id,
            secret.hash(),
            workspace.id(),
            Names.checkPrincipal(principal),
            actAsUsers);
    return new Tenancy.TokenInfo(id, principal, actAsUsers, at, null, secret.text());
  }

  public List<Tenancy.TokenInfo> list(Workspace workspace) {
    return db.list(
        Tenancy.TokenInfo.class,
        "SELECT " + INFO + " FROM tokens WHERE workspace_id = ? ORDER BY created_at",
        workspace.id());
  }

  public Optional<Tenancy.TokenInfo> revoke(Workspace workspace, UUID id) {
    return db.find(
        Tenancy.TokenInfo.class,
        "UPDATE tokens SET revoked_at = coalesce(revoked_at, now()) WHERE workspace_id = ? AND id = ? RETURNING "
            + INFO,
        workspace.id(),
        id);
  }

  /**
   * Who holds this token, be it one of ours or a JWT.
   *
   * @param userHeader the {@code Junction-User} header, if the request has one
   */
  public Subject authenticate(Secret secret, @Nullable String userHeader) {
    if (issuer != null && Issuer.mayHaveIssued(secret)) {
      return named(issuer.verify(secret), userHeader);
    }
    Holder holder = holder(secret);
    if (userHeader != null && !holder.actAsUsers()) {
      throw new JunctionException(
          ErrorCode.NOT_AUTHORIZED,
          "This token lacks act_as_users. Leave out Junction-User, or use a token made with it.");
    }
    String principal =
        userHeader == null
            ? holder.principal()
            : Names.checkPrincipal(Headers.decode("Junction-User", userHeader));
    return new Subject(workspaces.get(holder.workspaceId()), principal);
  }

  /**
   * The same for a client that always sends a user name. It counts only if it is not empty and the
   * token may act as users.
   */
  public Subject signIn(Secret secret, String user) {
    if (issuer != null && Issuer.mayHaveIssued(secret)) {
      return named(issuer.verify(secret), null);
    }
    Holder holder = holder(secret);
    String principal =
        holder.actAsUsers() && !user.isEmpty() ? Names.checkPrincipal(user) : holder.principal();
    return new Subject(workspaces.get(holder.workspaceId()), principal);
  }

  /**
   * The workspace in which a request with this token is, was or may yet be accepted. A revoked
   * token and an expired JWT have one.
   */
  public Optional<UUID> workspaceOf(Secret secret) {
    if (issuer != null && Issuer.mayHaveIssued(secret)) {
      return issuer.workspaceOf(secret).flatMap(workspaces::find).map(Workspace::id);
    }
    return db.find(UUID.class, "SELECT workspace_id FROM tokens WHERE hash = ?", secret.hash());
  }

  private Holder holder(Secret secret) {
    return db.find(
            Holder.class,
            "SELECT workspace_id, principal, act_as_users FROM tokens WHERE hash = ? AND revoked_at IS NULL",
            secret.hash())
        .orElseThrow(Secret::unknown);
  }

  private Subject named(Actor actor, @Nullable String userHeader) {
    if (userHeader != null) {
      throw new JunctionException(
          ErrorCode.NOT_AUTHORIZED, "A JWT names its own principal. Leave out Junction-User.");
    }
    Workspace workspace = workspaces.find(actor.workspace()).orElse(null);
    if (workspace == null) {
      throw new JunctionException(
          ErrorCode.NO_WORKSPACE,
          "The JWT names the workspace \"%s\", which does not exist."
              .formatted(Text.shorten(Text.oneLine(actor.workspace()), 140)));
    }
    return new Subject(workspace, Names.checkPrincipal(actor.principal()));
  }
}
