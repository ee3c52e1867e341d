package io.junction.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.jline.utils.Signals;

/**
 * What the command line takes from the process around it.
 *
 * @param outBytes standard output, for what is not text
 * @param inIsTerminal whether standard input is a terminal
 * @param outIsTerminal whether standard output is a terminal
 * @param errIsTerminal whether standard error is a terminal
 */
record Shell(
    Map<String, String> environment,
    Path directory,
    InputStream in,
    Writer out,
    OutputStream outBytes,
    PrintWriter err,
    boolean inIsTerminal,
    boolean outIsTerminal,
    boolean errIsTerminal,
    Interrupts interrupts) {

  /** Ctrl-C. */
  interface Interrupts {
    /** Has the handler called in place of ending the process, until the result is run. */
    Runnable divert(Runnable handler);
  }

  static Shell ofProcess() {
    return new Shell(
        System.getenv(),
        Path.of(""),
        System.in,
        writer(FileDescriptor.out),
        new FileOutputStream(FileDescriptor.out),
        new PrintWriter(writer(FileDescriptor.err)),
        isTerminal(0),
        isTerminal(1),
        isTerminal(2) && !"dumb".equals(System.getenv("TERM")),
        handler -> {
          Object previous = Signals.register("INT", handler);
          return () -> Signals.unregister("INT", previous);
        });
  }

  /** Not System.out, which hides write errors and, in the C locale, everything but ASCII. */
  private static Writer writer(FileDescriptor descriptor) {
    return new BufferedWriter(new OutputStreamWriter(new FileOutputStream(descriptor), UTF_8));
  }

  /** Java 17 only tells whether input and output are both terminals. Linux tells for each. */
  @SuppressWarnings("SystemConsoleNull") // Console.isTerminal is not in Java 17 or 21.
  private static boolean isTerminal(int descriptor) {
    try {
      String device = Files.readSymbolicLink(Path.of("/proc/self/fd/" + descriptor)).toString();
      return device.startsWith("/dev/pts/") || device.startsWith("/dev/tty");
    } catch (IOException e) {
      return System.console() != null;
    }
  }
}
