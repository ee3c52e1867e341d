package io.junction.worker.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
  @TempDir Path directory;

  @Test
  void everyFaultNamesItsKeyAndNoSecret() {
    assertThatThrownBy(
            () ->
                SettingsParser.parse(
                    Map.of(
                        "JUNCTION_POSTGRES_URL",
                        "mysql://u:hunter2@h/d",
                        "JUNCTION_API_PORT",
                        "http",
                        "JUNCTION_AUDITOR",
                        "loud")))
        .hasMessageContainingAll(
            "JUNCTION_POSTGRES_URL is not valid",
            "JUNCTION_API_PORT is not valid",
            "[off, shadow, enforce]",
            "JUNCTION_SPARK_URL is not set")
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void aFileAsWindowsSavesItIsReadAndTheEnvironmentOverridesIt() throws IOException {
    Path file = directory.resolve("junction.properties");
    Files.writeString(
        file,
        "\uFEFFJUNCTION_POSTGRES_URL=postgresql://u:p%40ss@h/d\r\nJUNCTION_SPARK_URL = sc://localhost \r\n\r\nJUNCTION_WAREHOUSE=/a b\r\nJUNCTION_ADMIN_TOKEN=t\r\nJUNCTION_API_PORT=1\r\n");

    Settings settings =
        SettingsParser.load(
            Map.of(
                "JUNCTION_API_PORT",
                "2",
                "JUNCTION_FACE_PORT",
                "tcp://service:8181",
                "JUNCTION_ENGINE_CLASSPATH_FILE",
                file.toString()),
            file);

    assertThat(settings.postgresUrl.password()).isEqualTo("p@ss");
    assertThat(settings.sparkUrl).isEqualTo("sc://localhost");
    assertThat(settings.apiPort).isEqualTo(2);
    assertThat(settings.ratifyInterval).hasSeconds(30);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a\\b",
        "a\\\\n\\user",
        "ends\\",
        "a=b:c#d!",
        "--",
        "-h",
        "JUNCTION_HOST=x",
        "@pom.xml",
        "${user.home}",
        "\"a\"",
        "_NULL_",
        "a,b %n"
      })
  void aFileKeepsEveryCharacterOfASecret(String secret) throws IOException {
    Path file =
        Files.writeString(
            directory.resolve("junction.conf"),
            """
      # A comment that ends in C:\\
      JUNCTION_S3_SECRET_ACCESS_KEY=%s
      JUNCTION_S3_ACCESS_KEY_ID=id
      JUNCTION_ROLES=face
      JUNCTION_WAREHOUSE=/w
      JUNCTION_POSTGRES_URL=postgresql://u:p@h/d
      """
                .formatted(secret));

    assertThat(SettingsParser.load(Map.of(), file).lake.s3SecretAccessKey.text()).isEqualTo(secret);
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE"})
  void aByteOrderMarkIsNoPartOfAClassPath(String charset) throws IOException {
    Path list =
        Files.writeString(directory.resolve("list"), "\uFEFFa.jar\r\n", Charset.forName(charset));

    assertThat(new Formats.ClassPath().convert(list.toString()))
        .isEqualTo(directory.resolve("a.jar").toString());
  }

  @Test
  void aMisspeltKeyInAFileIsNamed() throws IOException {
    Path file =
        Files.writeString(directory.resolve("junction.properties"), "JUNCTION_AUDITER=off\n");

    assertThatThrownBy(() -> SettingsParser.load(Map.of(), file))
        .hasMessageContaining("JUNCTION_AUDITER");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
"""
ROLES=api,worker | ROLES is not valid: it must be one of [api, face, workflows, sql]
ROLES=face,sql SQL_PORT=8181 | SQL_PORT must differ
ROLES=face,sql SQL_CONNECTIONS=50 | WORKSPACE_CONNECTIONS is 100, which is over JUNCTION_SQL_CONNECTIONS
ROLES=sql SPARK_URL= | SPARK_URL is not set
SQL_KEY_FILE=hunter2 | SQL_KEY_FILE is not valid
ROLES=workflows | FACE_URL is not set, and this worker has no face
SPARK_URL=sc://spark.test:1 | FACE_URL is not set, and Spark on another host
SPARK_URL=sc://h/;token=hunter2^ | SPARK_URL is not valid
SPARK_URL=sc://localhost/;token=hunter2 SPARK_TOKEN=hunter2 | SPARK_TOKEN is set, and JUNCTION_SPARK_URL has a token too
FACE_PORT=8080 | FACE_PORT must differ from JUNCTION_API_PORT
API_PORT=65536 | API_PORT is not valid: it must be a whole number from 1 to 65535
WORKSPACE_WRITES=0 | WORKSPACE_WRITES is not valid: it must be a whole number from 1 to 100
RESULT_ROWS=hunter2 | RESULT_ROWS is not valid: it must be a whole number from 1 to 1000000000
DRAIN_TIME=PT5S | DRAIN_TIME is not valid: it must be a whole number
ROLES=, | ROLES is not valid
ADMIN_TOKEN= | ADMIN_TOKEN is not set
S3_PATH_STYLE=hunter2 | S3_PATH_STYLE is not valid: it must be true or false
FACE_URL=httpface | FACE_URL is not valid
TEMPORAL_ADDRESS=https://temporal.test:1 | TEMPORAL_ADDRESS is not valid
TEMPORAL_TLS=yes | TEMPORAL_TLS is not valid
TEMPORAL_API_KEY=hunter2 | TEMPORAL_API_KEY needs JUNCTION_TEMPORAL_TLS=true
TEMPORAL_KEY_FILE=hunter2 | TEMPORAL_KEY_FILE is not valid
PAYLOAD_KEYS=a:hunter2 | PAYLOAD_KEYS is not valid
JWT_ISSUER=i JWT_KEYS_URL=https://issuer.test | JWT_AUDIENCE is not set, and JUNCTION_JWT_ISSUER needs it
JWT_KEYS_URL=http://issuer.test | JWT_KEYS_URL is not valid: it must use https
JWT_ALGORITHMS=none | JWT_ALGORITHMS is not valid
""")
  void aSettingThatIsWrongAloneOrWithOthersIsNamed(String changes, String fault)
      throws IOException {
    Map<String, String> given = enough();
    for (String change : changes.split(" ", -1)) {
      String[] parts = change.split("=", 2);
      given.put("JUNCTION_" + parts[0], parts[1]);
    }

    assertThatThrownBy(() -> SettingsParser.parse(given))
        .hasMessageStartingWith("JUNCTION_" + fault)
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void listsAndSwitchesReplaceTheirDefaults() throws IOException {
    Map<String, String> given = enough();
    given.putAll(
        Map.of(
            "JUNCTION_ROLES",
            "face, API",
            "JUNCTION_JWT_ALGORITHMS",
            "PS256,ES384",
            "JUNCTION_TEMPORAL_TLS",
            "TRUE",
            "JUNCTION_S3_PATH_STYLE",
            "false",
            "JUNCTION_HOST",
            " "));

    Settings settings = SettingsParser.parse(given);

    assertThat(settings.roles).containsExactly(WorkerRole.API, WorkerRole.FACE);
    assertThat(settings.jwt.algorithms).map(Object::toString).containsOnly("PS256", "ES384");
    assertThat(settings.temporal.tls).isTrue();
    assertThat(settings.lake.s3PathStyle).isFalse();
    assertThat(settings.host).isEqualTo("127.0.0.1");
    assertThat(SettingsParser.parse(enough()).temporal.tls).isFalse();
    assertThat(SettingsParser.parse(enough()).lake.s3PathStyle).isNull();
  }

  @Test
  void theSqlPortIsNeitherOpenedNorInTheWayWithoutItsRole() throws IOException {
    Map<String, String> given = enough();
    given.put("JUNCTION_API_PORT", "10000");

    assertThat(SettingsParser.parse(given).roles).doesNotContain(WorkerRole.SQL);
  }

  @Test
  void secretsAndMisspeltVariablesAreListed() throws IOException {
    Map<String, String> given = enough();
    given.putAll(Map.of("JUNCTION_PAYLOAD_KEY", "k", "JUNCTION_TOKEN", "t", "HOME", "/"));

    Settings settings = SettingsParser.parse(given);

    assertThat(SettingsParser.unknownVariables(given)).containsExactly("JUNCTION_PAYLOAD_KEY");
    assertThat(settings.secrets()).containsOnly("password", "spark", "admin");
  }

  private Map<String, String> enough() throws IOException {
    return new HashMap<>(
        Map.of(
            "JUNCTION_POSTGRES_URL",
            "postgresql://u:password@h/d",
            "JUNCTION_SPARK_URL",
            "sc://localhost/;token=spark;user_id=u",
            "JUNCTION_WAREHOUSE",
            "/w",
            "JUNCTION_ADMIN_TOKEN",
            "admin",
            "JUNCTION_ENGINE_CLASSPATH_FILE",
            Files.writeString(directory.resolve("list"), "a.jar").toString()));
  }
}
