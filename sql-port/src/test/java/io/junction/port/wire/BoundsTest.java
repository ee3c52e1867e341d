package io.junction.port.wire;

import static io.junction.port.wire.FakePort.LONG;
import static io.junction.port.wire.FakePort.SHORT;
import static io.junction.port.wire.RawClient.execute;
import static io.junction.port.wire.RawClient.fetch;
import static io.junction.port.wire.RawClient.frame;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.junction.port.wire.PortConfig.Times;
import java.net.ConnectException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.hive.service.rpc.thrift.TOperationType;
import org.junit.jupiter.api.Test;

class BoundsTest {
  @Test
  void aWorkspaceCannotTakeAllConnections() throws Exception {
    try (FakePort fake = new FakePort(3, 2, new Times(LONG, LONG, LONG, LONG))) {
      RawClient first = fake.signIn("acme");
      fake.signIn("acme");

      assertThatThrownBy(() -> fake.signIn("acme")).hasMessageContaining("workspace has 2");
      fake.signIn("beta");
      assertThatThrownBy(() -> fake.signIn("gamma")).hasMessageContaining("worker has 3");
      assertThat(fake.openSessions).hasValue(3);
      assertThat(fake.refusals(Refusal.BUSY)).isEqualTo(2);

      first.close();
      await().until(() -> fake.connections() == 2);
      assertThat(fake.signIn("acme").ask(execute("again"))).isEqualTo("again");
    }
  }

  @Test
  void aClientThatLeavesDuringACallLosesItsSessionAndCountsUntilTheCallEnds() throws Exception {
    try (FakePort fake = new FakePort(3, 1, new Times(LONG, LONG, LONG, LONG))) {
      RawClient client = fake.signIn("acme");
      client.send(frame(execute("hold")));
      await().until(() -> fake.held.get() == 1);

      client.close();

      await().until(() -> fake.openSessions.get() == 0);
      assertThatThrownBy(() -> fake.signIn("acme")).hasMessageContaining("workspace has 1");
      fake.release.countDown();
      await().until(() -> fake.connections() == 0);
    }
  }

  @Test
  void aTrickleDoesNotExtendTheTimeToSignIn() throws Exception {
    try (FakePort fake = new FakePort(new Times(SHORT, LONG, LONG, LONG))) {
      RawClient silent = fake.connect();
      RawClient slow = fake.connect();
      slow.send(new byte[] {1, 0, 0, 32, 0});

      assertTrickleIsCut(slow);
      assertThat(silent.isCut()).isTrue();
      assertThat(fake.refusals(Refusal.STALLED)).isEqualTo(2);
    }
  }

  @Test
  void aTrickleDoesNotExtendTheTimeForARequest() throws Exception {
    try (FakePort fake = new FakePort(new Times(LONG, LONG, SHORT, LONG))) {
      RawClient slow = fake.signIn("acme");
      slow.send(new byte[] {0, 1, 0, 0});

      assertTrickleIsCut(slow);
      await().until(() -> fake.connections() == 0 && fake.openSessions.get() == 0);
    }
  }

  @Test
  void aClientThatTakesNoReplyIsCut() throws Exception {
    try (FakePort fake = new FakePort(new Times(LONG, LONG, SHORT, LONG))) {
      fake.signIn("acme").send(frame(fetch(16 << 20)));

      await().until(() -> fake.connections() == 0 && fake.openSessions.get() == 0);
      assertThat(fake.refusals(Refusal.STALLED)).isOne();
    }
  }

  @Test
  void unreadRepliesHoldNoRoom() throws Exception {
    try (FakePort fake = new FakePort()) {
      for (int i = 0; i < Shares.WORKSPACE_FETCHES; i++) {
        RawClient stalled = fake.signIn("acme");
        stalled.send(frame(fetch(8 << 20)));
        assertThat(stalled.in.readInt()).isGreaterThan(8 << 20);
      }

      assertThat(fake.signIn("acme").ask(fetch(1))).isEqualTo("x");
    }
  }

