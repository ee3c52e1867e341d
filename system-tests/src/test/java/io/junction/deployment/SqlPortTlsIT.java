package io.junction.deployment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.lab.Alone;
import io.junction.lab.Lab;
import io.junction.lab.Lake;
import io.junction.lab.Setup;
import io.junction.lab.SystemTest;
import io.junction.port.JdbcDriver;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The JDBC drivers on a SQL port with a certificate. The test starts the worker, once it has one.
 */
@SystemTest(workers = 0)
@Alone
class SqlPortTlsIT {
  @Test
  void bothDriversReadOverTlsAndNotWithout(Lab lab, @TempDir Path directory) throws Exception {
    try (TlsFront tls = new TlsFront(directory)) {
      lab.use(
          Setup.USUAL
              .with("JUNCTION_SQL_CERT_FILE", tls.certificate.toString())
              .with("JUNCTION_SQL_KEY_FILE", tls.key.toString()));
    }
    Path trusted = directory.resolve("trust.p12");
    Command.run(
        directory,
        Map.of(),
        Command.jdk("keytool"),
        "-importcert",
        "-noprompt",
        "-file",
        "localhost.crt",
        "-storepass",
        "public",
        "-keystore",
        trusted);

    try (Lake lake = lab.newLake("tls")) {
      String address =
          "localhost:%d/default;ssl=true;sslTrustStore=%s;trustStorePassword=public"
              .formatted(lake.worker().sqlPort(), trusted);
      for (JdbcDriver driver : JdbcDriver.values()) {
        try (Connection connection = driver.connect(address, Lake.OWNER, lake.token())) {
          assertThat(JdbcDriver.query(connection, "SELECT id FROM range(3000)")).hasSize(3000);
        }
        assertThatThrownBy(() -> driver.connect(lake).close()).isInstanceOf(SQLException.class);
      }
    }
  }
}
