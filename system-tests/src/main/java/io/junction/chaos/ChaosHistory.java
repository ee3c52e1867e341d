package io.junction.chaos;

import io.junction.contract.Json;
import io.junction.contract.Text;
import java.io.BufferedWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.function.Uncheck;

/** What clients sent and were told, and what the nemesis did. Each event is also a line of JSON. */
final class ChaosHistory implements AutoCloseable {
  private record Line(Instant at, String event, Object detail) {}

  private record Resend(int write, String why) {}

  private record Lifted(String fault, String detail) {}

  private final BufferedWriter file;
  private final List<Write> sent = new ArrayList<>();
  private final List<Answer> answers = new ArrayList<>();
  private final List<Readers.Reading> readings = new ArrayList<>();
  private final Map<FaultKind, Integer> fired = new EnumMap<>(FaultKind.class);
  private Instant lastFaultLifted = Instant.now();
  private int resends;
  private int failedReads;

  ChaosHistory(Path path) throws IOException {
    file = Files.newBufferedWriter(path);
  }

  synchronized void sending(Write write) {
    sent.add(write);
    log("sending", write);
  }

  synchronized void resending(Write write, String why) {
    resends++;
    log("resending", new Resend(write.id(), Text.shorten(why, 300)));
  }

  synchronized void told(Answer answer) {
    answers.add(answer);
    log("told", answer);
  }

  synchronized void read(Readers.Reading reading) {
    readings.add(reading);
    log("read", reading);
  }

  synchronized void readFailed(String why) {
    failedReads++;
    log("read failed", Text.shorten(why, 300));
  }

  synchronized void injecting(FaultKind kind) {
    log("striking", kind.code());
  }

  /** A fault that took effect is over. */
  synchronized void lifted(FaultKind kind, String detail) {
    fired.merge(kind, 1, Integer::sum);
    lastFaultLifted = Instant.now();
    log("lifted", new Lifted(kind.code(), detail));
  }

  synchronized void missed(FaultKind kind) {
    log("missed", kind.code());
  }

  synchronized List<Write> sent() {
    return List.copyOf(sent);
  }

  /** Oldest first. A write that was sent again can have several. */
  synchronized List<Answer> answers() {
    return List.copyOf(answers);
  }

  synchronized List<Readers.Reading> readings() {
    return List.copyOf(readings);
  }

  synchronized int failedReads() {
    return failedReads;
  }

  synchronized Map<FaultKind, Integer> fired() {
    return new EnumMap<>(fired);
  }

  synchronized Instant lastFaultLifted() {
    return lastFaultLifted;
  }

  synchronized int resends() {
    return resends;
  }

  @Override
  public synchronized void close() throws IOException {
    file.close();
  }

  private void log(String event, Object detail) {
    Uncheck.run(
        () -> file.append(Json.write(new Line(Instant.now(), event, detail)) + "\n").flush());
  }
}
