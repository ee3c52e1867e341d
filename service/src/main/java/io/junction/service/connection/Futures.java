package io.junction.service.connection;

import java.util.concurrent.CompletionException;

/** Takes failures out of the wrapper in which a future holds them. */
final class Futures {
  private Futures() {}

  static Throwable causeOf(Throwable failure) {
    return failure instanceof CompletionException && failure.getCause() != null
        ? failure.getCause()
        : failure;
  }
}
