package io.junction.client;

import static io.junction.client.Samples.ID;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.fasterxml.jackson.databind.JsonNode;
import io.junction.client.FakeServer.Reply;
import io.junction.contract.Coded;
import io.junction.contract.ErrorCode;
import io.junction.contract.Json;
import io.junction.contract.JunctionException;
import io.junction.contract.Outcome;
import io.junction.contract.Statement;
import io.junction.contract.StatementPage;
import io.junction.contract.StatementRequest;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Timeout(60)
class JunctionClientTest {
  private static final StatementRequest INSERT = StatementRequest.of("INSERT INTO t VALUES (:n)");
  private static final Reply AWAY = Reply.refusal(ErrorCode.UNAVAILABLE, "Temporal is away.");
  private static final Reply PROXY = new Reply(502, "<html>Bad Gateway</html>", null);

  @AutoClose private final FakeServer server = new FakeServer();
  private final JunctionClient client = JunctionClient.create(server.url(), "secret");

  @Test
  void submitSendsTheRequestWithItsKeyUserAndWorkspace() {
    server.answer(Samples.committed(ID));

    Statement answer =
        client
            .asUser("Zoë +1\r\nX: y")
            .inWorkspace("東")
            .submit(INSERT.withParameters(Map.of("n", 7L)), "k 1", Duration.ofSeconds(5));

    assertThat(answer.snapshotId()).isEqualTo(Samples.SNAPSHOT);
    FakeServer.Request sent = server.last();
    assertThat(sent.line()).isEqualTo("POST /v1/statements");
    assertThat(sent.header("Authorization")).isEqualTo("Bearer secret");
    assertThat(sent.header("Idempotency-Key")).isEqualTo("k 1");
    assertThat(sent.header("Junction-User")).isEqualTo("Zo%C3%AB%20%2B1%0D%0AX%3A%20y");
    assertThat(sent.header("Junction-Workspace")).isEqualTo("%E6%9D%B1");
    assertThat(sent.json().path("wait_seconds").asInt()).isEqualTo(5);
    assertThat(Json.read(sent.body(), StatementRequest.class))
        .isEqualTo(INSERT.withParameters(Map.of("n", 7L)));
  }

  @Test
  void submitSendsOnlyOnce() {
    server.answer(PROXY);

    assertThat(failure(() -> client.submit(INSERT, null, Duration.ZERO)).code())
        .isEqualTo(ErrorCode.UNAVAILABLE);
    assertThat(server.requests()).hasSize(1);
  }

  @Test
  void runSendsAgainWithOneKeyWheneverItIsUnsure() {
    server.answer(
        Reply.DROP,
        AWAY,
        PROXY,
        Reply.refusal(ErrorCode.BUSY, "Full.").retryAfter(0),
        new Reply(200, "{}", null),
        Samples.committed(ID));

    assertThat(client.run("INSERT INTO t VALUES (1)").outcome()).isEqualTo(Outcome.COMMITTED);

    String key = server.last().header("Idempotency-Key");
    assertThat(key).isNotBlank();
    assertThat(server.requests()).hasSize(6).allMatch(r -> key.equals(r.header("Idempotency-Key")));
  }

  @Test
  void runFollowsAnAcceptedStatementByItsIdAndKeepsReplayed() {
    server.answer(Samples.running(ID).asReplay(), AWAY, Samples.running(ID), Samples.committed(ID));

    assertThat(client.run(INSERT, "k")).isEqualTo(Samples.committed(ID).asReplay());
    assertThat(server.lines().subList(1, 4))
        .containsOnly("GET /v1/statements/" + ID + "?wait_seconds=30");
  }

  @Test
  void runNamesTheKeyWhenPatienceRunsOut() {
    server.otherwise(request -> AWAY);

    JunctionException e =
        failure(() -> client.withPatience(Duration.ofMillis(300)).run("DROP TABLE t"));

    assertThat(e.code()).isEqualTo(ErrorCode.UNAVAILABLE);
    assertThat(e.detail()).contains("Temporal is away.", server.last().header("Idempotency-Key"));
  }

  @Test
  void aRetryAfterBeyondPatienceIsNotCutShort() {
    server.answer(Reply.refusal(ErrorCode.BUSY, "Full.").retryAfter(3600), Samples.committed(ID));

    assertThat(failure(() -> client.run(INSERT, "k")).code()).isEqualTo(ErrorCode.UNAVAILABLE);
    assertThat(server.requests()).hasSize(1);
  }

  @Test
  void aRefusalIsThrownWithItsCodeAndNotSentAgain() {
    server.answer(Reply.refusal(ErrorCode.IDEMPOTENCY_CONFLICT, "Use a new key."));

    JunctionException e = failure(() -> client.run(INSERT, "k"));

    assertThat(e.code()).isEqualTo(ErrorCode.IDEMPOTENCY_CONFLICT);
    assertThat(e.detail()).isEqualTo("Use a new key.");
    assertThat(server.requests()).hasSize(1);
  }

  @Test
  void aTokenRevokedMidWriteIsNotReportedAsARefusal() {
    Reply revoked = Reply.refusal(ErrorCode.UNAUTHENTICATED, "No valid token.");
    server.answer(Reply.DROP, revoked, Samples.running(ID), revoked);

    assertThat(failure(() -> client.run(INSERT, "k")).refusal()).isFalse();
    assertThat(failure(() -> client.run(INSERT, "k")).refusal()).isFalse();
    assertThat(server.requests()).hasSize(4);
  }

  @Test
  void aCodeFromANewerServerIsStillARefusal() {
    server.answer(new Reply(403, "{\"code\": \"over-quota\", \"detail\": \"Too much.\"}", null));

    JunctionException e = failure(() -> client.run(INSERT, "k"));

    assertThat(e.refusal()).isTrue();
    assertThat(e.detail()).isEqualTo("Too much. (over-quota)");
  }

