package io.junction.contract;

import com.fasterxml.jackson.annotation.JsonEnumDefaultValue;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonInclude;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A statement as callers see it: a write with its ledger entry, or a query with its rows.
 *
 * @param outcome null for a query
 * @param affectedRows exact, or null; for a dry run and for {@code too-many-rows}, those that would
 *     have changed
 * @param undoes the write that an undo reverses
 * @param undoneBy the undo that has reversed this write or its transaction, unless that was undone
 *     in turn
 * @param writer {@code api}, {@code starter}, {@code engine} or {@code fence}
 * @param engine what ran it: {@link #WORKER_ENGINE}, Spark with its version, or the name that
 *     another engine gave. Null for a transaction, whose statements each have their own
 * @param transaction the script or transaction that it runs in
 * @param name that of a named transaction
 * @param tables those that a transaction changes
 * @param statements a transaction's, in their order. A list of entries leaves them out
 * @param maintenance what each task of a maintain has done
 * @param receipt that of an erase
 * @param settings those that a write ran under, if any differed from the defaults
 * @param replayed whether this answer is that of an earlier request with the same key
 * @param credential the attempt credential, only in the answer that opens another engine's
 *     operation
 */
public record Statement(
    UUID id,
    State state,
    Step step,
    String verb,
    @Nullable String table,
    String workspace,
    String principal,
    @Nullable Outcome outcome,
    @JsonFormat(shape = JsonFormat.Shape.STRING) @Nullable Long snapshotId,
    @Nullable AffectedRows affectedRows,
    boolean dryRun,
    @Nullable UUID undoes,
    @Nullable UUID undoneBy,
    @Nullable String sql,
    @Nullable String key,
    String writer,
    @Nullable String engine,
    boolean attributable,
    Instant createdAt,
    @Nullable Instant closedAt,
    int attempts,
    boolean replayed,
    @Nullable String workflowId,
    @Nullable Waiting waiting,
    @Nullable Proof proof,
    @Nullable StatementError error,
    List<String> warnings,
    @Nullable QueryResult result,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String credential,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable UUID transaction,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String name,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable List<Table> tables,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable List<Part> statements,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable List<MaintenanceReport> maintenance,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Receipt receipt,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Map<String, String> settings) {
  /** The verb of a script, and of an open transaction. */
  public static final String TRANSACTION = "TRANSACTION";

  /** The engine of a write that ran in the worker, without Spark. */
  public static final String WORKER_ENGINE = "Junction worker";

  /** The writer of what came through the API or the SQL port. */
  public static final String API_WRITER = "api";

  /** The verb of an undo. */
  public static final String UNDO = "UNDO";

  /** The verb of upkeep on demand. Its tasks have entries of their own. */
  public static final String MAINTAIN = "MAINTAIN";

  /**
   * What a transaction does to one table.
   *
   * @param snapshotId its last snapshot there, once that has landed
   * @param matched only in a list by table, on the one for which the transaction is listed
   */
  public record Table(
      String table,
      @JsonFormat(shape = JsonFormat.Shape.STRING) @Nullable Long snapshotId,
      @Nullable AffectedRows affectedRows,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Match matched) {}

  /** Why a transaction is in the history of a name. */
  public enum Match implements Coded {
    /** It changed the table that has the name now, whatever that was called then. */
    TABLE,
    /** It changed an earlier table of the name. */
    NAME,
    @JsonEnumDefaultValue
    UNRECOGNIZED
  }

  /** One statement of a transaction. Its id leads to the whole of it. */
  public record Part(
      UUID id,
      State state,
      String verb,
      @Nullable String table,
      @Nullable AffectedRows affectedRows,
      @Nullable String engine) {}

  /** A statement that has no ledger entry, such as a query or a SET. */
  public static Statement withoutEntry(
      UUID id,
      State state,
      String verb,
      String workspace,
      String principal,
      @Nullable String sql,
      Instant createdAt,
      @Nullable Instant closedAt,
      @Nullable StatementError error,
      List<String> warnings) {
    return new Statement(
        id,
        state,
        state == State.RUNNING ? Step.EXECUTE : Step.CLOSE,
        verb,
        /* table= */ null,
        workspace,
        principal,
        /* outcome= */ null,
        /* snapshotId= */ null,
        /* affectedRows= */ null,
        /* dryRun= */ false,
        /* undoes= */ null,
        /* undoneBy= */ null,
        sql,
        /* key= */ null,
        API_WRITER,
        /* engine= */ null,
        /* attributable= */ false,
        createdAt,
        closedAt,
        /* attempts= */ 1,
        /* replayed= */ false,
        /* workflowId= */ null,
        /* waiting= */ null,
        /* proof= */ null,
        error,
        warnings,
        /* result= */ null,
        /* credential= */ null,
        /* transaction= */ null,
        /* name= */ null,
        /* tables= */ null,
        /* statements= */ null,
        /* maintenance= */ null,
        /* receipt= */ null,
        /* settings= */ null);
  }

  public boolean ended() {
    return state != State.RUNNING;
  }

  /**
   * This statement, if it has succeeded.
   *
   * @throws JunctionException with its error, or with {@code UNAVAILABLE} if its end is not known
   */
  public Statement orThrow() {
    if (state == State.SUCCEEDED) {
      return this;
    }
    throw error != null && (state == State.FAILED || state == State.CANCELLED)
        ? error.toException()
        : new JunctionException(
            ErrorCode.UNAVAILABLE, "The outcome of statement " + id + " is not known.");
  }

  /**
   * The answer to a resend. It warns if the write was undone, since its outcome is still {@code
   * committed}.
   */
  public Statement asReplay() {
    List<String> all = new ArrayList<>(warnings);
    if (undoneBy != null && !replayed) {
      all.add(
          "This write was undone by "
              + undoneBy
              + ", and sending it again with its key has changed nothing. To make it again, use a new key.");
    }
    return with(sql, true, List.copyOf(all), result, credential);
  }

  public Statement withSql(@Nullable String text) {
    return with(text, replayed, warnings, result, credential);
  }

  public Statement withCredential(String secret) {
    return with(sql, replayed, warnings, result, secret);
  }

  public Statement withResult(@Nullable QueryResult rows) {
    return with(sql, replayed, warnings, rows, credential);
  }

  private Statement with(
      @Nullable String text,
      boolean replay,
      List<String> notes,
      @Nullable QueryResult rows,
      @Nullable String secret) {
    return new Statement(
        id,
        state,
        step,
        verb,
        table,
        workspace,
        principal,
        outcome,
        snapshotId,
        affectedRows,
        dryRun,
        undoes,
        undoneBy,
        text,
        key,
        writer,
        engine,
        attributable,
        createdAt,
        closedAt,
        attempts,
        replay,
        workflowId,
        waiting,
        proof,
        error,
        notes,
        rows,
        secret,
        transaction,
        name,
        tables,
        statements,
        maintenance,
        receipt,
        settings);
  }
}
