package io.junction.port;

import java.util.UUID;
import org.apache.hive.service.rpc.thrift.TCLIService;

/** Answers the calls of one socket, one at a time. Its handles are valid on no other. */
public interface PortSession extends TCLIService.Iface, AutoCloseable {
  UUID workspaceId();

  /** Says that the socket is gone. It waits for a call in progress, which then ends early. */
  @Override
  void close();
}
