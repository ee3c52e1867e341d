package io.junction.port.wire;

import static io.junction.port.wire.RawClient.call;
import static io.junction.port.wire.RawClient.execute;
import static io.junction.port.wire.RawClient.frame;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.hive.service.rpc.thrift.TExecuteStatementReq;
import org.apache.thrift.protocol.TField;
import org.apache.thrift.protocol.TList;
import org.apache.thrift.protocol.TMap;
import org.apache.thrift.protocol.TProtocol;
import org.apache.thrift.protocol.TType;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FramesTest {
  @AutoClose private final FakePort fake = new FakePort();
  private final RawClient client = fake.signIn("acme");

  FramesTest() throws IOException {}

  @Test
  void aRequestMayComeByteByByteOrWithTheNextOnes() throws Exception {
    for (byte one : frame(execute("slow"))) {
      client.send(new byte[] {one});
    }
    assertThat(client.reply()).isEqualTo("slow");

    ByteArrayOutputStream many = new ByteArrayOutputStream();
    for (int i = 0; i < 300; i++) {
      many.write(frame(execute("statement " + i)));
    }
    client.send(many.toByteArray());
    for (int i = 0; i < 300; i++) {
      assertThat(client.reply()).isEqualTo("statement " + i);
    }
  }

  @Test
  void aLongReplyArrivesWhole() throws Exception {
    assertThat(client.ask(RawClient.fetch(8 << 20)).length()).isEqualTo(8 << 20);
  }

  @Test
  void aRequestOverTheLimitIsRefusedByName() throws Exception {
    String longest = "x".repeat(Calls.MAX_REQUEST_BYTES - execute("").length);

    assertThat(client.ask(execute(longest)).length()).isEqualTo(longest.length());
    assertRefused(execute(longest + "x"), "over 5 MiB");
    assertThat(fake.refusals(Refusal.TOO_LARGE)).isOne();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, -1, Conversation.MAX_DISCARDED_BYTES + 1, Integer.MAX_VALUE})
  void aLengthThatNoRequestHasEndsTheConnection(int length) throws IOException {
    client.send(ByteBuffer.allocate(4).putInt(length).array());

    assertThat(client.isCut()).isTrue();
    await().until(() -> fake.connections() == 0 && fake.openSessions.get() == 0);
  }

  @ParameterizedTest
  @ValueSource(bytes = {TType.STRUCT, TType.LIST, TType.SET, TType.MAP})
  void deepNestingIsRefused(byte type) throws Exception {
    RawClient.Arguments nested =
        out -> {
          out.writeFieldBegin(new TField("", type, (short) 99));
          for (int i = 0; i < 200_000; i++) {
            switch (type) {
              case TType.STRUCT -> out.writeFieldBegin(new TField("", type, (short) 99));
              case TType.MAP -> out.writeMapBegin(new TMap(type, type, 1));
              default -> out.writeListBegin(new TList(type, 1));
            }
          }
        };

    assertRefused(call("ExecuteStatement", nested), "nested over 16");
    assertRefused(call("NoSuchCall", nested), "not binary Thrift");
  }

  @Test
  void aLargeMapIsRefused() throws Exception {
    TExecuteStatementReq request = RawClient.statement("settings");
    IntStream.range(0, 1_000).forEach(i -> request.putToConfOverlay("k" + i, ""));
    assertThat(client.ask(execute(request))).isEqualTo("settings");

    request.putToConfOverlay("one more", "");
    assertRefused(execute(request), "over 1000 elements");
  }

  @ParameterizedTest
  @ValueSource(ints = {-1, 99 << 20, Integer.MAX_VALUE})
  void aTextThatClaimsMoreThanItsRequestHasIsRefused(int length) throws Exception {
    byte[] request = execute("abcd");
    ByteBuffer.wrap(request).putInt(indexOf(request, "abcd") - 4, length);

    assertRefused(request, "");
    assertThat(fake.refusals(Refusal.MALFORMED)).isOne();
  }

  @Test
  void aTextThatIsNotUtf8IsRefusedAndNotMended() throws Exception {
    byte[] request = execute("abcd");
    request[indexOf(request, "abcd")] = (byte) 0xE9;

    assertRefused(request, "not UTF-8");
  }

  @Test
  void aRequestThatIsCutShortOrUnknownIsRefused() throws Exception {
    assertRefused(Arrays.copyOf(execute("abcd"), 40), "");
    assertRefused(call("NoSuchCall", TProtocol::writeFieldStop), "NoSuchCall");
  }

  @Test
  void aSessionsFailureKeepsItsDetail() throws Exception {
    assertThat(client.ask(call("GetInfo", TProtocol::writeFieldStop)))
        .startsWith("error")
        .doesNotContain("private");
  }

  @Test
  void damagedRequestsLeaveNothingBehind() throws Exception {
    Random random = new Random(1);
    for (int i = 0; i < 200; i++) {
      byte[] request = execute("SELECT 1");
      request[random.nextInt(request.length)] = (byte) random.nextInt();
      try (RawClient damaged = fake.signIn("workspace " + i)) {
        damaged.send(frame(request));
        damaged.isCut();
      }
    }

    assertThat(client.ask(execute("unharmed"))).isEqualTo("unharmed");
    await().until(() -> fake.connections() == 1 && fake.openSessions.get() == 1);
  }

  /** The connection is of use afterwards. */
  private void assertRefused(byte[] request, String why) throws Exception {
    assertThat(client.ask(request)).startsWith("error").contains(why);
    assertThat(client.ask(execute("next"))).isEqualTo("next");
  }

  private static int indexOf(byte[] bytes, String text) {
    return new String(bytes, ISO_8859_1).indexOf(text);
  }
}
