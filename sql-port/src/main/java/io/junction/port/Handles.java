package io.junction.port;

import java.nio.ByteBuffer;
import java.util.UUID;
import org.apache.hive.service.rpc.thrift.THandleIdentifier;
import org.jspecify.annotations.Nullable;

/** The ids in the protocol's handles. They need no secret, since only their socket knows them. */
final class Handles {
  private static final int BYTES = 16;

  private Handles() {}

  static THandleIdentifier of(UUID id) {
    ByteBuffer guid = ByteBuffer.allocate(BYTES);
    guid.putLong(id.getMostSignificantBits()).putLong(id.getLeastSignificantBits());
    return new THandleIdentifier(guid.flip(), ByteBuffer.allocate(BYTES));
  }

  /** For a malformed handle, an id that nothing has. */
  static UUID idOf(@Nullable THandleIdentifier handle) {
    byte[] guid = handle == null ? null : handle.getGuid();
    if (guid == null || guid.length != BYTES) {
      return new UUID(0, 0);
    }
    ByteBuffer bytes = ByteBuffer.wrap(guid);
    return new UUID(bytes.getLong(), bytes.getLong());
  }
}
