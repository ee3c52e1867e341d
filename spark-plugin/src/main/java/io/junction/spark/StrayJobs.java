package io.junction.spark;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.function.IntConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.scheduler.SparkListenerJobEnd;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.apache.spark.sql.connect.service.SparkListenerConnectSessionClosed;

/**
 * Cancels every job of a Junction session that has closed. Spark cancels only the jobs that run
 * when it interrupts a statement. Other threads prepare the next stages, and a job that they submit
 * afterwards would run to its end, where no client can reach it.
 *
 * <p>Spark delivers a listener's events on one thread.
 */
final class StrayJobs extends SparkListener {
  static final int REMEMBERED_SESSIONS = 10_000;

  private static final String USER = "junction";
  private static final Pattern TAG =
      Pattern.compile("SparkConnect_OperationTag_User_" + USER + "_Session_([0-9a-f-]{36})_");

  private final IntConsumer cancel;
  private final Map<Integer, String> sessionOfJob = new HashMap<>();
  private final Set<String> closed = new LinkedHashSet<>();

  StrayJobs(IntConsumer cancel) {
    this.cancel = cancel;
  }

  @Override
  public void onJobStart(SparkListenerJobStart job) {
    Properties properties = job.properties();
    Matcher tag =
        TAG.matcher(properties == null ? "" : properties.getProperty("spark.job.tags", ""));
    if (!tag.find()) {
      return;
    }
    if (closed.contains(tag.group(1))) {
      cancel.accept(job.jobId());
    } else {
      sessionOfJob.put(job.jobId(), tag.group(1));
    }
  }

  @Override
  public void onJobEnd(SparkListenerJobEnd job) {
    sessionOfJob.remove(job.jobId());
  }

  @Override
  public void onOtherEvent(SparkListenerEvent event) {
    if (event instanceof SparkListenerConnectSessionClosed end && end.userId().equals(USER)) {
      remember(end.sessionId());
      sessionOfJob.forEach(
          (job, session) -> {
            if (session.equals(end.sessionId())) {
              cancel.accept(job);
            }
          });
      // Spark drops events when its queue is full, so a job's end may never be heard.
      sessionOfJob.values().removeIf(end.sessionId()::equals);
    }
  }

  private void remember(String session) {
    closed.add(session);
    if (closed.size() > REMEMBERED_SESSIONS) {
      closed.remove(closed.iterator().next());
    }
  }
}
