package io.junction.ledger.access;

import static java.util.stream.Collectors.toSet;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JOSEObjectType;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.KeySourceException;
import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.JWKMatcher;
import com.nimbusds.jose.jwk.JWKSelector;
import com.nimbusds.jose.jwk.source.JWKSource;
import com.nimbusds.jose.jwk.source.JWKSourceBuilder;
import com.nimbusds.jose.jwk.source.RateLimitReachedException;
import com.nimbusds.jose.proc.BadJOSEException;
import com.nimbusds.jose.proc.DefaultJOSEObjectTypeVerifier;
import com.nimbusds.jose.proc.JWSVerificationKeySelector;
import com.nimbusds.jose.proc.SecurityContext;
import com.nimbusds.jose.util.DefaultResourceRetriever;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import com.nimbusds.jwt.proc.BadJWTException;
import com.nimbusds.jwt.proc.DefaultJWTClaimsVerifier;
import com.nimbusds.jwt.proc.DefaultJWTProcessor;
import io.junction.contract.Actor;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import java.net.MalformedURLException;
import java.net.URI;
import java.text.ParseException;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An identity provider whose JWTs are accepted beside Junction's own tokens. */
public final class Issuer {
  private static final Logger LOG = LoggerFactory.getLogger(Issuer.class);

  /** A key that the issuer withdraws is still accepted for up to this long. */
  private static final Duration KEY_CACHE_TIME = Duration.ofMinutes(5);

  /** While the issuer is unavailable, its last key set serves for this long. */
  private static final Duration KEY_OUTAGE_TOLERANCE = Duration.ofHours(1);

  /** A token with an unknown key fetches the key set again, at most twice in this time. */
  private static final Duration MIN_FETCH_INTERVAL = Duration.ofSeconds(10);

  private static final int FETCH_TIMEOUT_MILLIS = 3_000;

  /**
   * What a JWT must be, and which of its claims name the caller.
   *
   * @param name the value of {@code iss}
   * @param keys the address of the key set
   */
  public record Config(
      String name,
      URI keys,
      String audience,
      Set<JWSAlgorithm> algorithms,
      String workspaceClaim,
      String principalClaim) {}

  private final Config config;
  private final JWKSource<SecurityContext> keys;
  private final JWSVerificationKeySelector<SecurityContext> selector;
  private final DefaultJWTProcessor<SecurityContext> signatures = new DefaultJWTProcessor<>();
  private final DefaultJWTClaimsVerifier<SecurityContext> validity;

  /** Fetches the key set when the first JWT arrives. */
  public Issuer(Config config) {
    this.config = config;
    keys = keySet(config.keys());
    selector = new JWSVerificationKeySelector<>(config.algorithms(), this::matchingKeys);
    signatures.setJWSKeySelector(selector);
    signatures.setJWSTypeVerifier(
        new DefaultJOSEObjectTypeVerifier<>(
            JOSEObjectType.JWT,
            new JOSEObjectType("at+jwt"),
            new JOSEObjectType("application/at+jwt"),
            null));
    signatures.setJWTClaimsSetVerifier(null);
    validity =
        new DefaultJWTClaimsVerifier<>(
            config.audience(), new JWTClaimsSet.Builder().issuer(config.name()).build(), Set.of());
  }

  /** Reads a list such as {@code RS256,ES256}. One with a shared secret, or none, is refused. */
  public static Set<JWSAlgorithm> algorithms(String list) {
    Set<JWSAlgorithm> known = new LinkedHashSet<>(JWSAlgorithm.Family.RSA);
    known.addAll(List.of(JWSAlgorithm.ES256, JWSAlgorithm.ES384, JWSAlgorithm.ES512));
    Set<JWSAlgorithm> named =
        Stream.of(list.split(",", -1)).map(s -> JWSAlgorithm.parse(s.strip())).collect(toSet());
    if (!known.containsAll(named)) {
      throw new IllegalArgumentException("it must list some of " + known);
    }
    return named;
  }

  /** Junction's own secrets have no dot. */
  public static boolean mayHaveIssued(Secret secret) {
    return secret.text().contains(".");
  }

