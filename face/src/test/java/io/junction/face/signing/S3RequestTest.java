package io.junction.face.signing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.commit.storage.S3Access;
import io.junction.commit.storage.S3Path;
import java.net.URI;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.rest.requests.ImmutableRemoteSignRequest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;

/** Only reads addresses, and connects to none. */
class S3RequestTest {
  private static final String STORE = "https://store.test";
  private static final List<URI> ORIGINS = List.of(URI.create(STORE));
  private static final S3Path HOME = new S3Path("lake", "w/t");

  @ParameterizedTest
  @CsvSource({
    "GET, https://store.test/lake/w/t/a%3Db%252F+c?x-id=GetObject, READ, w/t/a=b%2F+c",
    "HEAD, https://lake.STORE.test:443/w/t/a, READ, w/t/a",
    "GET, https://store.test/lake?list-type=2&prefix=w%2Ft%2F&delimiter=%2F, READ, w/t/",
    "GET, https://lake.store.test/?list-type=2&prefix=w/t/data, READ, w/t/data",
    "PUT, https://store.test/lake/w/t/a, CREATE, w/t/a",
    "POST, https://store.test/lake/w/t/a?uploads, UPLOAD, w/t/a",
    "PUT, https://store.test/lake/w/t/a?uploadId=1&partNumber=2, UPLOAD, w/t/a",
    "DELETE, https://store.test/lake/w/t/a?uploadId=1, UPLOAD, w/t/a",
    "POST, https://store.test/lake/w/t/a?uploadId=1, CREATE, w/t/a",
    "DELETE, https://store.test/lake/w/t/a, DELETE, w/t/a"
  })
  void knowsWhatARequestDoes(String method, String url, S3Request.Kind kind, String key) {
    S3Request request = S3Request.of(request(method, url).build(), ORIGINS, false);

    assertThat(request.kind()).isEqualTo(kind);
    assertThat(request.path()).isEqualTo(new S3Path("lake", key)).matches(HOME::holds);
  }

  @ParameterizedTest
  @CsvSource({
    "GET, https://other.test/lake/w/t/a, not addressed",
    "GET, https://notstore.test/lake/w/t/a, not addressed",
    "GET, http://store.test/lake/w/t/a, not addressed",
    "GET, https://store.test:444/lake/w/t/a, not addressed",
    "GET, https://me@store.test/lake/w/t/a, not addressed",
    "GET, mailto:store.test, not addressed",
    "GET, https://store.test/lake/w/t/../u/a, dot segment",
    "GET, https://store.test/lake/w/t/%2E%2E%2Fu/a, dot segment",
    "GET, https://store.test/lake/w/t/..%5Cu/a, backslash",
    "GET, https://store.test/lake/w/t//a, empty",
    "GET, https://store.test/lake/w/t/a%00, control",
    "GET, https://store.test/lake?list-type=2&prefix=w/t/../, dot segment",
    "GET, https://store.test/lake?list-type=2&prefix=w/t/&prefix=w/, repeats",
    "GET, https://store.test/lake?list-type=2&prefix=w/t/&policy, not a read",
    "GET, https://store.test/lake?uploads&prefix=w/t/, not a read",
    "GET, https://store.test/, not a read",
    "DELETE, https://store.test/lake, not a read",
    "PUT, https://store.test/lake/w/t/a?acl, not a read",
    "DELETE, https://store.test/lake/w/t/a?versionId=1, not a read",
    "DELETE, https://store.test/lake/w/t/a?uploadId, without a value",
    "PUT, https://store.test/lake/w/t/a?uploadId=&partNumber=1, without a value",
    "POST, https://store.test/lake/w/t/a?delete, not a read",
    "POST, https://store.test/lake?delete, batch delete",
    "BREW, https://store.test/lake/w/t/a, malformed"
  })
  void refusesAnyOther(String method, String url, String why) {
    assertThatThrownBy(() -> S3Request.of(request(method, url).build(), ORIGINS, false))
        .hasMessageContaining(why);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/lake/w/t2/a",
        "/lake/w/t",
        "/pond/w/t/a",
        "/lake?list-type=2",
        "/lake?list-type=2&prefix=w/t"
      })
  void aNeighbourIsNotInside(String path) {
    assertThat(
            HOME.holds(S3Request.of(request("GET", STORE + path).build(), ORIGINS, false).path()))
        .isFalse();
  }

  @ParameterizedTest
  @CsvSource({
    "X-Amz-Copy-Source, /lake/w/u/a",
    "x-amz-acl, public-read",
    "x-amz-meta-snowball-auto-extract, true",
    "x-amz-object-lock-legal-hold, ON",
    "x-amz-checksum-crc32, 'a\nx-amz-copy-source:/lake/w/u/a'"
  })
  void refusesAHeaderThatDoesMore(String name, String value) {
    assertThatThrownBy(
            () ->
                S3Request.of(
                    request("PUT", STORE + "/lake/w/t/a").putHeaders(name, List.of(value)).build(),
                    ORIGINS,
                    false))
        .hasMessageContaining("header");
  }

  @Test
  void theSignatureCoversTheConditionAndTheEnginesOwnHeaders() {
    S3Request put =
        S3Request.of(
            request("PUT", STORE + "/lake/w/t/a")
                .putHeaders("X-Amz-Content-SHA256", List.of("STREAMING-UNSIGNED-PAYLOAD-TRAILER"))
                .putHeaders("User-Agent", List.of("engine"))
                .build(),
            ORIGINS,
            false);

    Map<String, List<String>> added =
        S3Signer.sign(
            put,
            new S3Access(
                "eu-west-1",
                null,
                true,
                () -> AwsSessionCredentials.create("id", "hidden", "session")));

    assertThat(added.keySet())
        .containsExactly("Authorization", "If-None-Match", "X-Amz-Date", "X-Amz-Security-Token");
    assertThat(added.get("Authorization").get(0))
        .contains(
            "/eu-west-1/s3/",
            "SignedHeaders=host;if-none-match;x-amz-content-sha256;x-amz-date;x-amz-security-token,");
  }

  private static ImmutableRemoteSignRequest.Builder request(String method, String url) {
    return ImmutableRemoteSignRequest.builder().region("any").method(method).uri(URI.create(url));
  }

  @Test
  void aPathStyleStoreTakesNoBucketInItsHostName() {
    assertThatThrownBy(
            () ->
                S3Request.of(
                    request("GET", "https://lake.store.test/w/t/x").build(), ORIGINS, true))
        .hasMessageContaining("not addressed");
  }
}
