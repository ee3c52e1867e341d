package io.junction.simulation;

import io.junction.ledger.index.Dataset;
import io.junction.ledger.operation.CommitQueue;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;

/** The queues of commits in memory. */
final class MemoryCommitQueue implements CommitQueue {
  private record Place(UUID datasetId, String writer) {}

  /** Until when each place is held, oldest first. */
  private final Map<Place, Long> places = new LinkedHashMap<>();

  private final Nemesis nemesis;
  private final Scheduler scheduler;

  MemoryCommitQueue(Nemesis nemesis, Scheduler scheduler) {
    this.nemesis = nemesis;
    this.scheduler = scheduler;
  }

  @Override
  public boolean isEmpty(Dataset table) {
    nemesis.step();
    places.values().removeIf(until -> until <= scheduler.millis());
    return places.keySet().stream().noneMatch(place -> place.datasetId().equals(table.id()));
  }

  @Override
  public boolean join(Dataset table, String writer) {
    nemesis.step();
    places.values().removeIf(until -> until <= scheduler.millis());
    Place own = new Place(table.id(), writer);
    places.put(own, scheduler.millis() + LIFETIME.toMillis());
    return places.keySet().stream()
        .takeWhile(place -> !place.equals(own))
        .noneMatch(place -> place.datasetId().equals(table.id()));
  }

  @Override
  public void leave(Dataset table, String writer) {
    places.remove(new Place(table.id(), writer));
  }
}
