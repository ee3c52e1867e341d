package io.junction.port.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.junction.ledger.access.Secret;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.InvalidKeyException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** Makes the port's TLS from PEM, which Jetty and the JDK do not read. */
public final class ServerIdentity {
  private static final Pattern KEY = Pattern.compile("-----BEGIN PRIVATE KEY-----([^-]+)");

  private ServerIdentity() {}

  /**
   * TLS with this certificate, which its chain follows.
   *
   * @throws GeneralSecurityException if the key is not the certificate's
   */
  public static SSLContext of(String certificates, Secret key) throws GeneralSecurityException {
    Certificate[] chain =
        CertificateFactory.getInstance("X.509")
            .generateCertificates(new ByteArrayInputStream(certificates.getBytes(UTF_8)))
            .toArray(Certificate[]::new);
    char[] password = {};
    KeyStore store = KeyStore.getInstance("PKCS12");
    try {
      store.load(null, password);
    } catch (IOException e) {
      throw new IllegalStateException("An empty key store could not be made", e);
    }
    store.setKeyEntry("port", privateKey(key, chain[0].getPublicKey()), password, chain);
    KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(store, password);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keys.getKeyManagers(), null, null);
    return context;
  }

  /** Proves the pair now. A wrong key would otherwise show only as clients' failed handshakes. */
  private static PrivateKey privateKey(Secret pem, PublicKey certified)
      throws GeneralSecurityException {
    String algorithm = certified.getAlgorithm();
    PrivateKey key =
        KeyFactory.getInstance(algorithm).generatePrivate(new PKCS8EncodedKeySpec(decode(pem)));
    Signature signature =
        Signature.getInstance(
            switch (algorithm) {
              case "RSA" -> "SHA256withRSA";
              case "EC" -> "SHA256withECDSA";
              default -> algorithm;
            });
    signature.initSign(key);
    byte[] signed = signature.sign();
    signature.initVerify(certified);
    if (!signature.verify(signed)) {
      throw new InvalidKeyException("The key is another certificate's");
    }
    return key;
  }

  private static byte[] decode(Secret pem) throws InvalidKeyException {
    Matcher body = KEY.matcher(pem.text());
    try {
      return Base64.getMimeDecoder().decode(body.find() ? body.group(1) : "");
    } catch (IllegalArgumentException e) {
      throw new InvalidKeyException("The key is not in Base64", e);
    }
  }
}
