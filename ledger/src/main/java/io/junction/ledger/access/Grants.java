package io.junction.ledger.access;

import io.junction.contract.Tenancy;
import io.junction.ledger.db.Database;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Names;
import io.junction.ledger.index.Securable;
import io.junction.ledger.index.Workspace;
import jakarta.inject.Inject;
import java.util.ArrayList;
import java.util.List;

/** The grants. Nothing caches them, so a change holds from the next request on. */
public final class Grants {
  private static final String WITH_OBJECTS =
      """
      FROM grants g
      LEFT JOIN datasets d ON d.id = g.object_id
      LEFT JOIN schemas s ON s.id = coalesce(d.schema_id, g.object_id)
      LEFT JOIN catalogs c ON c.id = coalesce(s.catalog_id, g.object_id)
      WHERE g.workspace_id = ? AND d.dropped_at IS NULL AND s.dropped_at IS NULL
      """;

  private final Database db;

  @Inject
  public Grants(Database db) {
    this.db = db;
  }

  public Rights rightsOf(Subject subject) {
    return new Rights(subject, held(subject));
  }

  /** The rights that the principal would have if this dropped table, and its schema, were back. */
  public Rights rightsWith(Subject subject, Dataset dropped) {
    List<Rights.HeldGrant> held = new ArrayList<>(held(subject));
    held.addAll(
        db.list(
            Rights.HeldGrant.class,
            "SELECT object_id, NULL::uuid AS schema_id, NULL::uuid AS catalog_id, privilege, role FROM grants WHERE workspace_id = ? AND principal = ? AND object_id IN (?, ?)",
            subject.workspace().id(),
            subject.principal(),
            dropped.id(),
            dropped.schemaId()));
    return new Rights(subject, held);
  }

  public List<Tenancy.Grant> list(Workspace workspace) {
    return db.list(
        Tenancy.Grant.class,
        "SELECT g.principal, g.privilege, g.role, coalesce(nullif(concat_ws('.', c.name, s.name, d.name), ''), '*') AS \"on\" "
            + WITH_OBJECTS
            + "ORDER BY 1, 4, 2",
        workspace.id());
  }

  public void grant(String principal, Privilege privilege, Securable on) {
    db.update(
        "INSERT INTO grants (workspace_id, principal, object_id, privilege) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
        on.path().get(0),
        Names.checkPrincipal(principal),
        on.id(),
        privilege.name());
  }

  /** A principal has one role on an object, so this replaces any other. */
  public void grant(String principal, Role role, Securable on) {
    db.update(
        """
        INSERT INTO grants (workspace_id, principal, object_id, role) VALUES (?, ?, ?, ?)
        ON CONFLICT (workspace_id, principal, object_id, coalesce(privilege, '')) DO UPDATE SET role = excluded.role
        """,
        on.path().get(0),
        Names.checkPrincipal(principal),
        on.id(),
        role);
  }

  /** Takes a privilege's name or a role's code. False if there was no such grant. */
  public boolean revoke(String principal, String what, Securable on) {
    return db.tryUpdate(
        "DELETE FROM grants WHERE workspace_id = ? AND principal = ? AND object_id = ? AND coalesce(privilege, role) = ?",
        on.path().get(0),
        Names.checkPrincipal(principal),
        on.id(),
        what);
  }

  private List<Rights.HeldGrant> held(Subject subject) {
    return db.list(
        Rights.HeldGrant.class,
        "SELECT g.object_id, s.id AS schema_id, c.id AS catalog_id, g.privilege, g.role "
            + WITH_OBJECTS
            + "AND g.principal = ?",
        subject.workspace().id(),
        subject.principal());
  }
}
