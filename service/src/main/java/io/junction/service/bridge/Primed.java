package io.junction.service.bridge;

import io.junction.ledger.access.Secret;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Sessions that wait for a statement, each under its credential. The oldest makes room. */
final class Primed<S> {
  private record Waiting<S>(Home home, S session) {}

  private final int most;
  private final Consumer<S> discard;
  private final Map<Secret, Waiting<S>> waiting = new LinkedHashMap<>();
  private final Set<Secret> promised = new HashSet<>();

  Primed(int most, Consumer<S> discard) {
    this.most = most;
    this.discard = discard;
  }

  synchronized void add(Home home, Secret credential, S session) {
    waiting.put(credential, new Waiting<>(home, session));
    if (waiting.size() > most) {
      take(waiting.keySet().iterator().next()).ifPresent(discard);
    }
  }

  /** Gives out each credential once. Its session stays until it is taken or has to make room. */
  synchronized Optional<Secret> promise(Home home) {
    for (Map.Entry<Secret, Waiting<S>> each : waiting.entrySet()) {
      if (each.getValue().home().equals(home) && promised.add(each.getKey())) {
        return Optional.of(each.getKey());
      }
    }
    return Optional.empty();
  }

  synchronized Optional<S> take(Secret credential) {
    promised.remove(credential);
    return Optional.ofNullable(waiting.remove(credential)).map(Waiting::session);
  }

  synchronized void clear() {
    List.copyOf(waiting.keySet()).forEach(credential -> take(credential).ifPresent(discard));
  }
}
