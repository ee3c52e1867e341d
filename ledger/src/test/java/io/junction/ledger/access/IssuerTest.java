package io.junction.ledger.access;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JOSEObjectType;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.JWSSigner;
import com.nimbusds.jose.crypto.ECDSASigner;
import com.nimbusds.jose.crypto.MACSigner;
import com.nimbusds.jose.crypto.RSASSASigner;
import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.ECKey;
import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.RSAKey;
import com.nimbusds.jose.jwk.gen.ECKeyGenerator;
import com.nimbusds.jose.jwk.gen.RSAKeyGenerator;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.PlainJWT;
import com.nimbusds.jwt.SignedJWT;
import com.sun.net.httpserver.HttpServer;
import io.junction.contract.Actor;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** JWTs against a key set that a server on loopback publishes. */
class IssuerTest {
  private static final Actor ANA = new Actor("acme", "ana");

  private static RSAKey rsa;
  private static ECKey ec;

  private final AtomicInteger fetches = new AtomicInteger();
  private volatile List<JWK> published;
  private HttpServer provider;
  private Issuer issuer;

  @BeforeAll
  static void makeKeys() throws JOSEException {
    rsa = new RSAKeyGenerator(2048).keyID("rsa").generate();
    ec = new ECKeyGenerator(Curve.P_256).keyID("ec").generate();
  }

  @BeforeEach
  void publishKeys() throws IOException {
    published = List.of(rsa);
    provider = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    provider.createContext(
        "/keys",
        exchange -> {
          fetches.incrementAndGet();
          byte[] body = new JWKSet(published).toString().getBytes(UTF_8);
          exchange.sendResponseHeaders(published.isEmpty() ? 503 : 200, body.length);
          exchange.getResponseBody().write(body);
          exchange.close();
        });
    provider.start();
    issuer =
        new Issuer(
            new Issuer.Config(
                "the-issuer",
                URI.create("http://127.0.0.1:" + provider.getAddress().getPort() + "/keys"),
                "junction",
                Issuer.algorithms("RS256, ES256"),
                "tenant",
                "sub"));
  }

  @AfterEach
  void stopProvider() {
    provider.stop(0);
  }

  @Test
  void aValidJwtNamesItsCaller() throws JOSEException {
    JWSHeader accessToken =
        new JWSHeader.Builder(JWSAlgorithm.RS256).type(new JOSEObjectType("at+jwt")).build();

    assertThat(issuer.verify(byRsa(valid()))).isEqualTo(ANA);
    assertThat(issuer.verify(byRsa(valid().audience(List.of("other", "junction"))))).isEqualTo(ANA);
    assertThat(issuer.verify(signed(accessToken, valid(), new RSASSASigner(rsa)))).isEqualTo(ANA);
    assertThat(fetches).hasValue(1);
  }

  @Test
  void eachWrongClaimIsNamed() throws JOSEException {
    assertRefused(byRsa(valid().issuer("another")), "iss");
    assertRefused(byRsa(valid().issuer(null)), "iss");
    assertRefused(byRsa(valid().audience("another")), "aud");
    assertRefused(byRsa(valid().claim("aud", null)), "aud");
    assertRefused(byRsa(valid().claim("exp", in(-120))), "Expired");
    assertRefused(byRsa(valid().claim("exp", null)), "no exp");
    assertRefused(byRsa(valid().claim("exp", null).serializeNullClaims(true)), "no exp");
    assertRefused(byRsa(valid().claim("nbf", in(120))), "before use");
    assertRefused(byRsa(valid().claim("tenant", List.of("acme", "other"))), "claim tenant");
    assertRefused(byRsa(valid().subject("")), "claim sub");
  }

  @Test
  void onlyTheIssuersSignatureInAnAcceptedAlgorithmCounts() throws JOSEException {
    String[] ana = byRsa(valid()).text().split("\\.", -1);
    String[] root = byRsa(valid().subject("root")).text().split("\\.", -1);
    MACSigner publicKeyAsSecret = new MACSigner(rsa.toPublicKey().getEncoded());

    assertRefused(new Secret(ana[0] + "." + root[1] + "." + ana[2]), "signature");
    assertRefused(new Secret(new PlainJWT(valid().build()).serialize()), "not a signed JWT");
    assertRefused(
        signed(new JWSHeader(JWSAlgorithm.HS256), valid(), publicKeyAsSecret), "algorithm");
    assertRefused(
        signed(new JWSHeader(JWSAlgorithm.PS256), valid(), new RSASSASigner(rsa)), "algorithm");
    for (String garbage : List.of(".", "a.b.c", "bnVsbA.bnVsbA.AA", "e30.e30.AA")) {
      assertRefused(new Secret(garbage), "not a signed JWT");
    }
    assertThatThrownBy(() -> Issuer.algorithms("RS256,HS256")).hasMessageContaining("RS256");
  }

  @Test
  void aNewKeyIsFetchedAWithdrawnOneIsDroppedAndUnknownOnesCauseNoFlood() throws JOSEException {
    Secret old = byRsa(valid());
    Secret fresh =
        signed(
            new JWSHeader.Builder(JWSAlgorithm.ES256).keyID("ec").build(),
            valid(),
            new ECDSASigner(ec));
    assertThat(issuer.verify(old)).isEqualTo(ANA);

    published = List.of(ec);

    assertThat(issuer.verify(fresh)).isEqualTo(ANA);
    for (int i = 0; i < 100; i++) {
      assertRefused(old, "key set");
    }
    assertThat(fetches).hasValueLessThan(20);
    assertThatThrownBy(() -> issuer.workspaceOf(old)).hasMessageStartingWith("unavailable");
  }

  @Test
  void anIssuerThatIsAwayIsAnOutageAndNotARefusal() throws JOSEException {
    Secret jwt = byRsa(valid());
    published = List.of();

    for (int i = 0; i < 4; i++) {
      assertThatThrownBy(() -> issuer.verify(jwt)).hasMessageStartingWith("unavailable");
    }
  }

  @Test
  void anExpiredJwtStillHasItsWorkspaceAndAForgedOneHasNone() throws JOSEException {
    Secret expired = byRsa(valid().claim("exp", in(-120)));
    String unsigned = expired.text().substring(0, expired.text().lastIndexOf('.'));

    assertThat(issuer.workspaceOf(expired)).contains("acme");
    assertThat(issuer.workspaceOf(new Secret(unsigned + ".AAAA"))).isEmpty();
  }

  private void assertRefused(Secret jwt, String why) {
    assertThatThrownBy(() -> issuer.verify(jwt))
        .hasMessageStartingWith("unauthenticated")
        .hasMessageContaining(why);
  }

  private static JWTClaimsSet.Builder valid() {
    return new JWTClaimsSet.Builder()
        .issuer("the-issuer")
        .audience("junction")
        .subject("ana")
        .claim("tenant", "acme")
        .claim("exp", in(600));
  }

  private static long in(int seconds) {
    return Instant.now().getEpochSecond() + seconds;
  }

  private static Secret byRsa(JWTClaimsSet.Builder claims) throws JOSEException {
    return signed(
        new JWSHeader.Builder(JWSAlgorithm.RS256).keyID("rsa").build(),
        claims,
        new RSASSASigner(rsa));
  }

  private static Secret signed(JWSHeader header, JWTClaimsSet.Builder claims, JWSSigner signer)
      throws JOSEException {
    SignedJWT jwt = new SignedJWT(header, claims.build());
    jwt.sign(signer);
    return new Secret(jwt.serialize());
  }
}
