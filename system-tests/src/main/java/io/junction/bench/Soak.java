package io.junction.bench;

import io.junction.local.Child;
import io.junction.local.Programs;
import io.junction.local.StackException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;

/** Many writes in a row. What the worker and Spark hold at the end is set against the middle. */
record Soak(Testbed testbed, BenchReport report, int writes) {
  /** Writes move on to a fresh table this often, so that no table's history grows without end. */
  private static final int WRITES_PER_TABLE = 100;

  private static final Pattern HEAP_TOTAL = Pattern.compile("(?m)^Total\\s+\\d+\\s+(\\d+)");

  private record Usage(double threads, double sockets, double heapMib) {}

  void run() {
    List<Child> watched =
        List.of(testbed.lake().worker().process(), testbed.lake().stack().spark());
    write(0, writes / 2);
    List<Usage> middle = afterCollecting(watched);
    write(writes / 2, writes);
    List<Usage> ends = afterCollecting(watched);
    for (int i = 0; i < watched.size(); i++) {
      Usage end = ends.get(i);
      String name =
          "%s after %d writes, against %d".formatted(watched.get(i).name(), writes, writes / 2);
      report.add(Figure.atMost(name, "threads", middle.get(i).threads(), end.threads(), 1.2));
      report.add(Figure.atMost(name, "sockets", middle.get(i).sockets(), end.sockets(), 1.2));
      report.add(Figure.atMost(name, "MiB heap", middle.get(i).heapMib(), end.heapMib(), 1.2));
    }
  }

  private void write(int from, int to) {
    for (int i = from; i < to; i++) {
      String table = "soak_" + i / WRITES_PER_TABLE;
      testbed.junction(
          i % WRITES_PER_TABLE == 0
              ? "CREATE TABLE " + table + " AS SELECT 0 id"
              : "INSERT INTO " + table + " VALUES (" + i + ")");
    }
  }

  /** The heap that a full collection leaves, in MiB, by the JDK's class histogram. */
  private static double heap(Child child) {
    String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
    ProcessBuilder command = new ProcessBuilder(jcmd, "" + child.pid(), "GC.class_histogram");
    Matcher total = HEAP_TOTAL.matcher(Programs.run(command).output());
    if (!total.find()) {
      throw new StackException("jcmd gave no class histogram of " + child.name() + ".");
    }
    return Double.parseDouble(total.group(1)) / (1 << 20);
  }

  /**
   * A collection in Spark frees a statement's broadcasts, and closes its session's connection to
   * the face ahead of the idle timeout. So every process collects before any is read.
   */
  private static List<Usage> afterCollecting(List<Child> watched) {
    for (Duration pause : List.of(Duration.ofSeconds(3), Duration.ofSeconds(1))) {
      watched.forEach(Soak::heap);
      LockSupport.parkNanos(pause.toNanos());
    }
    return watched.stream().map(child -> Uncheck.apply(Soak::usage, child)).toList();
  }

  /** It needs Linux. */
  private static Usage usage(Child child) throws IOException {
    String pid = Long.toString(child.pid());
    try (Stream<Path> threads = Files.list(Path.of("/proc", pid, "task"));
        Stream<Path> files = Files.list(Path.of("/proc", pid, "fd"))) {
      return new Usage(
          (double) threads.count(), (double) files.filter(Soak::isSocket).count(), heap(child));
    }
  }

  private static boolean isSocket(Path descriptor) {
    try {
      return Files.readSymbolicLink(descriptor).toString().startsWith("socket:");
    } catch (IOException closedMeanwhile) {
      return false;
    }
  }
}
