package io.junction.worker.settings;

import io.junction.ledger.access.Secret;
import io.junction.workflows.PayloadKeys;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** How the connection to Temporal is secured, and what Temporal stores. */
public final class TemporalSettings {
  public static final Setting<Boolean> TLS =
      Setting.of("TEMPORAL_TLS", "false", Formats::truth, "Whether to reach Temporal over TLS");
  public static final Setting<String> CA_FILE =
      Setting.of(
          "TEMPORAL_CA_FILE",
          "",
          Formats::certificates,
          "The certificates, in PEM, that vouch for Temporal; without it, those that the JVM trusts");
  public static final Setting<String> SERVER_NAME =
      Setting.of(
          "TEMPORAL_SERVER_NAME",
          "",
          TemporalSettings::hostName,
          "The name in Temporal's certificate, if it is not the address's host");
  public static final Setting<String> CERT_FILE =
      Setting.of(
          "TEMPORAL_CERT_FILE",
          "",
          Formats::certificates,
          "A client certificate for Temporal, with its chain, in PEM");
  public static final Setting<Secret> KEY_FILE =
      Setting.of(
          "TEMPORAL_KEY_FILE",
          "",
          Formats::privateKey,
          "That certificate's key: unencrypted PKCS #8, in PEM");
  public static final Setting<Secret> API_KEY =
      Setting.of("TEMPORAL_API_KEY", "", Formats::token, "An API key for Temporal");
  public static final Setting<Secret> PAYLOAD_KEYS =
      Setting.of(
          "PAYLOAD_KEYS",
          "",
          TemporalSettings::payloadKeys,
          "Keys that encrypt Temporal's histories, as `name:key,name:key`; the first encrypts");

  static final List<Setting<?>> ALL =
      List.of(TLS, CA_FILE, SERVER_NAME, CERT_FILE, KEY_FILE, API_KEY, PAYLOAD_KEYS);

  private TemporalSettings() {}

  static List<String> faults(Settings settings) {
    List<String> faults = new ArrayList<>(settings.together(CERT_FILE, KEY_FILE));
    if (!settings.get(TLS)) {
      Stream.<Setting<?>>of(CA_FILE, SERVER_NAME, CERT_FILE, API_KEY)
          .filter(settings::has)
          .forEach(setting -> faults.add(setting.key() + " needs " + TLS.key() + "=true."));
    }
    return faults;
  }

  private static String hostName(String text) {
    if (!text.matches("[A-Za-z0-9]([A-Za-z0-9.-]*[A-Za-z0-9])?")) {
      throw new IllegalArgumentException("it must be a host name");
    }
    return text;
  }

  private static Secret payloadKeys(String text) {
    PayloadKeys.parse(text);
    return new Secret(text);
  }
}
