package io.junction.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A server of the stack, which can be stopped in every way and started again on its ports. */
public final class Child {
  private static final Duration START_TIMEOUT = Duration.ofMinutes(3);
  private static final Duration POLL = Duration.ofMillis(100);
  private static final int LOG_LINES_SHOWN = 12;

  /** A start can fail on what a killed predecessor still holds, such as a port or shared memory. */
  private static final int MAX_ATTEMPTS = 3;

  private final String name;
  private final ServerProgram server;
  private final Path log;
  private volatile @Nullable Process process;
  private volatile boolean paused;
  private volatile long logStart;
  private volatile boolean retired;

  Child(String name, ServerProgram server, Path log) {
    this.name = name;
    this.server = server;
    this.log = log;
  }

  public String name() {
    return name;
  }

  /** The output of all its runs. */
  public Path log() {
    return log;
  }

  /** The process id of its latest run. */
  public long pid() {
    return started().pid();
  }

  /** Whether its process exists, paused or not. */
  public boolean alive() {
    return process != null && started().isAlive();
  }

  public boolean paused() {
    return paused && alive();
  }

  public boolean ready() {
    return alive() && !paused() && server.ready();
  }

  /** Starts it unless it is alive, and does not wait. */
  public synchronized void launch() {
    refuseIfRetired();
    if (alive()) {
      return;
    }
    try {
      ProcessBuilder command = server.command();
      refuseIfRetired();
      logStart = Files.exists(log) ? Files.size(log) : 0;
      paused = false;
      process = Processes.start(command, log);
    } catch (IOException e) {
      throw new StackException(name + " could not start: " + e, e);
    }
  }

  /** Starts it unless it is alive, resumes it if it is paused, and waits until it is ready. */
  public void start() {
    resume();
    launch();
    Instant deadline = Instant.now().plus(START_TIMEOUT);
    int tries = 1;
    while (!ready()) {
      if (!alive()) {
        if (tries++ == MAX_ATTEMPTS) {
          throw failure("could not start: it exited with status " + exitStatus());
        }
        Waits.sleep(POLL.multipliedBy(3));
        launch();
      } else if (Instant.now().isAfter(deadline)) {
        throw failure("was not ready after " + START_TIMEOUT.toSeconds() + " s");
      }
      Waits.sleep(POLL);
    }
  }

  /** SIGKILL, to it and its descendants. Returns when it is gone. */
  public void kill() {
    if (alive()) {
      Processes.kill(started());
    }
  }

  /** Asks it to shut down cleanly, and does not wait. */
  public void askToStop() {
    if (alive()) {
      resume();
      Processes.signal(started(), server.stopSignal());
    }
  }

  /** Shuts it down cleanly, or kills it when that takes too long. Returns when it is gone. */
  public void terminate() {
    askToStop();
    if (!awaitExit(server.stopTimeout())) {
      kill();
    }
  }

  /** Whether it was gone within that time. */
  public boolean awaitExit(Duration timeout) {
    return !alive() || Processes.awaitExit(started(), timeout);
  }

  /** The status with which its latest run ended. */
  public int exitStatus() {
    return started().exitValue();
  }

  /** SIGSTOP, to it and its descendants: connections stay open and nothing answers. */
  public void pause() {
    if (alive()) {
      Processes.pause(started());
      paused = true;
    }
  }

  public void resume() {
    if (paused()) {
      Processes.resume(started());
      paused = false;
    }
  }

  /** Kills it and starts it again. */
  public void restart() {
    kill();
    start();
  }

  /** Refuses every later start, so that nothing revives it while the stack closes. */
  void retire() {
    retired = true;
  }

  /** Terminates it for good, after any launch that is under way. */
  synchronized void close() {
    retire();
    terminate();
  }

  private void refuseIfRetired() {
    if (retired) {
      throw new StackException(name + " has been stopped for good.");
    }
  }

  private Process started() {
    return requireNonNull(process, name + " has never been started");
  }

  private StackException failure(String what) {
    return new StackException(name + " " + what + ". The end of " + log + ":\n" + logTail());
  }

  private String logTail() {
    try (InputStream in = Files.newInputStream(log)) {
      in.skipNBytes(Math.max(logStart, Files.size(log) - 65_536));
      List<String> lines =
          new String(in.readAllBytes(), UTF_8)
              .lines()
              .filter(line -> !line.startsWith("\tat ") && !line.startsWith("\t... "))
              .toList();
      return lines.stream()
          .skip(Math.max(0, lines.size() - LOG_LINES_SHOWN))
          .map(line -> "  " + line)
          .collect(joining("\n"));
    } catch (IOException e) {
      return "  (it cannot be read: " + e + ")";
    }
  }
}
