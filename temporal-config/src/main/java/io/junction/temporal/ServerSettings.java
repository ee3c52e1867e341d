package io.junction.temporal;

import java.util.List;

/** What Junction asks of a Temporal server's dynamic configuration. */
public final class ServerSettings {
  private ServerSettings() {}

  /** As {@code key=value}. They shorten a write; no guarantee depends on them. */
  public static List<String> dynamicConfig() {
    return List.of(
        // At the default of 20 polls a second, each task waits tens of milliseconds for dispatch.
        "history.transferProcessorMaxPollRPS=1000",
        "system.enableActivityEagerExecution=true",
        // A restarted server redoes the tasks since these marks, and a deletion waits for them.
        "history.transferProcessorUpdateAckInterval=\"2s\"",
        "history.visibilityProcessorUpdateAckInterval=\"2s\"");
  }
}
