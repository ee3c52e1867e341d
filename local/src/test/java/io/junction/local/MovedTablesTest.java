package io.junction.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MovedTablesTest {
  private static final String TABLE = "warehouse/ws_1/ds_1";

  @TempDir Path parent;

  @Test
  void upRefusesAMovedDirectoryUntilALinkLeadsThere() throws IOException {
    Path first = parent.resolve("first place");
    writeTable(first, first);
    assertThatCode(() -> MovedTables.refuse(first)).doesNotThrowAnyException();
    Path second = Files.move(first, parent.resolve("second"));
    assertThatThrownBy(() -> MovedTables.refuse(second)).isInstanceOf(StackException.class);

    ProcessBuilder up =
        Programs.java(List.of(), System.getProperty("java.class.path"), LocalMain.class.getName());
    up.command().addAll(List.of("up", "--dir", second.toString(), "--port", "0"));
    Programs.Result result = Programs.run(up);

    assertThat(result.status()).isEqualTo(1);
    assertThat(result.output()).contains("moved or copied from " + first + ",").hasLineCount(1);
    Files.createSymbolicLink(first, second);
    assertThatCode(() -> MovedTables.refuse(second)).doesNotThrowAnyException();
  }

  @Test
  void aCopyIsRefusedBecauseItWouldWriteToTheOriginal() throws IOException {
    Path original = parent.resolve("original");
    Path copy = parent.resolve("copy");
    writeTable(original, original);
    writeTable(copy, original);

    assertThatThrownBy(() -> MovedTables.refuse(copy)).hasMessageContaining("from " + original);
  }

  private static void writeTable(Path root, Path madeIn) throws IOException {
    Files.writeString(
        Files.createDirectories(root.resolve(TABLE + "/metadata")).resolve("00000-a.metadata.json"),
        "{\"location\": \"file:" + madeIn.resolve(TABLE) + "\"}");
  }
}
