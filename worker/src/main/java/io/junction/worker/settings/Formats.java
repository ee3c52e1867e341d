package io.junction.worker.settings;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.junction.contract.Coded;
import io.junction.contract.Decoding;
import io.junction.ledger.access.Secret;
import io.junction.ledger.audit.Auditor;
import io.junction.ledger.db.PostgresAddress;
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
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.ITypeConverter;

/** Converts the values of settings. A complaint never repeats the value, which may be a secret. */
final class Formats {
  private Formats() {}

  /** The formats that follow from a setting's type. */
  static CommandLine register(CommandLine parser) {
    return parser
        .registerConverter(Boolean.class, Formats::bool)
        .registerConverter(Duration.class, Formats::seconds)
        .registerConverter(Secret.class, Secret::new)
        .registerConverter(PostgresAddress.class, PostgresAddress::parse)
        .registerConverter(Auditor.Mode.class, text -> oneOf(Auditor.Mode.class, text))
        .registerConverter(Settings.LogFormat.class, text -> oneOf(Settings.LogFormat.class, text));
  }

  abstract static class Matching implements ITypeConverter<String> {
    private final String regex;
    private final String complaint;

    Matching(String regex, String complaint) {
      this.regex = regex;
      this.complaint = complaint;
    }

    @Override
    public String convert(String text) {
      checkArgument(text.matches(regex), "%s", complaint);
      return text;
    }
  }

  /** {@code host:port}, or a target such as {@code dns:///host:port}. */
  static final class GrpcTarget extends Matching {
    GrpcTarget() {
      super("([^\\s/]+|[a-z]+:///\\S+):[0-9]{1,5}", "it must look like host:port");
    }
  }

  static final class HttpUrl implements ITypeConverter<String> {
    @Override
    public String convert(String text) {
      return url(text, "http://host:port", "http", "https").toString();
    }
  }

  static final class SparkUrl implements ITypeConverter<String> {
    @Override
    public String convert(String text) {
      return url(text, "sc://host:port", "sc").toString();
    }
  }

  static final class Roles implements ITypeConverter<List<WorkerRole>> {
    @Override
    public List<WorkerRole> convert(String list) {
      return Stream.of(list.split(",", -1))
          .map(role -> oneOf(WorkerRole.class, role.strip()))
          .sorted()
          .toList();
    }
  }

  /** A secret that travels in a header. */
  static final class Token implements ITypeConverter<Secret> {
    @Override
    public Secret convert(String text) {
      checkArgument(text.matches("[ -~]+"), "it must be printable ASCII on one line");
      return new Secret(text);
    }
  }

  /** The PEM text in a file. */
  static final class Certificates implements ITypeConverter<String> {
    @Override
    public String convert(String file) {
      String pem = contents(file);
      try {
        var certificates =
            CertificateFactory.getInstance("X.509")
                .generateCertificates(new ByteArrayInputStream(pem.getBytes(UTF_8)));
        checkArgument(!certificates.isEmpty(), "the file holds no certificate");
        return pem;
      } catch (CertificateException e) {
        throw new IllegalArgumentException("the file must hold only certificates, in PEM", e);
      }
    }
  }

  /** The PEM text in a file. */
  static final class PrivateKey implements ITypeConverter<Secret> {
    @Override
    public Secret convert(String file) {
      String pem = contents(file);
      checkArgument(
          pem.contains("-----BEGIN PRIVATE KEY-----"),
          "the file must hold an unencrypted PKCS #8 key in PEM; `openssl pkcs8 -topk8 -nocrypt` converts others");
      return new Secret(pem);
    }
  }

  /** The class path in a file. A relative entry is taken from the file's directory. */
  static final class ClassPath implements ITypeConverter<String> {
    @Override
    public String convert(String file) {
      Path list = Path.of(file).toAbsolutePath();
      return Stream.of(contents(file).split(File.pathSeparator, -1))
          .filter(entry -> !entry.isEmpty())
          .map(entry -> list.resolveSibling(entry).toString())
          .collect(joining(File.pathSeparator));
    }
  }

  /** A URL with a host, and one of these schemes. */
  static URI url(String text, String shape, String... schemes) {
    try {
      URI uri = new URI(text);
      // A host with an underscore, as containers have, is only an authority to java.net.URI.
      boolean hasHost = uri.getAuthority() != null && uri.getPort() <= 65_535;
      checkArgument(
          hasHost && Arrays.asList(schemes).contains(uri.getScheme()),
          "it must look like %s",
          shape);
      return uri;
    } catch (URISyntaxException e) {
      throw new IllegalArgumentException("it must look like " + shape + " (" + e.getReason() + ")");
    }
  }

  /** A value as a setting spells it. */
  static String text(Object value) {
    if (value instanceof Duration duration) {
      return Long.toString(duration.toSeconds());
    }
    return value instanceof Coded coded ? coded.code() : value.toString();
  }

  static boolean isLoopback(@Nullable String host) {
    return host != null && host.matches("localhost|127(\\.[0-9]{1,3}){3}|\\[?::1]?");
  }

  private static boolean bool(String text) {
    checkArgument(text.matches("(?i)true|false"), "it must be true or false");
    return Boolean.parseBoolean(text);
  }

  private static Duration seconds(String text) {
    long seconds = text.matches("[0-9]{1,10}") ? Long.parseLong(text) : 0;
    checkArgument(
        seconds > 0 && seconds <= Integer.MAX_VALUE,
        "it must be a whole number from 1 to %s",
        Integer.MAX_VALUE);
    return Duration.ofSeconds(seconds);
  }

  private static <E extends Enum<E> & Coded> E oneOf(Class<E> type, String text) {
    List<String> codes = Stream.of(type.getEnumConstants()).map(e -> e.code()).toList();
    return Coded.parse(type, text.toLowerCase(Locale.ROOT))
        .orElseThrow(() -> new IllegalArgumentException("it must be one of " + codes));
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
}
