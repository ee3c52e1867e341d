package io.junction.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** One operating-system process that cannot outlive this JVM, even if this JVM gets SIGKILL. */
final class TetheredProcess {
  private final Process process;
  private volatile boolean paused;

  private TetheredProcess(Process process) {
    this.process = process;
  }

  /** Starts the command with its output appended to the log. */
  static TetheredProcess start(ProcessBuilder command, Path log) throws IOException {
    List<String> line = new ArrayList<>();
    // In a session of its own it misses the terminal's Ctrl-C, so the parent decides the order.
    Programs.onPath("setsid").ifPresent(setsid -> line.add(setsid.toString()));
    line.addAll(List.of("/bin/sh", "-c", "eval \"$TETHER\"", "tether"));
    line.addAll(command.command());
    command.environment().put("TETHER", script());
    return new TetheredProcess(
        command
            .command(line)
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()))
            .start());
  }

  long pid() {
    return process.pid();
  }

  boolean alive() {
    return process.isAlive();
  }

  boolean paused() {
    return paused && alive();
  }

  int exitStatus() {
    return process.exitValue();
  }

  boolean awaitExit(Duration timeout) {
    try {
      return process.waitFor(timeout.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      throw Waits.interrupted(e);
    }
  }

  /** Signals the process alone. {@link Process#destroy} would also cut the tether. */
  void signal(String name) {
    signal(name, Long.toString(pid()));
  }

  void pause() {
    // The process first, so that it forks nothing after its descendants are listed.
    signal("STOP");
    String family = family();
    tellWatcher(family);
    signal("STOP", family);
    paused = true;
  }

  void resume() {
    signal("CONT", family());
    tellWatcher("");
    paused = false;
  }

  void kill() {
    List<ProcessHandle> descendants = process.descendants().toList();
    process.toHandle().destroyForcibly();
    descendants.forEach(ProcessHandle::destroyForcibly);
    if (!awaitExit(Duration.ofSeconds(30))) {
      throw new StackException("Process " + pid() + " is still there 30 s after SIGKILL.");
    }
  }

  private void signal(String name, String pids) {
    if (alive()) {
      // The status is ignored: any of them may have exited since it was listed.
      Programs.run(new ProcessBuilder("/bin/sh", "-c", "kill -s " + name + " " + pids));
    }
  }

  private String family() {
    return Stream.concat(Stream.of(process.toHandle()), process.descendants())
        .map(member -> Long.toString(member.pid()))
        .collect(joining(" "));
  }

  private void tellWatcher(String pausedPids) {
    try {
      process.getOutputStream().write((pausedPids + "\n").getBytes(UTF_8));
      process.getOutputStream().flush();
    } catch (IOException e) {
      if (alive()) {
        throw new StackException("Process " + pid() + " has lost its watcher.", e);
      }
    }
  }

  private static String script() throws IOException {
    try (InputStream in = requireNonNull(TetheredProcess.class.getResourceAsStream("tether.sh"))) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }
}
