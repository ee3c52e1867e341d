package io.junction.engine.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.junction.ledger.access.Secret;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class WarmPoolTest {
  private static final SessionDefaults WRITING =
      new SessionDefaults(Secret.Kind.ATTEMPT, "main", "default");

  private final List<String> discarded = new ArrayList<>();
  private final WarmPool<String> warm = new WarmPool<>(2, discarded::add);

  @Test
  void aCredentialAndItsSessionGoToOneStatement() {
    Secret credential = add("only");

    assertThat(warm.reserve(WRITING)).contains(credential);
    assertThat(warm.reserve(WRITING)).isEmpty();
    assertThat(warm.take(credential)).contains("only");
    assertThat(warm.take(credential)).isEmpty();
    assertThat(warm.reserve(WRITING)).isEmpty();
  }

  @Test
  void aStatementWithOtherDefaultsGetsNone() {
    add("only");

    assertThat(warm.reserve(new SessionDefaults(Secret.Kind.QUERY, "main", "default"))).isEmpty();
    assertThat(warm.reserve(new SessionDefaults(Secret.Kind.ATTEMPT, "other", "default")))
        .isEmpty();
    assertThat(warm.reserve(new SessionDefaults(Secret.Kind.ATTEMPT, "main", "other"))).isEmpty();
  }

  @Test
  void theOldestMakesRoomEvenIfItWasReserved() {
    Secret oldest = add("first");
    assertThat(warm.reserve(WRITING)).contains(oldest);
    add("second");
    add("third");

    assertThat(discarded).containsExactly("first");
    assertThat(warm.take(oldest)).isEmpty();
    warm.clear();
    assertThat(discarded).containsExactly("first", "second", "third");
  }

  private Secret add(String session) {
    Secret credential = Secret.mint(Secret.Kind.ATTEMPT);
    warm.add(WRITING, credential, session);
    return credential;
  }
}
