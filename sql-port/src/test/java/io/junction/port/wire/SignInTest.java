package io.junction.port.wire;

import static io.junction.port.wire.RawClient.sasl;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.junction.ledger.access.Secret;
import io.junction.port.Credentials;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.security.auth.callback.CallbackHandler;
import javax.security.auth.callback.NameCallback;
import javax.security.auth.callback.PasswordCallback;
import org.apache.hive.service.rpc.thrift.TCLIService;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TSaslClientTransport;
import org.apache.thrift.transport.TSocket;
import org.apache.thrift.transport.TTransport;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class SignInTest {
  private static final byte[] START = sasl(1, "PLAIN".getBytes(UTF_8));

  @AutoClose private final FakePort fake = new FakePort();

  SignInTest() throws IOException {}

  @Test
  void thriftsOwnClientSignsInAndCalls() throws Exception {
    CallbackHandler answers =
        questions -> {
          ((NameCallback) questions[0]).setName("Añá");
          ((PasswordCallback) questions[1]).setPassword("acme".toCharArray());
        };
    TSocket socket = new TSocket("127.0.0.1", fake.port.port(), 20_000);
    try (TTransport transport =
        new TSaslClientTransport("PLAIN", null, null, null, Map.of(), answers, socket)) {
      transport.open();
      TCLIService.Client client = new TCLIService.Client(new TBinaryProtocol(transport));

      for (String sql : List.of("SELECT 'é😀'", "x".repeat(1 << 20), "")) {
        assertThat(client.ExecuteStatement(RawClient.statement(sql)).getStatus().getErrorMessage())
            .isEqualTo(sql);
      }
      assertThat(fake.signIns).containsExactly(new Credentials("Añá", new Secret("acme")));
      assertThat(fake.connections()).isOne();
    }
    await().until(() -> fake.connections() == 0 && fake.openSessions.get() == 0);
  }

  @Test
  void aRefusedClientLearnsWhyAndMakesNoCall() throws Exception {
    RawClient client = fake.connect();
    client.send(START);
    client.send(sasl(2, "\0ana\0wrong".getBytes(UTF_8)));
    client.send(RawClient.frame(RawClient.execute("hold")));

    assertThat(client.saslAnswer()).startsWith("refused: The token is not known");
    assertThat(client.in.read()).isEqualTo(-1);
    assertThat(fake.held).hasValue(0);
    assertThat(fake.refusals(Refusal.SIGN_IN)).isOne();
  }

  @Test
  void anUnexpectedFailureIsNamedOnlyByItsId() throws IOException {
    assertThat(fake.connect().signIn("\0ana\0bug"))
        .contains("Report error id")
        .doesNotContain("private");
  }

  static Stream<Arguments> malformed() {
    return Stream.of(
        arguments(List.of(sasl(1, "GSSAPI".getBytes(UTF_8))), "mechanism is not PLAIN"),
        arguments(List.of(new byte[] {1, 127, -1, -1, -1}), "over 16 KiB"),
        arguments(List.of(START, new byte[] {2, -1, -1, -1, -1}), "over 16 KiB"),
        arguments(List.of(START, new byte[] {2, 0, 0, 64, 1}), "over 16 KiB"),
        arguments(List.of(new byte[] {22, 3, 1, 2, 0}), "did not start SASL"),
        arguments(List.of(START, START), "no user name and password"),
        arguments(List.of(START, sasl(2, "acme".getBytes(UTF_8))), "PLAIN's format"),
        arguments(List.of(START, sasl(2, "bo\0ana\0acme".getBytes(UTF_8))), "differs"),
        arguments(List.of(START, sasl(2, new byte[] {0, -1, 0, 'a'})), "not UTF-8"));
  }

  @ParameterizedTest
  @MethodSource("malformed")
  void aMalformedNegotiationIsRefusedWithItsFault(List<byte[]> messages, String fault)
      throws IOException {
    RawClient client = fake.connect();
    for (byte[] message : messages) {
      client.send(message);
    }

    assertThat(client.saslAnswer()).startsWith("refused").contains(fault);
    assertThat(client.in.read()).isEqualTo(-1);
    assertThat(fake.signIns).isEmpty();
  }

  @Test
  void aClientWithoutSaslGetsAThriftError() throws Exception {
    try (TSocket socket = new TSocket("127.0.0.1", fake.port.port(), 20_000)) {
      socket.open();
      TCLIService.Client client = new TCLIService.Client(new TBinaryProtocol(socket));

      assertThatThrownBy(() -> client.ExecuteStatement(RawClient.statement("SELECT 1")))
          .isInstanceOf(TApplicationException.class)
          .hasMessageContaining("SASL PLAIN");
    }
  }

  @Test
  void anHttpClientGetsAnHttpError() throws IOException {
    RawClient client = fake.connect();
    client.send("POST /cliservice HTTP/1.1\r\nHost: localhost\r\n\r\n".getBytes(UTF_8));

    assertThat(new String(client.in.readAllBytes(), UTF_8))
        .startsWith("HTTP/1.1 400")
        .contains("SASL PLAIN");
    assertThat(fake.refusals(Refusal.MALFORMED)).isOne();
  }

  @Test
  void silentStrangersMakeWayAndTakeNoThread() throws Exception {
    RawClient member = fake.signIn("acme");
    assertThat(member.ask(RawClient.execute("before"))).isEqualTo("before");
    RawClient first = fake.connect();
    // So that the port has seen it before the others.
    assertThat(fake.signIn("acme").ask(RawClient.execute("between"))).isEqualTo("between");
    int threads = Thread.activeCount();
    for (int i = 0; i < Reception.MAX_STRANGERS; i++) {
      fake.connect();
    }

    assertThat(first.isCut()).isTrue();
    assertThat(Thread.activeCount()).isLessThan(threads + 50);
    assertThat(member.ask(RawClient.execute("after"))).isEqualTo("after");
    assertThat(fake.signIn("acme").ask(RawClient.execute("new"))).isEqualTo("new");
  }
}
