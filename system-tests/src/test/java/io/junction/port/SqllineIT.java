package io.junction.port;

import static org.assertj.core.api.Assertions.assertThat;

import io.junction.lab.Lake;
import io.junction.lab.SideBySide;
import io.junction.lab.SystemTest;
import io.junction.local.Programs;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** sqlline with Hive's driver, in a process of its own. */
@SystemTest
@SideBySide
class SqllineIT {
  Lake lake;

  @Test
  void runsAFileUpToItsFirstError(@TempDir Path home) throws IOException {
    Path script =
        Files.writeString(
            home.resolve("job.sql"),
            """
            CREATE TABLE t (id INT, name STRING);
            BEGIN;
            INSERT INTO t
            VALUES (1, 'a;b'), (2, 'c');
            COMMIT;
            SELECT * FROM t ORDER BY id;
            !tables
            !columns t
            SELECT * FROM missing;
            INSERT INTO t VALUES (3, 'never');
            """);
    ProcessBuilder sqlline =
        Programs.java(
            List.of("-Duser.home=" + home),
            JdbcDriver.JARS.resolve("sqlline-jar-with-dependencies.jar")
                + File.pathSeparator
                + JdbcDriver.HIVE_JAR,
            "sqlline.SqlLine");
    sqlline
        .command()
        .addAll(
            List.of(
                "-u",
                JdbcDriver.HIVE.scheme + lake.worker().sqlAddress(),
                "-n",
                Lake.OWNER,
                "-p",
                lake.token(),
                "--outputformat=csv",
                "--run=" + script));

    Programs.Result result = Programs.run(sqlline);

    assertThat(result.output())
        .containsSubsequence(
            "2 rows affected",
            "'1','a;b'",
            "'2','c'",
            "'main','default','t','TABLE'",
            "'main','default','t','name'",
            "state=42P01");
    assertThat(result.status()).isNotZero();
    assertThat(lake.rows("t")).containsExactlyInAnyOrder("1|a;b", "2|c");
    lake.assertInvariants();
  }
}