  /** Whom a valid JWT names. */
  Actor verify(Secret secret) {
    SignedJWT jwt = parse(secret).orElseThrow(() -> refused("it is not a signed JWT"));
    if (!config.algorithms().contains(jwt.getHeader().getAlgorithm())) {
      throw refused("its algorithm is not among " + config.algorithms());
    } else if (!keyIsKnown(jwt)) {
      throw refused("its key is not in the issuer's key set");
    }
    JWTClaimsSet claims =
        signedClaims(jwt).orElseThrow(() -> refused("its signature or its type is wrong"));
    if (claims.getExpirationTime() == null) {
      throw refused("it has no exp claim");
    }
    try {
      validity.verify(claims, null);
    } catch (BadJWTException e) {
      throw refused(String.valueOf(e.getMessage()));
    }
    return new Actor(
        required(claims, config.workspaceClaim()), required(claims, config.principalClaim()));
  }

  /**
   * The workspace of a JWT that is valid, was valid or may become so.
   *
   * @throws JunctionException if that cannot be told, since its key is not known now
   */
  Optional<String> workspaceOf(Secret secret) {
    Optional<SignedJWT> jwt =
        parse(secret).filter(j -> config.algorithms().contains(j.getHeader().getAlgorithm()));
    if (jwt.isPresent() && !keyIsKnown(jwt.get())) {
      throw new JunctionException(
          ErrorCode.UNAVAILABLE,
          "The JWT's key is not in the issuer's key set now, and a copy of this request may have been accepted while it was.");
    }
    return jwt.flatMap(this::signedClaims).flatMap(claims -> text(claims, config.workspaceClaim()));
  }

  private boolean keyIsKnown(SignedJWT jwt) {
    try {
      return !selector.selectJWSKeys(jwt.getHeader(), null).isEmpty();
    } catch (KeySourceException e) {
      throw unavailable(e);
    }
  }

  private Optional<JWTClaimsSet> signedClaims(SignedJWT jwt) {
    try {
      return Optional.of(signatures.process(jwt, null));
    } catch (KeySourceException e) {
      throw unavailable(e);
    } catch (BadJOSEException | JOSEException e) {
      return Optional.empty();
    }
  }

  /** If the key set may not be fetched again yet, the one at hand decides. */
  private List<JWK> matchingKeys(JWKSelector wanted, @Nullable SecurityContext context)
      throws KeySourceException {
    try {
      return keys.get(wanted, context);
    } catch (RateLimitReachedException e) {
      return keys.get(new JWKSelector(new JWKMatcher.Builder().build()), context).stream()
          .filter(wanted.getMatcher()::matches)
          .toList();
    }
  }

  private JunctionException unavailable(KeySourceException e) {
    if (!(e instanceof RateLimitReachedException)) {
      LOG.warn("The key set at {} cannot be read: {}", config.keys(), e.getMessage());
    }
    return new JunctionException(
        ErrorCode.UNAVAILABLE,
        "The JWT issuer's key set cannot be read. Send the request again.",
        e);
  }

  private static Optional<SignedJWT> parse(Secret secret) {
    try {
      return Optional.of(SignedJWT.parse(secret.text()));
    } catch (ParseException | RuntimeException e) {
      return Optional.empty();
    }
  }

  private static String required(JWTClaimsSet claims, String name) {
    return text(claims, name).orElseThrow(() -> refused("it has no text in the claim " + name));
  }

  private static Optional<String> text(JWTClaimsSet claims, String name) {
    return claims.getClaim(name) instanceof String value && !value.isEmpty()
        ? Optional.of(value)
        : Optional.empty();
  }

  private static JunctionException refused(String why) {
    return new JunctionException(ErrorCode.UNAUTHENTICATED, "The token is refused: " + why + ".");
  }

  private static JWKSource<SecurityContext> keySet(URI address) {
    try {
      return JWKSourceBuilder.<SecurityContext>create(
              address.toURL(),
              new DefaultResourceRetriever(FETCH_TIMEOUT_MILLIS, FETCH_TIMEOUT_MILLIS, 1 << 20))
          .cache(KEY_CACHE_TIME.toMillis(), 3L * FETCH_TIMEOUT_MILLIS)
          .refreshAheadCache(false)
          .rateLimited(MIN_FETCH_INTERVAL.toMillis())
          .outageTolerant(KEY_OUTAGE_TOLERANCE.toMillis())
          .build();
    } catch (MalformedURLException e) {
      throw new IllegalArgumentException(e);
    }
  }
}
