package io.junction.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.junction.contract.JunctionException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * Repairs the program's arguments. In the C locale, usual in containers, Java replaces each byte
 * outside ASCII with U+FFFD, and a write would store that.
 */
final class ProcessArguments {
  private static final char REPLACEMENT = 0xFFFD;

  private ProcessArguments() {}

  static String[] repair(String[] args) {
    if (Arrays.stream(args).allMatch(arg -> arg.indexOf(REPLACEMENT) < 0)) {
      return args;
    }
    try {
      return repair(args, Files.readAllBytes(Path.of("/proc/self/cmdline")));
    } catch (IOException e) {
      if ("UTF-8".equals(System.getProperty("sun.jnu.encoding"))) {
        return args;
      }
      throw undecodable();
    }
  }

  /** Decodes the damaged arguments again, from the end of the NUL-terminated command line. */
  static String[] repair(String[] args, byte[] commandLine) {
    String[] raw = new String(commandLine, StandardCharsets.ISO_8859_1).split("\0", -1);
    int first = raw.length - 1 - args.length;
    if (first < 0) {
      throw undecodable();
    }
    String[] repaired = args.clone();
    for (int i = 0; i < args.length; i++) {
      if (!ascii(args[i]).equals(ascii(raw[first + i]))) {
        throw undecodable();
      }
      ByteBuffer bytes = StandardCharsets.ISO_8859_1.encode(raw[first + i]);
      try {
        repaired[i] = UTF_8.newDecoder().decode(bytes).toString();
      } catch (CharacterCodingException e) {
        throw undecodable();
      }
    }
    return repaired;
  }

  private static String ascii(String text) {
    return text.replaceAll("\\P{ASCII}", "");
  }

  private static JunctionException undecodable() {
    return JunctionException.invalid(
        "An argument holds bytes that could not be read as UTF-8. Use a UTF-8 locale, such as LC_ALL=C.UTF-8, or give the SQL in a file.");
  }
}
