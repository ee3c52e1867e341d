package io.junction.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;

/** Starts and signals processes that cannot outlive this JVM, even if this JVM gets SIGKILL. */
final class Processes {
  private Processes() {}

  /** Starts the command under the watcher in tether.sh, with its output appended to the log. */
  static Process start(ProcessBuilder command, Path log) throws IOException {
    List<String> line = new ArrayList<>();
    // In a session of its own it misses the terminal's Ctrl-C, so the parent decides the order.
    Programs.onPath("setsid").ifPresent(setsid -> line.add(setsid.toString()));
    line.addAll(List.of("/bin/sh", "-c", "eval \"$TETHER\"", "tether"));
    line.addAll(command.command());
    String script = IOUtils.resourceToString("/io/junction/local/tether.sh", UTF_8);
    command.environment().put("TETHER", script);
    return command
        .command(line)
        .redirectErrorStream(true)
        .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()))
        .start();
  }

  /** Signals the process alone. {@link Process#destroy} would also close the watcher's pipe. */
  static void signal(Process process, String name) {
    signal(process, name, Long.toString(process.pid()));
  }

  static void pause(Process process) {
    // The process first, so that it forks nothing after its descendants are listed.
    signal(process, "STOP");
    String family = family(process);
    tellWatcher(process, family);
    signal(process, "STOP", family);
  }

  static void resume(Process process) {
    signal(process, "CONT", family(process));
    tellWatcher(process, "");
  }

  static void kill(Process process) {
    List<ProcessHandle> descendants = process.descendants().toList();
    process.toHandle().destroyForcibly();
    descendants.forEach(ProcessHandle::destroyForcibly);
    if (!awaitExit(process, Duration.ofSeconds(30))) {
      throw new StackException("Process " + process.pid() + " is still there 30 s after SIGKILL.");
    }
  }

  static boolean awaitExit(Process process, Duration timeout) {
    try {
      return process.waitFor(timeout.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      throw Waits.interrupted(e);
    }
  }

  private static void signal(Process process, String name, String pids) {
    if (process.isAlive()) {
      // The status is ignored: any of them may have exited since it was listed.
      Programs.run(new ProcessBuilder("/bin/sh", "-c", "kill -s " + name + " " + pids));
    }
  }

  private static String family(Process process) {
    return Stream.concat(Stream.of(process.toHandle()), process.descendants())
        .map(member -> Long.toString(member.pid()))
        .collect(joining(" "));
  }

  private static void tellWatcher(Process process, String pausedPids) {
    try {
      process.getOutputStream().write((pausedPids + "\n").getBytes(UTF_8));
      process.getOutputStream().flush();
    } catch (IOException e) {
      if (process.isAlive()) {
        throw new StackException("Process " + process.pid() + " has lost its watcher.", e);
      }
    }
  }
}
