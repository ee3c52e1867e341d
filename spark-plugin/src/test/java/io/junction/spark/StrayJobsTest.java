package io.junction.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.UUID;
import org.apache.spark.scheduler.JobSucceeded$;
import org.apache.spark.scheduler.SparkListenerJobEnd;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.apache.spark.scheduler.StageInfo;
import org.apache.spark.sql.connect.service.ExecuteJobTag;
import org.apache.spark.sql.connect.service.SparkListenerConnectSessionClosed;
import org.junit.jupiter.api.Test;
import scala.collection.immutable.Map$;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

class StrayJobsTest {
  private static final Seq<StageInfo> NO_STAGES =
      CollectionConverters.asScala(List.<StageInfo>of()).toList();

  private final List<Integer> cancelled = new ArrayList<>();
  private final StrayJobs listener = new StrayJobs(cancelled::add);
  private final UUID session = UUID.randomUUID();

  @Test
  void cancelsTheJobsThatRunAtTheCloseOrStartAfterIt() {
    start(1, "junction", session);
    listener.onJobEnd(new SparkListenerJobEnd(1, 0, JobSucceeded$.MODULE$));
    start(2, "junction", session);
    assertThat(cancelled).isEmpty();

    close("junction", session);
    start(3, "junction", session);

    assertThat(cancelled).containsExactly(2, 3);
  }

  @Test
  void leavesOtherSessionsAndOtherUsersAlone() {
    UUID open = UUID.randomUUID();
    start(1, "junction", open);
    start(2, "analyst", session);
    close("junction", session);
    close("analyst", open);
    start(3, "junction", open);
    start(4, "analyst", session);
    listener.onJobStart(new SparkListenerJobStart(5, 0, NO_STAGES, null));

    assertThat(cancelled).isEmpty();
  }

  @Test
  void forgetsTheSessionThatClosedFirst() {
    UUID second = UUID.randomUUID();
    close("junction", session);
    close("junction", second);
    for (int i = 1; i < StrayJobs.REMEMBERED_SESSIONS; i++) {
      close("junction", UUID.randomUUID());
    }

    start(1, "junction", session);
    start(2, "junction", second);

    assertThat(cancelled).containsExactly(2);
  }

  private void start(int job, String user, UUID in) {
    Properties properties = new Properties();
    properties.setProperty(
        "spark.job.tags",
        "another," + ExecuteJobTag.apply(user, in.toString(), UUID.randomUUID().toString()));
    listener.onJobStart(new SparkListenerJobStart(job, 0, NO_STAGES, properties));
  }

  private void close(String user, UUID which) {
    listener.onOtherEvent(
        new SparkListenerConnectSessionClosed(which.toString(), user, 0, Map$.MODULE$.empty()));
  }
}
