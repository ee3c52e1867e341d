package io.junction.contract;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class FileOptionsTest {
  /** As stored requests have it, and as it went into the hashes of their keys. */
  private static final String STORED =
      "{\"format\":null,\"encoding\":null,\"decimal\":\"comma\",\"dates\":null,\"null_text\":\"NA\"}";

  @Test
  void absentOptionsLeaveAStoredRequestAsItIs() {
    FileOptions options =
        new FileOptions(
            null,
            null,
            FileOptions.DecimalMark.COMMA,
            null,
            "NA",
            null,
            null,
            null,
            null,
            null,
            null);

    assertThat(Json.read(STORED, FileOptions.class)).isEqualTo(options);
    assertThat(Json.mapper().valueToTree(options).toString()).isEqualTo(STORED);
  }

  @Test
  void givenOptionsMakeAnotherRequest() {
    FileOptions options =
        FileOptions.NONE
            .withQuote(FileOptions.Quote.NONE)
            .withEscape(FileOptions.Escape.BACKSLASH)
            .withBinary(FileOptions.Binary.HEX);

    assertThat(Json.write(options))
        .endsWith("\"quote\":\"none\",\"escape\":\"backslash\",\"binary\":\"hex\"}");
  }
}
