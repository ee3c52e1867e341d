package io.junction.commit.changes;

import java.util.HexFormat;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.iceberg.FileFormat;

/**
 * What stays the same of a data file when an undo restores it. The file comes back as a copy,
 * because Iceberg's expiry deletes a path that an expired snapshot removed, even if a later
 * snapshot has added it again. The copy's name holds the identity of the original.
 */
public record FileIdentity(String hash) {
  private static final Pattern COPY =
      Pattern.compile(".*/restored-([0-9a-f]{32})-[0-9a-f-]{36}\\.\\w+");

  public static FileIdentity of(CharSequence location) {
    Matcher copy = COPY.matcher(location);
    return new FileIdentity(
        copy.matches()
            ? copy.group(1)
            : HexFormat.of().formatHex(DigestUtils.sha256(location.toString()), 0, 16));
  }

  /** A name that no other copy has. */
  public String copyName(FileFormat format) {
    return format.addExtension("restored-" + hash + "-" + UUID.randomUUID());
  }
}
