package io.junction.ledger.recovery;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import io.junction.contract.AffectedRows;
import io.junction.protocol.Action;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What a commit carries, encrypted, so that a ledger that has lost its entry can enter it again. It
 * holds no SQL and no value of a row. Tables keep it as JSON, so its names stay.
 *
 * @param statements those of a transaction that hold keys of their own
 * @param tables all that the change set commits to, if they are several
 * @param snapshots the commit's snapshots, without the one that carries the seal
 * @param editsNames whether it also changed the index, other than by creating tables
 */
@JsonInclude(Include.NON_EMPTY)
public record Seal(
    Entry entry,
    List<Statement> statements,
    List<UUID> tables,
    List<Long> snapshots,
    @Nullable AffectedRows rows,
    @Nullable Creation creates,
    @JsonInclude(Include.NON_DEFAULT) boolean editsNames) {

  /** JSON leaves empty lists out. */
  public Seal {
    statements = requireNonNullElse(statements, List.of());
    tables = requireNonNullElse(tables, List.of());
    snapshots = requireNonNullElse(snapshots, List.of());
  }

  /**
   * The part of an entry that a resend is judged by.
   *
   * @param request the request's hash in Base64; null for an entry without a workflow
   */
  @JsonInclude(Include.NON_EMPTY)
  public record Entry(
      String verb,
      Action action,
      String writer,
      @Nullable String key,
      @Nullable String request,
      @Nullable UUID undoes,
      @JsonInclude(Include.NON_DEFAULT) boolean script) {}

  /** A statement of a transaction. */
  public record Statement(UUID id, String principal, Entry entry) {}

  /**
   * The name of a new table.
   *
   * @param round which of its operation's tries to land made it
   */
  public record Creation(String catalog, String schema, String name, Instant at, int round) {}
}
