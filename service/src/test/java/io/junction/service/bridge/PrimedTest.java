package io.junction.service.bridge;

import static org.assertj.core.api.Assertions.assertThat;

import io.junction.ledger.access.Secret;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class PrimedTest {
  private static final Home WRITING = new Home(Secret.Kind.ATTEMPT, "main", "default");

  private final List<String> discarded = new ArrayList<>();
  private final Primed<String> primed = new Primed<>(2, discarded::add);

  @Test
  void aCredentialAndItsSessionGoToOneStatement() {
    Secret credential = add("only");

    assertThat(primed.promise(WRITING)).contains(credential);
    assertThat(primed.promise(WRITING)).isEmpty();
    assertThat(primed.take(credential)).contains("only");
    assertThat(primed.take(credential)).isEmpty();
    assertThat(primed.promise(WRITING)).isEmpty();
  }

  @Test
  void aStatementWithAnotherHomeGetsNone() {
    add("only");

    assertThat(primed.promise(new Home(Secret.Kind.QUERY, "main", "default"))).isEmpty();
    assertThat(primed.promise(new Home(Secret.Kind.ATTEMPT, "other", "default"))).isEmpty();
    assertThat(primed.promise(new Home(Secret.Kind.ATTEMPT, "main", "other"))).isEmpty();
  }

  @Test
  void theOldestMakesRoomEvenIfItWasPromised() {
    Secret oldest = add("first");
    assertThat(primed.promise(WRITING)).contains(oldest);
    add("second");
    add("third");

    assertThat(discarded).containsExactly("first");
    assertThat(primed.take(oldest)).isEmpty();
    primed.clear();
    assertThat(discarded).containsExactly("first", "second", "third");
  }

  private Secret add(String session) {
    Secret credential = Secret.mint(Secret.Kind.ATTEMPT);
    primed.add(WRITING, credential, session);
    return credential;
  }
}
