package io.junction.deployment;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import io.junction.local.Loopback;
import java.io.IOException;
import java.net.URI;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.security.interfaces.RSAPublicKey;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Map;

/** Publishes a key set on loopback and signs JWTs, with the JDK and not the verifier's library. */
final class IdentityProvider implements AutoCloseable {
  private final KeyPair keys;
  private final HttpServer server;
  private final URI address;

  IdentityProvider() throws IOException, GeneralSecurityException {
    KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
    generator.initialize(2048);
    keys = generator.generateKeyPair();
    RSAPublicKey key = (RSAPublicKey) keys.getPublic();
    byte[] keySet =
        "{\"keys\": [{\"kty\": \"RSA\", \"kid\": \"1\", \"n\": \"%s\", \"e\": \"%s\"}]}"
            .formatted(
                encoded(key.getModulus().toByteArray()),
                encoded(key.getPublicExponent().toByteArray()))
            .getBytes(UTF_8);
    server = HttpServer.create(Loopback.address(0), 0);
    server.createContext(
        "/keys",
        exchange -> {
          exchange.sendResponseHeaders(200, keySet.length);
          exchange.getResponseBody().write(keySet);
          exchange.close();
        });
    server.start();
    address = Loopback.http(server.getAddress().getPort());
  }

  Map<String, String> settings() {
    return Map.of(
        "JUNCTION_JWT_ISSUER",
        address.toString(),
        "JUNCTION_JWT_KEYS_URL",
        address + "/keys",
        "JUNCTION_JWT_AUDIENCE",
        "junction");
  }

  String jwt(String workspace, String principal, Duration life) throws GeneralSecurityException {
    String claims =
        "{\"iss\": \"%s\", \"aud\": \"junction\", \"workspace\": \"%s\", \"sub\": \"%s\", \"exp\": %d}"
            .formatted(address, workspace, principal, Instant.now().plus(life).getEpochSecond());
    String content =
        encoded("{\"alg\": \"RS256\", \"kid\": \"1\"}".getBytes(UTF_8))
            + "."
            + encoded(claims.getBytes(UTF_8));
    Signature signature = Signature.getInstance("SHA256withRSA");
    signature.initSign(keys.getPrivate());
    signature.update(content.getBytes(UTF_8));
    return content + "." + encoded(signature.sign());
  }

  private static String encoded(byte[] bytes) {
    return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
