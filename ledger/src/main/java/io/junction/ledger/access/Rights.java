package io.junction.ledger.access;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.SchemaEntry;
import io.junction.ledger.index.Securable;
import io.junction.ledger.index.Workspace;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The access decision, for the gate and the face alike. One instance serves one request: it holds
 * the principal's grants as they were when the request came, and the decisions made since.
 */
public final class Rights {
  /** One grant: a privilege or a role, on the object inside these containers. */
  public record HeldGrant(
      UUID objectId,
      @Nullable UUID schemaId,
      @Nullable UUID catalogId,
      @Nullable Privilege privilege,
      @Nullable Role role) {
    boolean gives(Privilege wanted) {
      return (privilege != null && privilege.implies(wanted))
          || (role != null && role.implies(wanted));
    }
  }

  /** One entry for the access events. */
  public record Decision(Privilege privilege, String object, boolean allowed) {}

  private final Subject subject;
  private final List<HeldGrant> held;
  private final Set<Decision> decisions = new LinkedHashSet<>();

  private final Set<Need> needs = new LinkedHashSet<>();

  public Rights(Subject subject, List<HeldGrant> held) {
    this.subject = subject;
    this.held = held;
  }

  public Subject subject() {
    return subject;
  }

  public boolean has(Privilege privilege, Securable object) {
    return held.stream().anyMatch(h -> object.path().contains(h.objectId()) && h.gives(privilege));
  }

  public boolean owns(Securable object) {
    return held.stream()
        .anyMatch(h -> h.role() == Role.OWNER && object.path().contains(h.objectId()));
  }

  /** The ids of the objects on which the principal is an owner. */
  public List<UUID> owned() {
    return held.stream().filter(h -> h.role() == Role.OWNER).map(HeldGrant::objectId).toList();
  }

  /** Whether the object exists for this principal: it, or something inside it, is granted. */
  public boolean sees(Securable object) {
    return has(Privilege.TABLE_LIST, object)
        || isDefault(object)
        || held.stream()
            .anyMatch(
                h ->
                    h.gives(Privilege.TABLE_LIST)
                        && (object.id().equals(h.schemaId()) || object.id().equals(h.catalogId())));
  }

  /** Whether the principal may know the columns. A view's come from what it reads. */
  public boolean describes(Dataset dataset) {
    return has(dataset.isView() ? Privilege.TABLE_READ_DATA : Privilege.TABLE_LIST, dataset);
  }

  /** As {@link #sees}, for an object that was asked for by name; a miss is recorded. */
  public boolean finds(Securable object) {
    boolean seen = sees(object);
    if (!seen) {
      decisions.add(new Decision(Privilege.TABLE_LIST, object.fullName(), false));
    }
    return seen;
  }

  /** Refuses unless the principal holds the privilege and, for a change, nothing is read-only. */
  public void require(Privilege privilege, Securable object) {
    Optional<JunctionException> refusal = refusal(privilege, object);
    decisions.add(new Decision(privilege, object.fullName(), refusal.isEmpty()));
    if (refusal.isPresent()) {
      throw refusal.get();
    }
    needs.add(new Need(privilege, object.path(), object.fullName()));
  }

  /** Refuses a rename that the principal may not make. */
  public void requireRename(Dataset dataset, SchemaEntry destination) {
    require(Privilege.TABLE_ALTER, dataset);
    require(Privilege.TABLE_CREATE, destination);
    if (!destination.id().equals(dataset.schemaId())) {
      // A move puts the table under the destination's grants and takes it from the source's.
      require(Privilege.TABLE_READ_DATA, dataset);
      require(Privilege.TABLE_DROP, dataset);
    }
  }

  public void requireOwner(Securable object) {
    if (!owns(object)) {
      String where = object instanceof Workspace ? "the workspace" : object.fullName();
      throw new JunctionException(
          ErrorCode.NOT_AUTHORIZED,
          subject.principal() + " lacks the role owner on " + where + ". Ask an owner to do this.");
    }
  }

  /** What has been required, and found. */
  public List<Need> needs() {
    return List.copyOf(needs);
  }

  public List<Decision> decisions() {
    return List.copyOf(decisions);
  }

  /** Every principal works in the default schema, so its existence is no secret. */
  private boolean isDefault(Securable object) {
    Workspace workspace = subject.workspace();
    return object.fullName().equals(workspace.defaultCatalog())
        || object.fullName().equals(workspace.defaultCatalog() + "." + workspace.defaultSchema());
  }

  private Optional<JunctionException> refusal(Privilege privilege, Securable object) {
    if (!has(privilege, object)) {
      ErrorCode code =
          privilege == Privilege.TABLE_READ_DATA
              ? ErrorCode.NOT_READABLE
              : ErrorCode.NOT_AUTHORIZED;
      return Optional.of(
          new JunctionException(
              code,
              "%s lacks %s on %s. Ask an owner to grant it."
                  .formatted(subject.principal(), privilege, object.fullName())));
    } else if (privilege.changesSomething() && subject.workspace().readOnly()) {
      return Optional.of(readOnly("The workspace " + subject.workspace().name()));
    } else if (privilege.changesSomething()
        && object instanceof Dataset dataset
        && dataset.readOnly()) {
      return Optional.of(readOnly(dataset.fullName()));
    }
    return Optional.empty();
  }

  private static JunctionException readOnly(String what) {
    return new JunctionException(
        ErrorCode.WRITE_NOT_ENABLED, what + " is read-only. Ask an owner to allow writes.");
  }
}
