package io.junction.port.result;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.primitives.Ints;
import io.junction.contract.JunctionException;
import io.junction.service.result.Rows;
import java.time.ZoneId;
import java.util.List;
import org.apache.hive.service.rpc.thrift.TFetchOrientation;
import org.apache.hive.service.rpc.thrift.TRowSet;
import org.apache.hive.service.rpc.thrift.TTableSchema;
import org.jspecify.annotations.Nullable;

/** A client's place in a result. */
public final class Cursor {
  private final Rows rows;
  private final RowSets sets;
  private long offset;
  private boolean ended;
  private @Nullable RuntimeException failure;

  public Cursor(Rows rows, ZoneId zone) {
    this.rows = rows;
    this.sets = new RowSets(rows.columns(), zone);
  }

  public TTableSchema schema() {
    return sets.schema();
  }

  /** After a failure it goes on failing, since the rows of that batch would be missing. */
  public TRowSet fetch(TFetchOrientation orientation, long maxRows) {
    if (maxRows < 1) {
      throw JunctionException.invalid("A fetch asks for at least one row.");
    } else if (orientation == TFetchOrientation.FETCH_FIRST) {
      rows.rewind();
      offset = 0;
      failure = null;
    } else if (orientation != TFetchOrientation.FETCH_NEXT) {
      throw JunctionException.invalid(
          "Rows are fetched with FETCH_NEXT or FETCH_FIRST, and not with " + orientation + ".");
    } else if (failure != null) {
      throw failure;
    }
    try {
      List<List<JsonNode>> batch = rows.next(Ints.saturatedCast(maxRows));
      TRowSet set = sets.of(offset, batch);
      offset += batch.size();
      ended = batch.isEmpty();
      return set;
    } catch (RuntimeException e) {
      failure = e;
      throw e;
    }
  }

  /** Whether the last fetch has found the end. */
  public boolean ended() {
    return ended;
  }

  public void close() {
    rows.release();
  }
}
