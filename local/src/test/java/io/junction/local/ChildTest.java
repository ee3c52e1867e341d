package io.junction.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@EnabledOnOs(value = OS.LINUX, disabledReason = "Process states are read from /proc")
@Timeout(120)
class ChildTest {
  @TempDir Path directory;

  @Test
  void terminateLetsEvenAPausedChildShutDownCleanly() {
    Child child = FakeServer.wellBehaved(directory).child();
    child.start();
    child.pause();
    child.terminate();
    assertThat(child.exitStatus()).isZero();
    assertThat(directory.resolve("drained")).exists();
  }

  @Test
  void terminateKillsAChildThatWillNotStop() {
    Child child = new FakeServer(directory, "trap '' TERM; touch ready; sleep 600").child();
    child.start();
    child.terminate();
    assertThat(child.exitStatus()).isEqualTo(137);
  }

  @Test
  void pauseResumeAndKillReachDescendants() {
    Child child = FakeServer.wellBehaved(directory).child();
    child.start();
    List<Long> family = family(child.pid());
    assertThat(family).hasSizeGreaterThan(1);

    child.pause();
    await().until(() -> family.stream().allMatch(pid -> state(pid) == 'T' || gone(pid)));
    assertThat(child.ready()).isFalse();
    child.resume();
    await().until(() -> family.stream().noneMatch(pid -> state(pid) == 'T'));

    child.restart();
    await().until(() -> family.stream().allMatch(ChildTest::gone));
    assertThat(child.ready()).isTrue();
    assertThat(directory.resolve("drained")).doesNotExist();
    child.kill();
  }

  @Test
  void aChildThatCannotStartIsReportedWithItsLog() {
    Child child = new FakeServer(directory, "echo 'no such setting' >&2; exit 3").child();
    assertThatThrownBy(child::start)
        .isInstanceOf(StackException.class)
        .hasMessageContainingAll("fake", "status 3", "no such setting", child.log().toString());
  }

  @Test
  void aClosedChildStaysDown() {
    Child child = FakeServer.wellBehaved(directory).child();
    child.start();
    child.close();
    assertThatThrownBy(child::start).hasMessageContaining("stopped for good");
    assertThat(child.alive()).isFalse();
  }

  @Test
  void theSupervisorRestartsADeadChildAndPublishesItsNewProcess() {
    Child child = FakeServer.wellBehaved(directory).child();
    child.start();
    List<Long> published = new CopyOnWriteArrayList<>();
    Supervisor supervisor = new Supervisor(notice -> {});
    supervisor.watch(List.of(child), pids -> published.add(pids.get("fake")));
    long first = child.pid();

    child.kill();

    await().until(() -> published.size() == 2);
    assertThat(published).containsExactly(first, child.pid()).doesNotHaveDuplicates();
    assertThat(child.ready()).isTrue();
    supervisor.stop();
    child.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"running", "paused"})
  void noChildSurvivesSigkillOfItsParent(String condition) throws Exception {
    ProcessBuilder command =
        Programs.java(List.of(), System.getProperty("java.class.path"), Parent.class.getName());
    command.command().addAll(List.of(directory.toString(), condition));
    Process parent = command.start();
    List<Long> family = family(Long.parseLong(parent.inputReader(UTF_8).readLine()));
    try {
      assertThat(family).isNotEmpty().noneMatch(ChildTest::gone);
      parent.toHandle().destroyForcibly();
      await().until(() -> family.stream().allMatch(ChildTest::gone));
    } finally {
      parent.destroyForcibly();
      family.forEach(pid -> ProcessHandle.of(pid).ifPresent(ProcessHandle::destroyForcibly));
    }
  }

  /** Starts a child, prints its process id and waits to be killed. */
  static final class Parent {
    private Parent() {}

    public static void main(String[] arguments) throws InterruptedException {
      boolean paused = arguments[1].equals("paused");
      String script = (paused ? "sleep 600 & " : "") + ": >ready; exec sleep 600";
      Child child = new FakeServer(Path.of(arguments[0]), script).child();
      child.start();
      if (paused) {
        child.pause();
      }
      System.out.println(child.pid());
      Thread.currentThread().join();
    }
  }

  private static List<Long> family(long pid) {
    ProcessHandle head = ProcessHandle.of(pid).orElseThrow();
    return Stream.concat(Stream.of(head), head.descendants()).map(ProcessHandle::pid).toList();
  }

  /** A zombie counts, because a container's first process may never reap it. */
  private static boolean gone(long pid) {
    return state(pid) == 'Z' || state(pid) == 'X';
  }

  private static char state(long pid) {
    try {
      String stat = Files.readString(Path.of("/proc/" + pid + "/stat"));
      return stat.charAt(stat.lastIndexOf(')') + 2);
    } catch (IOException noSuchProcess) {
      return 'X';
    }
  }
}
