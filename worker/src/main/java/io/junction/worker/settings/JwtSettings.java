package io.junction.worker.settings;

import com.nimbusds.jose.JWSAlgorithm;
import io.junction.ledger.access.Issuer;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The identity provider whose JWTs the API and the face accept. */
public final class JwtSettings {
  static final Setting<String> ISSUER =
      Setting.of("JWT_ISSUER", "", s -> s, "The `iss` of the JWTs to accept; without it, none is");
  static final Setting<URI> KEYS_URL =
      Setting.of(
          "JWT_KEYS_URL",
          "",
          JwtSettings::keysUrl,
          "The issuer's key set (its `jwks_uri`), over HTTPS or on loopback");
  static final Setting<String> AUDIENCE =
      Setting.of("JWT_AUDIENCE", "", s -> s, "What a JWT's `aud` must include");
  static final Setting<Set<JWSAlgorithm>> ALGORITHMS =
      Setting.of(
          "JWT_ALGORITHMS",
          "RS256,ES256",
          Issuer::algorithms,
          "The signatures to accept, of the RS, PS and ES families");
  static final Setting<String> WORKSPACE_CLAIM =
      Setting.of("JWT_WORKSPACE_CLAIM", "workspace", s -> s, "The claim that names the workspace");
  static final Setting<String> PRINCIPAL_CLAIM =
      Setting.of("JWT_PRINCIPAL_CLAIM", "sub", s -> s, "The claim that names the principal");

  static final List<Setting<?>> ALL =
      List.of(ISSUER, KEYS_URL, AUDIENCE, ALGORITHMS, WORKSPACE_CLAIM, PRINCIPAL_CLAIM);

  private JwtSettings() {}

  public static Optional<Issuer> issuer(Settings settings) {
    return settings
        .find(ISSUER)
        .map(
            name ->
                new Issuer(
                    new Issuer.Config(
                        name,
                        settings.get(KEYS_URL),
                        settings.get(AUDIENCE),
                        settings.get(ALGORITHMS),
                        settings.get(WORKSPACE_CLAIM),
                        settings.get(PRINCIPAL_CLAIM))));
  }

  static List<String> faults(Settings settings) {
    return settings.together(ISSUER, KEYS_URL, AUDIENCE);
  }

  /** Whoever can change the key set on its way can be anyone. */
  private static URI keysUrl(String text) {
    URI url = Formats.url(text, "https://host/path", "https", "http");
    if (url.getScheme().equals("http") && !Formats.isLoopback(url.getHost())) {
      throw new IllegalArgumentException("it must use https, unless its host is loopback");
    }
    return url;
  }
}