  @Test
  void anIdleClientIsCutAndOneInALongCallIsNot() throws Exception {
    Duration limit = Duration.ofSeconds(2);
    try (FakePort fake = new FakePort(new Times(limit, limit, limit, LONG))) {
      byte[] hold = frame(execute("hold"));
      RawClient busy = fake.signIn("acme");
      busy.send(hold);
      await().until(() -> fake.held.get() == 1);

      assertThat(fake.signIn("acme").isCut()).isTrue();
      assertThat(fake.refusals(Refusal.IDLE)).isOne();
      fake.release.countDown();
      assertThat(busy.reply()).isEqualTo("hold");
    }
  }

  @Test
  void onlyAFewPagesAreBuiltAtOnce() throws Exception {
    assertRoomIsShared(fetch(0), Shares.WORKSPACE_FETCHES, Shares.FETCHES, "fetches");
  }

  @Test
  void listingsThatWaitHoldUpNoRows() throws Exception {
    try (FakePort fake = new FakePort()) {
      for (int i = 0; i < Shares.FETCHES; i++) {
        fake.signIn("acme").send(frame(fetch(TOperationType.GET_COLUMNS, 0)));
      }
      await().until(() -> fake.held.get() == Shares.FETCHES);

      assertThat(fake.signIn("acme").ask(fetch(1))).isEqualTo("x");
    }
  }

  @Test
  void onlyAFewLargeRequestsAreOnTheHeapAtOnce() throws Exception {
    int size = Calls.MAX_REQUEST_BYTES;
    assertRoomIsShared(
        execute("hold" + "x".repeat(size - execute("hold").length)),
        Shares.WORKSPACE_REQUEST_BYTES / size,
        Shares.REQUEST_BYTES / size,
        "large requests");
  }

  @Test
  void aStopRefusesNewClientsAndLetsACallFinish() throws Exception {
    try (FakePort fake = new FakePort()) {
      int port = fake.port.port();
      RawClient idle = fake.signIn("acme");
      RawClient busy = fake.signIn("acme");
      busy.send(frame(execute("hold")));
      await().until(() -> fake.held.get() == 1);

      fake.port.stopAccepting();
      CompletableFuture<Void> stopped =
          CompletableFuture.runAsync(
              () -> {
                fake.port.awaitQuiet(LONG);
                fake.port.close();
              });

      await()
          .pollDelay(SHORT)
          .untilAsserted(
              () ->
                  assertThatThrownBy(() -> new RawClient(port).close())
                      .isInstanceOf(ConnectException.class));
      fake.release.countDown();
      assertThat(busy.reply()).isEqualTo("hold");
      stopped.get(20, TimeUnit.SECONDS);
      assertThat(fake.openSessions).hasValue(0);
      assertThat(idle.isCut()).isTrue();
    }
  }

  /** Fills one workspace's room with held calls, and then the worker's. */
  private static void assertRoomIsShared(byte[] held, int forWorkspace, int inAll, String what)
      throws Exception {
    try (FakePort fake = new FakePort(new Times(LONG, LONG, LONG, SHORT))) {
      List<RawClient> holders = new ArrayList<>();
      for (int i = 0; i < inAll; i++) {
        if (i == forWorkspace) {
          assertThat(fake.signIn("w0").ask(held)).contains("busy with other " + what);
        }
        holders.add(fake.signIn("w" + i / forWorkspace));
        holders.get(i).send(frame(held));
        await().pollInterval(Duration.ofMillis(10)).until(() -> fake.held.get() == holders.size());
      }
      RawClient late = fake.signIn("late");
      assertThat(late.ask(held)).contains("busy with other " + what);
      assertThat(late.ask(execute("small"))).isEqualTo("small");

      fake.release.countDown();
      for (RawClient holder : holders) {
        assertThat(holder.reply().startsWith("error")).isFalse();
      }
      assertThat(late.ask(held).startsWith("error")).isFalse();
    }
  }

  private static void assertTrickleIsCut(RawClient client) {
    await()
        .untilAsserted(
            () -> assertThatIOException().isThrownBy(() -> client.send(new byte[] {'x'})));
  }
}
