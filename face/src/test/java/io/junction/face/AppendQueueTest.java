package io.junction.face;

import static org.assertj.core.api.Assertions.assertThat;

import io.junction.face.AppendQueue.Append;
import java.time.Duration;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(30)
class AppendQueueTest {
  private static final Duration NEVER = Duration.ofHours(1);
  private static final Duration SOON = Duration.ofMillis(100);

  private final UUID table = UUID.randomUUID();
  private final Append first = new Append(UUID.randomUUID(), 1);
  private final Append second = new Append(UUID.randomUUID(), 1);
  private final Append third = new Append(UUID.randomUUID(), 1);
  private final Set<Append> ended = ConcurrentHashMap.newKeySet();
  private final BlockingQueue<Append> waitedFor = new LinkedBlockingQueue<>();

  @Test
  void appendsCommitInTheOrderInWhichTheyBecameReady() throws Exception {
    AppendQueue queue = queue(NEVER, NEVER);
    ready(queue, first, table).get();
    CompletableFuture<Void> next = ready(queue, second, table);
    awaitSomeoneBehind(first);
    CompletableFuture<Void> last = ready(queue, third, table);
    awaitSomeoneBehind(second);
    assertThat(next).isNotDone();

    queue.afterCommit(first);
    next.get();
    waitedFor.clear();
    awaitSomeoneBehind(second);
    assertThat(last).isNotDone();

    queue.afterCommit(second);
    last.get();
  }

  @Test
  void planningAnotherTableAndTheHolderItselfDoNotWait() throws Exception {
    AppendQueue queue = queue(NEVER, NEVER);
    ready(queue, first, table).get();

    queue.beforeLoad(first, table);
    queue.beforeLoad(second, table);
    ready(queue, third, UUID.randomUUID()).get();

    assertThat(waitedFor).isEmpty();
  }

  @Test
  void anAppendThatEndedElsewhereHoldsNobodyUp() throws Exception {
    AppendQueue queue = queue(NEVER, NEVER);
    ready(queue, first, table).get();
    CompletableFuture<Void> next = ready(queue, second, table);
    awaitSomeoneBehind(first);

    ended.add(first);

    assertThat(next).succeedsWithin(Duration.ofSeconds(20));
  }

  @Test
  void eitherLimitEndsTheWaitBehindAStalledAppend() throws Exception {
    for (AppendQueue queue : new AppendQueue[] {queue(SOON, NEVER), queue(NEVER, SOON)}) {
      ready(queue, first, table).get();

      assertThat(ready(queue, second, table)).succeedsWithin(Duration.ofSeconds(10));
    }
  }

  private AppendQueue queue(Duration longestHold, Duration longestWait) {
    return new AppendQueue(
        longestHold, longestWait, append -> waitedFor.add(append) && !ended.contains(append));
  }

  /** Loads the table to plan, and again to commit. */
  private static CompletableFuture<Void> ready(AppendQueue queue, Append append, UUID table) {
    queue.beforeLoad(append, table);
    return CompletableFuture.runAsync(
        () -> queue.beforeLoad(append, table), work -> new Thread(work).start());
  }

  private void awaitSomeoneBehind(Append append) throws InterruptedException {
    Append seen;
    do {
      seen = waitedFor.take();
    } while (!seen.equals(append));
  }
}
