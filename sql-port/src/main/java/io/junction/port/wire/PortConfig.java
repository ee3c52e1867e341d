package io.junction.port.wire;

import java.time.Duration;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * Where the SQL port listens, and what its clients may take.
 *
 * @param tls null for none
 * @param connections those that have signed in, of all workspaces
 */
public record PortConfig(
    String host,
    int port,
    @Nullable SSLContext tls,
    int connections,
    int workspaceConnections,
    Times times) {

  /**
   * How long each step may take as a whole, so that a trickle of bytes extends none.
   *
   * @param signIn from connecting to having signed in
   * @param idle from a reply to the next request
   * @param transfer to send a request, and as long to take a reply
   * @param room that a large request or a fetch waits for its part of the heap
   */
  public record Times(Duration signIn, Duration idle, Duration transfer, Duration room) {
    public static Times withIdle(Duration idle) {
      return new Times(
          Duration.ofSeconds(10), idle, Duration.ofSeconds(60), Duration.ofSeconds(30));
    }
  }
}
