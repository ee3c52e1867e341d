package io.junction.port;

import io.junction.port.result.Cursor;
import java.time.Duration;
import java.util.UUID;
import org.apache.hive.service.rpc.thrift.TGetOperationStatusResp;
import org.jspecify.annotations.Nullable;

/** What a handle stands for: a statement, or the answer to a metadata call. */
interface PortOperation {
  /** Waits until it has ended, or for about this long. */
  void await(Duration time);

  /** As last seen. */
  boolean running();

  /** Whether the client has been told all that there is. */
  boolean exhausted();

  /** Fills in its state as last seen. To tell an end is to deliver it. */
  void report(TGetOperationStatusResp report);

  /** Its result. It fails unless the operation has succeeded. */
  Cursor cursor();

  Log log();

  /** Null if it is no statement. */
  @Nullable UUID statementId();

  /** Whether it should go on without its socket, so that a client that comes back can join it. */
  boolean outlivesSocket();

  /** Frees its memory. The statement is not touched. */
  void close();
}
