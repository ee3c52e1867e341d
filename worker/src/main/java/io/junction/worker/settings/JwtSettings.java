package io.junction.worker.settings;

import static com.google.common.base.Preconditions.checkArgument;

import com.nimbusds.jose.JWSAlgorithm;
import io.junction.ledger.access.Issuer;
import java.net.URI;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;

/** The identity provider whose JWTs the API and the face accept. */
public final class JwtSettings {
  @Option(
      names = "JUNCTION_JWT_ISSUER",
      description = "The `iss` of the JWTs to accept; without it, none is")
  @Nullable String issuer;

  @Option(
      names = "JUNCTION_JWT_KEYS_URL",
      converter = KeysUrl.class,
      description = "The issuer's key set (its `jwks_uri`), over HTTPS or on loopback")
  @Nullable URI keysUrl;

  @Option(names = "JUNCTION_JWT_AUDIENCE", description = "What a JWT's `aud` must include")
  @Nullable String audience;

  @Option(
      names = "JUNCTION_JWT_ALGORITHMS",
      defaultValue = "RS256,ES256",
      converter = Algorithms.class,
      description = "The signatures to accept, of the RS, PS and ES families")
  Set<JWSAlgorithm> algorithms;

  @Option(
      names = "JUNCTION_JWT_WORKSPACE_CLAIM",
      description = "The claim that names the workspace")
  String workspaceClaim = "workspace";

  @Option(
      names = "JUNCTION_JWT_PRINCIPAL_CLAIM",
      description = "The claim that names the principal")
  String principalClaim = "sub";

  /** Null if no JWT is accepted. */
  public @Nullable Issuer issuer() {
    return issuer == null || keysUrl == null || audience == null
        ? null
        : new Issuer(
            new Issuer.Config(
                issuer, keysUrl, audience, algorithms, workspaceClaim, principalClaim));
  }

  /** Whoever can change the key set on its way can be anyone. */
  static final class KeysUrl implements ITypeConverter<URI> {
    @Override
    public URI convert(String text) {
      URI url = Formats.url(text, "https://host/path", "https", "http");
      checkArgument(
          url.getScheme().equals("https") || Formats.isLoopback(url.getHost()),
          "it must use https, unless its host is loopback");
      return url;
    }
  }

  static final class Algorithms implements ITypeConverter<Set<JWSAlgorithm>> {
    @Override
    public Set<JWSAlgorithm> convert(String list) {
      return Issuer.algorithms(list);
    }
  }
}
