package io.junction.activities.load;

import io.junction.contract.FileOptions.Binary;
import io.junction.contract.FileOptions.Format;
import java.util.Base64;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Reads one file's bytes, in Base64 or in hexadecimal. Hexadecimal digits are valid Base64 too. */
final class Binaries {
  private static final String AMBIGUOUS =
      "could be hexadecimal or Base64. Say which with the option binary=hex or binary=base64.";
  private static final Pattern HEX =
      Pattern.compile("(?<prefix>0[xX]|\\\\{1,2}x)?(?<digits>\\p{XDigit}*)");
  private static final Pattern LINE_END = Pattern.compile("\\R");

  /** Base64 that starts with 0x and this many hexadecimal digits hardly ever comes about. */
  private static final int TELLING_DIGITS = 8;

  private record Seen(long line, String text) {}

  private final @Nullable Binary declared;
  private final Format format;

  /** The first value of each field that could be either. */
  private final Map<Types.NestedField, Seen> doubtful = new LinkedHashMap<>();

  /** The fields with a value that can only be Base64. */
  private final Set<Types.NestedField> settled = new HashSet<>();

  Binaries(@Nullable Binary declared, Format format) {
    this.format = format;
    this.declared = declared;
  }

  byte[] read(String text, Types.NestedField field, long line) {
    if (declared == Binary.BASE64 || text.isEmpty()) {
      return base64(text);
    }
    Matcher hex = HEX.matcher(text);
    boolean couldBeHex = hex.matches();
    // PostgreSQL's \x is not Base64, so it needs no option.
    if (declared == Binary.HEX || text.startsWith("\\")) {
      if (!couldBeHex || hex.group("digits").length() % 2 != 0) {
        throw new BadValue("is not hexadecimal, with two digits for each byte.");
      }
      return HexFormat.of().parseHex(hex.group("digits"));
    } else if (!couldBeHex) {
      settled.add(field);
    } else if (hex.group("prefix") != null && hex.group("digits").length() >= TELLING_DIGITS) {
      throw new BadValue(AMBIGUOUS);
    } else if (format == Format.CSV || text.length() != 4 || hex.group("prefix") != null) {
      // A table's own rows must load back, and three bytes often look like AAEC in their JSON.
      doubtful.putIfAbsent(field, new Seen(line, text));
    }
    return base64(text);
  }

  /** Refuses a file with a field whose values could all be hexadecimal. */
  void finish() {
    doubtful.forEach(
        (field, seen) -> {
          if (!settled.contains(field)) {
            throw BadValue.inColumn(seen.line(), field.name(), seen.text(), AMBIGUOUS);
          }
        });
  }

  /** What to add to the refusal of a value that may have been misread. */
  String advice() {
    return declared == null ? " If it is hexadecimal, add the option binary=hex." : "";
  }

  /** Databases break long Base64 into lines. */
  private static byte[] base64(String text) {
    try {
      return Base64.getDecoder().decode(LINE_END.matcher(text).replaceAll(""));
    } catch (IllegalArgumentException e) {
      throw new BadValue("is not Base64.", e);
    }
  }
}
