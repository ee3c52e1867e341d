package io.junction.engine;

import io.junction.contract.JunctionException;
import io.junction.contract.Parameters;
import io.junction.contract.Position;
import io.junction.ledger.access.Secret;
import io.junction.protocol.EngineReport;
import io.junction.sql.facts.Facts;
import io.junction.sql.facts.Name;
import io.junction.sql.facts.Script;
import io.junction.sql.facts.SessionCommand;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What Junction needs from the engine that runs SQL. The engine reaches tables only through the
 * face, under a credential for one statement. Its errors name no location and no credential.
 *
 * <p>A {@code wanted} is asked twice a second on the calling thread, and false stops the statement.
 * A {@link JunctionException} means that the statement was refused or not sent.
 */
public interface QueryEngine extends SessionStopper {
  /** The session of one attempt. The credential is invalid until the attempt binds it. */
  record WriteSession(
      UUID id, Secret credential, Function<BooleanSupplier, EngineReport> statement) {
    /** Runs the write. The report says nothing certain about whether it landed. */
    public EngineReport run(BooleanSupplier wanted) {
      return statement.apply(wanted);
    }
  }

  /** The name and version, as the ledger records them. */
  String name();

  /** What one statement does. Refuses it if its text alone shows that Junction does not run it. */
  Facts parse(String sql);

  /** Cuts a script into its statements, without parsing them. Refuses one that is malformed. */
  Script split(String sql);

  /** Whether a text starts with BEGIN or START, and so is for {@link #split}. Cheap. */
  boolean beginsScript(String sql);

  /** What a statement asks of its connection or script. Empty for any other statement. */
  Optional<SessionCommand> sessionCommand(String sql);

  /** A text's comments, each with its delimiters. */
  List<String> comments(String sql);

  /** Where a statement that parses first names this table or schema. */
  Optional<Position> positionOf(String sql, Name name);

  /** Where a statement that parses first has a marker with one of these names. */
  Optional<Position> positionOfMarker(String sql, Set<String> names);

  /** The text to run for a statement. Refuses a parameter that is not of its type. */
  String prepare(String sql, Parameters parameters);

  /** Gives the offset of a statement's time zone to each TIMESTAMP that has none. */
  Parameters inZone(Parameters parameters, ZoneId zone);

  /**
   * Opens a session for one attempt of a write, and closes it afterwards.
   *
   * @param upload the rows of a load
   * @return the attempt's report, or {@link EngineReport.Deferred} if it has to wait
   */
  EngineReport write(
      UUID operationId,
      Scope scope,
      @Nullable Upload upload,
      Function<WriteSession, EngineReport> attempt);

  /** A new credential for {@link #query}. It is invalid until the query is recorded with it. */
  Secret queryCredential(Scope scope);

  /**
   * Runs a query and hands over up to {@code maxRows} rows in order, on another thread.
   *
   * @return {@link EngineReport.Deferred} if it had to wait for longer than it was wanted
   */
  EngineReport query(
      Scope scope, Secret credential, int maxRows, RowSink sink, BooleanSupplier wanted);

  /**
   * A cursor that is not open yet, for a query whose result is one partition.
   *
   * @param maxRows {@link Long#MAX_VALUE} for all that follow the skipped ones
   */
  RowCursor cursor(Scope scope, Secret credential, int skipped, long maxRows);
}
