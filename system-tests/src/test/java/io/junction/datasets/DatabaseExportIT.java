package io.junction.datasets;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.contract.FileOptions;
import io.junction.contract.LoadMode;
import io.junction.contract.LoadRequest;
import io.junction.contract.Statement;
import io.junction.lab.Lake;
import io.junction.lab.SideBySide;
import io.junction.lab.SystemTest;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.postgresql.PGConnection;

@SystemTest
@SideBySide
class DatabaseExportIT {
  Lake lake;

  @Test
  void whatPostgresExportsLoadsOnceItsOptionsAreGiven() throws IOException, SQLException {
    lake.ok("CREATE TABLE t (id INT, note STRING, bytes BINARY, at TIMESTAMP)");
    byte[] export = export();
    FileOptions nulls =
        new FileOptions(null, null, null, null, "\\N", null, null, null, null, null, null);
    FileOptions unquoted = nulls.withQuote(FileOptions.Quote.NONE);
    FileOptions all =
        unquoted.withEscape(FileOptions.Escape.BACKSLASH).withBinary(FileOptions.Binary.HEX);

    assertThatThrownBy(() -> load(export, nulls)).hasMessageContaining("quote=none");
    assertThatThrownBy(() -> load(export, unquoted)).hasMessageContaining("escape=backslash");
    assertThat(load(export, all).error()).isNull();

    assertThat(load(export, all).replayed()).isTrue();
    assertThatThrownBy(() -> load(export, all.withEscape(FileOptions.Escape.NONE)))
        .hasMessageContaining("idempotency-conflict");
    assertThat(lake.rows("t", "concat_ws('|', id, note, hex(bytes), unix_seconds(at))"))
        .containsExactlyInAnyOrder("1|\"C:\\tmp\n\t |4869|0", "2|\\N\"", "3");
  }

  private Statement load(byte[] file, FileOptions options) {
    return lake.client()
        .tables()
        .load(LoadRequest.of("t", LoadMode.APPEND).withFile(options), file, "export");
  }

  /** Liberia's offset had seconds until 1972. */
  private byte[] export() throws IOException, SQLException {
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    file.writeBytes("id\tnote\tbytes\tat\n".getBytes(StandardCharsets.UTF_8));
    try (Connection db = lake.jdbc();
        var sql = db.createStatement()) {
      sql.execute("SET TIME ZONE 'Africa/Monrovia'");
      db.unwrap(PGConnection.class)
          .getCopyAPI()
          .copyOut(
              """
              COPY (VALUES (1, '"C:\\tmp' || chr(10) || chr(9) || ' ', 'Hi'::bytea, to_timestamp(0)),
                (2, '\\N"', NULL, NULL), (3, NULL, NULL, NULL)) TO STDOUT
              """,
              file);
    }
    assertThat(file.toString(StandardCharsets.UTF_8)).contains("-00:44:30");
    return file.toByteArray();
  }
}
