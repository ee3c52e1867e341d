package io.junction.service.load;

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

  /** What exports write for a missing value. All of these are Base64 too. */
  private static final Pattern NULL_WORD = Pattern.compile("(?i)null|none|nil|nan|n/?a");

  /** Beyond hexadecimal in both cases, and with a digit or sign, as words are not. */
  private static final Pattern UNLIKE_A_WORD =
      Pattern.compile("(?s)(?=.*[g-wyz])(?=.*[G-WYZ])(?=.*[0-9+]).{8,}");

  /** Hexadecimal as long and varied as a digest, which the Base64 of real bytes hardly ever is. */
  private static final int DIGEST_LENGTH = 16;

  private static final int DIGEST_DISTINCT_DIGITS = 8;

  private record Seen(long line, String text) {}

  private final @Nullable Binary declared;
  private final Format format;

  /** The first value of each field that could be either. */
  private final Map<Types.NestedField, Seen> doubtful = new LinkedHashMap<>();

  /** The fields with a value that a writer of hexadecimal would not have put there. */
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
    } else if (NULL_WORD.matcher(text).matches()) {
      if (!couldBeOwnOutput(text)) {
        throw new BadValue(
            "could be NULL or Base64. Say which with the option "
                + (format == Format.CSV
                    ? "null=" + text + " or binary=base64."
                    : "binary=base64, or write null."));
      }
    } else if (!couldBeHex) {
      if (!settled.contains(field) && showsBase64(text)) {
        settled.add(field);
      }
    } else if (hex.group("prefix") != null && hex.group("digits").length() >= TELLING_DIGITS) {
      throw new BadValue(AMBIGUOUS);
    } else if (!couldBeOwnOutput(text) || hex.group("prefix") != null || isLikeADigest(text)) {
      doubtful.putIfAbsent(field, new Seen(line, text));
    }
    return base64(text);
  }

  /** A table's own rows must load back. They are JSON, with Base64 in whole groups of four. */
  private boolean couldBeOwnOutput(String text) {
    return format == Format.JSONL && text.length() % 4 == 0;
  }

  /** Not being hexadecimal is too little: a note such as "missing" is valid Base64. */
  private boolean showsBase64(String text) {
    String joined = LINE_END.matcher(text).replaceAll("");
    return couldBeOwnOutput(text)
        || (joined.length() % 4 == 0
            && (joined.endsWith("=") || UNLIKE_A_WORD.matcher(joined).matches()));
  }

  private static boolean isLikeADigest(String text) {
    return text.length() >= DIGEST_LENGTH
        && text.chars().distinct().count() >= DIGEST_DISTINCT_DIGITS;
  }

  /** Refuses a file with a field that has what could be hexadecimal, and no sign of Base64. */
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
