package io.junction.local.faults;

import java.net.URI;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Faults to inject into HTTP traffic, and the proxies that inject them. A request gets the oldest
 * fault that wants it.
 *
 * <pre>{@code
 * URI viaProxy = faults.proxyTo(face);
 * Fault lost = faults.once(Match.commit("orders"), FaultAction.dropReply());
 * }</pre>
 */
public final class Faults implements AutoCloseable {
  private final List<Fault> rules;
  private final List<FaultProxy> proxies;
  private final Match scope;
  private final List<Fault> own = new CopyOnWriteArrayList<>();

  public Faults() {
    this(new CopyOnWriteArrayList<>(), new CopyOnWriteArrayList<>(), Match.any());
  }

  private Faults(List<Fault> rules, List<FaultProxy> proxies, Match scope) {
    this.rules = rules;
    this.proxies = proxies;
    this.scope = scope;
  }

  /** Starts a proxy on loopback and gives its address. All proxies obey the same faults. */
  public URI proxyTo(URI target) {
    FaultProxy proxy = new FaultProxy(target, this::reserve);
    proxy.listen();
    proxies.add(proxy);
    return proxy.address();
  }

  /** The same proxies, with faults that apply only to requests that also have this match. */
  public Faults within(Match narrower) {
    return new Faults(rules, proxies, scope.and(narrower));
  }

  public Fault once(Match match, FaultAction action) {
    return times(1, match, action);
  }

  public Fault always(Match match, FaultAction action) {
    return times(Integer.MAX_VALUE, match, action);
  }

  public Fault times(int times, Match match, FaultAction action) {
    if (times < 1) {
      throw new IllegalArgumentException("A fault fires at least once, not " + times + " times.");
    }
    Fault fault = new Fault(times, match.and(scope), action);
    own.add(fault);
    rules.add(fault);
    return fault;
  }

  /** Closes every connection and refuses new ones, whatever the scope. */
  public void down() {
    proxies.forEach(FaultProxy::stopListening);
  }

  public void up() {
    proxies.forEach(FaultProxy::listen);
  }

  /** Removes all faults, releases what they hold, and brings the proxies up. */
  public void clear() {
    remove(rules);
    up();
  }

  /** Removes only the faults that were added through this object, and releases what they hold. */
  public void clearOwn() {
    remove(own);
  }

  /** Stops the proxies. What is still held is never forwarded. */
  @Override
  public void close() {
    proxies.forEach(FaultProxy::close);
  }

  private Optional<Fault> reserve(Request request) {
    return rules.stream().filter(fault -> fault.reserve(request)).findFirst();
  }

  private void remove(List<Fault> faults) {
    for (Fault fault : List.copyOf(faults)) {
      own.remove(fault);
      rules.remove(fault);
      fault.cancel();
      fault.release();
    }
  }
}
