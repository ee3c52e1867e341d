package io.junction.local.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import io.junction.contract.Json;
import io.junction.local.Loopback;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class FaultsTest {
  private static final String ORDERS = "/v1/main/namespaces/default/tables/orders";

  private final List<String> arrived = new CopyOnWriteArrayList<>();
  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final Faults faults = new Faults();
  private HttpServer target;
  private URI proxy;

  @BeforeEach
  void start() throws IOException {
    target = HttpServer.create(Loopback.address(0), 0);
    target.createContext(
        "/",
        exchange -> {
          String seen =
              String.join(
                  " ",
                  exchange.getRequestMethod(),
                  exchange.getRequestURI().toString(),
                  exchange.getRequestHeaders().getFirst("Authorization"),
                  new String(exchange.getRequestBody().readAllBytes(), UTF_8));
          arrived.add(seen);
          exchange.getResponseHeaders().add("ETag", "v1");
          exchange.sendResponseHeaders(200, 0);
          exchange.getResponseBody().write(seen.getBytes(UTF_8));
          exchange.close();
        });
    target.start();
    proxy = faults.proxyTo(Loopback.http(target.getAddress().getPort()));
  }

  @AfterEach
  void stop() {
    faults.close();
    target.stop(0);
  }

  @Test
  void relaysUnchanged() {
    HttpResponse<String> response = post("/a%1Fb?x=%20", "żółć").join();
    assertThat(response.body()).isEqualTo("POST /a%1Fb?x=%20 Bearer t żółć");
    assertThat(response.headers().firstValue("ETag")).contains("v1");
  }

  @Test
  void dropsBeforeOrAfterForwarding() {
    Fault before = faults.once(Match.commit("orders"), FaultAction.dropRequest());
    Fault after = faults.once(Match.commit("orders"), FaultAction.dropReply());

    assertThatThrownBy(commit()::join).hasCauseInstanceOf(IOException.class);
    assertThat(arrived).isEmpty();
    assertThatThrownBy(commit()::join).hasCauseInstanceOf(IOException.class);
    assertThat(arrived).hasSize(1);

    assertThat(commit().join().statusCode()).isEqualTo(200);
    assertThat(List.of(before.timesFired(), after.timesFired())).containsExactly(1, 1);
  }

  @ParameterizedTest
  @ValueSource(ints = {409, 429, 500, 503})
  void falsifiesTheStatusOfACommitThatLanded(int status) {
    faults.once(Match.commit(), FaultAction.falsify(status));
    HttpResponse<String> response = commit().join();
    assertThat(arrived).hasSize(1);
    assertThat(response.statusCode()).isEqualTo(status);
    assertThat(Json.read(response.body(), JsonNode.class).at("/error/code").asInt())
        .isEqualTo(status);
    assertThat(response.headers().firstValue("Retry-After").isPresent())
        .isEqualTo(status == 429 || status == 503);
  }

  @Test
  void pretendsSuccessWithTheTableAsItStands() {
    faults.once(Match.commit(), FaultAction.pretendSuccess());
    assertThat(commit().join().body()).startsWith("GET " + ORDERS);
    assertThat(arrived).noneMatch(request -> request.startsWith("POST"));
  }

  @Test
  void firesAsOftenAsAskedAlsoUnderLoad() {
    Fault fault = faults.times(3, Match.commit(), FaultAction.refuse(500));
    List<CompletableFuture<HttpResponse<String>>> calls =
        Stream.generate(this::commit).limit(20).toList();
    assertThat(calls).filteredOn(call -> call.join().statusCode() == 500).hasSize(3);
    assertThat(fault.timesFired()).isEqualTo(3);
    assertThat(arrived).hasSize(17);
  }

  @Test
  void leavesOtherTablesAndScopesAlone() {
    Fault fault =
        faults
            .within(Match.any().mentioning("ws_1"))
            .always(Match.commit("orders"), FaultAction.refuse(500));
    assertThat(post(ORDERS, "ws_2").join().statusCode()).isEqualTo(200);
    assertThat(post(ORDERS + "2", "ws_1").join().statusCode()).isEqualTo(200);
    assertThat(post(ORDERS, "ws_1").join().statusCode()).isEqualTo(500);
    assertThat(fault.requests()).containsExactly(new Request("POST", ORDERS, "Bearer t", "ws_1"));
  }

  @Test
  void forwardsAHeldRequestAfterItsSenderHasGone() throws IOException {
    Fault held = faults.once(Match.commit(), FaultAction.holdRequest());
    try (Socket sender = new Socket(InetAddress.getLoopbackAddress(), proxy.getPort())) {
      String request = "POST " + ORDERS + " HTTP/1.1\r\nHost: x\r\nContent-Length: 4\r\n\r\nlate";
      sender.getOutputStream().write(request.getBytes(UTF_8));
      held.awaitFired();
    }
    assertThat(arrived).isEmpty();
    held.releaseAndAwait();
    assertThat(arrived).singleElement().asString().endsWith("late");
  }

  @Test
  void answersAtOnceAndForwardsLater() {
    Fault held = faults.once(Match.commit(), FaultAction.holdRequestAndAnswer(500));
    assertThat(commit().join().statusCode()).isEqualTo(500);
    assertThat(commit().join().statusCode()).isEqualTo(200);
    assertThat(arrived).hasSize(1);
    held.releaseAndAwait();
    assertThat(arrived).hasSize(2);
  }

  @Test
  void holdsUntilCleared() {
    List<CompletableFuture<HttpResponse<String>>> calls = new ArrayList<>();
    for (FaultAction action : List.of(FaultAction.holdReply(), FaultAction.holdRequest())) {
      Fault fault = faults.once(Match.commit(), action);
      calls.add(commit());
      fault.awaitFired();
    }
    assertThat(arrived).hasSize(1);
    assertThat(calls).noneMatch(CompletableFuture::isDone);
    faults.clear();
    assertThat(calls).allMatch(call -> call.join().statusCode() == 200);
  }

  @Test
  void goesDownAndComesBackOnItsPort() {
    faults.down();
    assertThatThrownBy(commit()::join).hasCauseInstanceOf(ConnectException.class);
    faults.up();
    assertThat(commit().join().statusCode()).isEqualTo(200);
  }

  @Test
  void aFaultOnAReplyDoesNotFireWhileTheTargetIsAway() {
    Fault fault = faults.once(Match.commit(), FaultAction.falsify(409));
    target.stop(0);
    assertThatThrownBy(commit()::join).hasCauseInstanceOf(IOException.class);
    assertThat(fault.timesFired()).isZero();
  }

  private CompletableFuture<HttpResponse<String>> commit() {
    return post(ORDERS, "{}");
  }

  private CompletableFuture<HttpResponse<String>> post(String path, String body) {
    return client.sendAsync(
        HttpRequest.newBuilder(proxy.resolve(path))
            .header("Authorization", "Bearer t")
            .POST(HttpRequest.BodyPublishers.ofString(body))
            .build(),
        HttpResponse.BodyHandlers.ofString());
  }
}
