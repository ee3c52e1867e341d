package io.junction.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOConsumer;

/** Finds and runs other programs. */
public final class Programs {
  /**
   * A system property for stacks that last minutes. Their JVMs then skip the optimizing compiler,
   * which on two cores costs more than it saves in that time, and the verifier, which takes a
   * quarter of their start.
   */
  public static final String SHORT_LIVED = "junction.short-lived";

  public static final List<String> SHORT_LIVED_FLAGS =
      List.of(
          "-XX:TieredStopAtLevel=1",
          // That flag shrinks the code cache to 48 MiB. Spark fills it, and statements then fail.
          "-XX:ReservedCodeCacheSize=240m",
          "-XX:+UnlockDiagnosticVMOptions",
          "-XX:-BytecodeVerificationRemote",
          // Or loading their classes sets off several full collections.
          "-XX:MetaspaceSize=512m",
          // Only Linux has huge pages, and there they may be turned off.
          "-XX:+UseTransparentHugePages",
          "-XX:+IgnoreUnrecognizedVMOptions",
          "-XX:-PrintWarnings",
          "-Xlog:pagesize=off");

  private Programs() {}

  /** How a program ended, and what it wrote to both streams. */
  public record Result(int status, String output) {
    boolean succeeded() {
      return status == 0;
    }
  }

  /**
   * A JVM like this one. The class path goes in the environment, which keeps {@code ps} readable.
   */
  public static ProcessBuilder java(List<String> flags, String classPath, String mainClass) {
    List<String> line = new ArrayList<>();
    line.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    line.add("-Dfile.encoding=UTF-8");
    line.addAll(flags);
    if (Boolean.getBoolean(SHORT_LIVED)) {
      line.addAll(SHORT_LIVED_FLAGS);
    }
    line.add(mainClass);
    ProcessBuilder command = new ProcessBuilder(line);
    command.environment().put("CLASSPATH", classPath);
    command.environment().keySet().removeIf(name -> name.startsWith("JUNCTION_"));
    return command;
  }

  /** The program on the PATH, or else in one of these directories. */
  public static Optional<Path> onPath(String name, String... more) {
    String path = requireNonNullElse(System.getenv("PATH"), "");
    return Stream.concat(Pattern.compile(File.pathSeparator).splitAsStream(path), Stream.of(more))
        .map(directory -> Path.of(directory, name).toAbsolutePath())
        .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
        .findFirst();
  }

  public static Result run(ProcessBuilder command) {
    try {
      Process process = command.redirectErrorStream(true).start();
      process.getOutputStream().close();
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      return new Result(process.waitFor(), output.strip());
    } catch (IOException e) {
      return new Result(127, String.valueOf(e.getMessage()));
    } catch (InterruptedException e) {
      throw Waits.interrupted(e);
    }
  }

  /** Where programs that Junction installs are kept for every stack of this user. */
  public static Path cache() {
    String chosen = System.getenv("XDG_CACHE_HOME");
    if (chosen != null && !chosen.isBlank()) {
      return Path.of(chosen, "junction").toAbsolutePath();
    }
    String home = requireNonNullElse(System.getenv("HOME"), System.getProperty("user.home"));
    return Path.of(home, ".cache", "junction").toAbsolutePath();
  }

  /** Makes a directory of the cache, whole or not at all, unless it is there. */
  static Path cached(String name, IOConsumer<Path> installer) throws IOException {
    Path target = cache().resolve(name);
    if (Files.isDirectory(target)) {
      return target;
    }
    Path scratch = Files.createTempDirectory(Files.createDirectories(cache()), name + ".");
    try {
      installer.accept(scratch);
      Files.move(scratch, target, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      // Another stack may have installed it meanwhile.
      if (!Files.isDirectory(target)) {
        throw e;
      }
    } finally {
      DataDirectory.deleteTree(scratch);
    }
    return target;
  }
}