  @Test
  void valuesFromANewerServerAreReadAsUnrecognized() {
    String answer =
        """
        {"id": "%s", "state": "parked", "step": "audit", "outcome": "merged", "warnings": [],
         "waiting": {"reason": "moon", "detail": "Full."}, "proof": {"kind": "oath"},
         "error": {"code": "over-quota", "message": "Too much."}}
        """
            .formatted(ID);
    server.answer(new Reply(200, answer, null));

    Statement s = client.run(INSERT, "k");

    assertThat(
            List.<Coded>of(
                s.state(),
                s.step(),
                s.outcome(),
                s.waiting().reason(),
                s.proof().kind(),
                s.error().code()))
        .allMatch(value -> value.name().equals("UNRECOGNIZED"));
    assertThat(failure(s::orThrow).refusal()).isFalse();
  }

  @Test
  void aTransactionThrowsAFailedStatementAndRollsBack() {
    server.answer(Samples.running(ID), Samples.failed(ID, "By zero."), Samples.cancelled(ID));

    JunctionException e = failure(this::insertInTransaction);

    assertThat(e.detail()).isEqualTo("By zero.");
    assertThat(server.requests().get(1).json().path("transaction").asText())
        .isEqualTo(ID.toString());
    assertThat(server.lines()).hasSize(3).last().asString().contains(ID + "/rollback");
  }

  @Test
  void aTransactionThatHasCommittedIsNotRolledBack() {
    server.answer(
        Samples.running(ID), Samples.staged(), Samples.running(ID), Samples.committed(ID));

    assertThat(insertInTransaction().outcome()).isEqualTo(Outcome.COMMITTED);
    assertThat(server.lines()).hasSize(4).noneMatch(line -> line.contains("rollback"));
  }

  @Test
  void aBlockThatIsRunAgainDoesNotStageAWriteTwice() {
    Supplier<Transaction> open =
        () -> client.transactions().open(StatementRequest.begin(null), "k");
    server.answer(
        Samples.running(ID),
        Samples.staged(),
        Samples.running(ID).asReplay(),
        Samples.staged(),
        Samples.transaction("\"state\": \"running\"").asReplay());

    open.get().run("INSERT INTO t VALUES (1)");
    open.get().run("INSERT INTO t VALUES (1)");

    assertThat(assertThrows(JunctionException.class, open::get).code())
        .isEqualTo(ErrorCode.CONFLICT);
    assertThat(server.requests())
        .map(request -> request.header("Idempotency-Key"))
        .containsExactly("k", ID + "/1", "k", ID + "/1", "k");
  }

  private Statement insertInTransaction() {
    try (Transaction tx = client.transactions().open()) {
      tx.run("INSERT INTO t VALUES (1)");
      return tx.commit();
    }
  }

  static Stream<String> badKeys() {
    return Stream.of("", "é", "a\nb", " a", "a ", "k".repeat(256));
  }

  @ParameterizedTest
  @MethodSource("badKeys")
  void aBadKeyIsRefusedBeforeAnythingIsSent(String key) {
    assertThat(failure(() -> client.run(INSERT, key)).detail())
        .contains("1 to 255 printable ASCII");
    assertThat(server.requests()).isEmpty();
  }

  @Test
  void namesAndTokensThatAHeaderWouldChangeAreRefused() {
    assertThat(failure(() -> client.asUser("")).detail()).contains("empty");
    assertThat(failure(() -> client.asUser("a" + (char) 0xD800)).detail()).contains("surrogate");
    assertThat(failure(() -> JunctionClient.create(server.url(), "top\nsecret")).detail())
        .contains("token")
        .doesNotContain("secret");
  }

  @Test
  void rowsFetchesAPageOnlyWhenItIsReached() {
    server.answer(AWAY, Samples.page("[]", "/v1/r?page=3"), Samples.page("[[\"2\", \"b\"]]", null));
    Iterator<List<JsonNode>> rows =
        client.rows(Samples.query(Samples.page("[[\"1\", \"a\"]]", "/v1/r?page=2"))).iterator();

    assertThat(rows.next().get(1).asText()).isEqualTo("a");
    assertThat(server.requests()).isEmpty();
    assertThat(rows.next().get(1).asText()).isEqualTo("b");
    assertThat(rows.hasNext()).isFalse();
    assertThat(server.last().line()).isEqualTo("GET /v1/r?page=3");
  }

  @Test
  void aLinkToAnotherServerIsNotFollowed() {
    try (FakeServer other = new FakeServer()) {
      Statement query = Samples.query(Samples.page("[]", "@" + other.url().getAuthority() + "/"));

      assertThat(failure(() -> client.rows(query).toList()).detail()).contains("not a path");
      assertThat(other.requests()).isEmpty();
    }
  }

  @Test
  void historyFollowsLinksUpToItsLimit() {
    List<Statement> two = List.of(Samples.committed(ID), Samples.running(ID));
    server.answer(
        new StatementPage(two, "/v1/statements?after=2"),
        new StatementPage(two, "/v1/statements?after=4"));

    HistoryFilter filter =
        HistoryFilter.ALL.withTable("a b&c").withOutcome(Outcome.NO_OP).withLimit(3);

    assertThat(client.history(filter).toList()).hasSize(3);
    assertThat(server.lines())
        .containsExactly(
            "GET /v1/statements?table=a%20b%26c&outcome=no_op&limit=3",
            "GET /v1/statements?after=2");
  }

  private static JunctionException failure(Supplier<?> call) {
    return assertThrows(JunctionException.class, call::get);
  }
}
