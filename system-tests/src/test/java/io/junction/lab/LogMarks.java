package io.junction.lab;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.junction.contract.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;

/** Where the workers' logs ended when a test began, so that a failure can show its own part. */
record LogMarks(Map<Path, Long> sizes) {
  private static final int LINES_SHOWN = 60;

  static LogMarks now(Lab lab) {
    Map<Path, Long> sizes = new TreeMap<>();
    lab.workers().stream()
        .map(worker -> worker.process().log())
        .forEach(log -> sizes.put(log, log.toFile().length()));
    return new LogMarks(sizes);
  }

  void printWhatFollowed(String test) throws IOException {
    for (Map.Entry<Path, Long> mark : sizes.entrySet()) {
      try (InputStream log = Files.newInputStream(mark.getKey())) {
        log.skipNBytes(mark.getValue());
        System.err.println(mark.getKey() + " during " + test + ", without library frames:");
        new String(log.readAllBytes(), UTF_8)
            .lines()
            .filter(line -> !line.startsWith("\tat ") || line.contains("io.junction"))
            .limit(LINES_SHOWN)
            .forEach(line -> System.err.println("  " + Text.shorten(line, 400)));
      }
    }
  }
}
