package io.junction.worker.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.junction.contract.Coded;
import io.junction.contract.Decoding;
import io.junction.ledger.access.Secret;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.Arrays;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** Reads the values of settings. A complaint never repeats the value, which may be a secret. */
final class Formats {
  private Formats() {}

  static boolean truth(String text) {
    if (!text.equalsIgnoreCase("true") && !text.equalsIgnoreCase("false")) {
      throw new IllegalArgumentException("it must be true or false");
    }
    return Boolean.parseBoolean(text);
  }

  /** A URL with a host, and one of these schemes. */
  static URI url(String text, String shape, String... schemes) {
    try {
      URI uri = new URI(text);
      // A host with an underscore, as containers have, is only an authority to java.net.URI.
      if (Arrays.asList(schemes).contains(uri.getScheme())
          && uri.getAuthority() != null
          && uri.getPort() <= 65_535) {
        return uri;
      }
    } catch (URISyntaxException e) {
      throw new IllegalArgumentException("it must look like " + shape + " (" + e.getReason() + ")");
    }
    throw new IllegalArgumentException("it must look like " + shape);
  }

  /** {@code host:port}, or a gRPC target such as {@code dns:///host:port}. */
  static String target(String text) {
    if (!text.matches("([^\\s/]+|[a-z]+:///\\S+):[0-9]{1,5}")) {
      throw new IllegalArgumentException("it must look like host:port");
    }
    return text;
  }

  /** A secret that travels in a header. */
  static Secret token(String text) {
    if (!text.matches("[ -~]+")) {
      throw new IllegalArgumentException("it must be printable ASCII on one line");
    }
    return new Secret(text);
  }

  static boolean isLoopback(@Nullable String host) {
    return host != null && host.matches("localhost|127(\\.[0-9]{1,3}){3}|\\[?::1]?");
  }

  /** The PEM text in a file. */
  static String certificates(String file) {
    String pem = contents(file);
    try {
      if (!CertificateFactory.getInstance("X.509")
          .generateCertificates(new ByteArrayInputStream(pem.getBytes(UTF_8)))
          .isEmpty()) {
        return pem;
      }
    } catch (CertificateException e) {
      throw new IllegalArgumentException("the file must hold only certificates, in PEM", e);
    }
    throw new IllegalArgumentException("the file holds no certificate");
  }

  static Secret privateKey(String file) {
    String pem = contents(file);
    if (!pem.contains("-----BEGIN PRIVATE KEY-----")) {
      throw new IllegalArgumentException(
          "the file must hold an unencrypted PKCS #8 key in PEM; `openssl pkcs8 -topk8 -nocrypt` converts others");
    }
    return new Secret(pem);
  }

  /** The class path in a file. A relative entry is taken from the file's directory. */
  static String classPath(String file) {
    Path list = Path.of(file).toAbsolutePath();
    return Stream.of(contents(file).split(File.pathSeparator, -1))
        .filter(entry -> !entry.isEmpty())
        .map(entry -> list.resolveSibling(entry).toString())
        .collect(joining(File.pathSeparator));
  }

  private static String contents(String file) {
    try (InputStream bytes = Files.newInputStream(Path.of(file))) {
      return IOUtils.toString(Decoding.file(bytes, UTF_8)).strip();
    } catch (IOException e) {
      // The value may be a key that was pasted in place of its path.
      throw new IllegalArgumentException(
          "it must name a text file that can be read (" + e.getClass().getSimpleName() + ")");
    }
  }

  static Function<String, Integer> between(int least, int most) {
    return text -> {
      if (!text.matches("[0-9]{1,10}")
          || Long.parseLong(text) < least
          || Long.parseLong(text) > most) {
        throw new IllegalArgumentException(
            "it must be a whole number from " + least + " to " + most);
      }
      return Integer.parseInt(text);
    };
  }

  static Duration seconds(String text) {
    return Duration.ofSeconds(between(1, Integer.MAX_VALUE).apply(text));
  }

  static <E extends Enum<E> & Coded> Function<String, E> oneOf(Class<E> type) {
    return text ->
        Coded.parse(type, text.toLowerCase(Locale.ROOT))
            .orElseThrow(
                () ->
                    new IllegalArgumentException(
                        "it must be one of "
                            + Stream.of(type.getEnumConstants()).map(e -> e.code()).toList()));
  }

  static String startingWith(String text, String prefix) {
    if (!text.startsWith(prefix)) {
      throw new IllegalArgumentException("it must start with " + prefix);
    }
    return text;
  }
}
