package io.junction.face.signing;

import io.junction.commit.storage.S3Access;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.internal.signer.CredentialScope;
import software.amazon.awssdk.http.auth.aws.internal.signer.V4Properties;
import software.amazon.awssdk.http.auth.aws.internal.signer.V4RequestSigner;

/**
 * Signs a request with the worker's key. The face never sees what the engine then sends, so the
 * signature also covers headers that make the store itself refuse to do more than was asked.
 */
public final class S3Signer {
  private static final String CONTENT_HASH = "x-amz-content-sha256";

  private S3Signer() {}

  /** The headers that the engine must add. */
  public static Map<String, List<String>> sign(S3Request request, S3Access store) {
    SdkHttpRequest.Builder http = request.http().toBuilder();
    if (http.firstMatchingHeader(CONTENT_HASH).isEmpty()) {
      http.putHeader(CONTENT_HASH, "UNSIGNED-PAYLOAD");
    }
    if (request.kind() == S3Request.Kind.CREATE) {
      http.putHeader("If-None-Match", "*");
    }
    if (http.method() == SdkHttpMethod.PUT && store.endpoint() != null) {
      // Amazon refuses an x-amz header that was added after signing. MinIO obeys it, and would copy
      // any object, or unpack an archive anywhere in the bucket.
      http.putHeader("x-amz-meta-snowball-auto-extract", "false");
      http.putHeader("x-amz-copy-source-if-match", "\"never\"");
    }
    // The SDK's public signer wants the payload, and only the engine has that.
    Clock clock = Clock.systemUTC();
    V4Properties properties =
        V4Properties.builder()
            .credentials(store.credentials().resolveCredentials())
            .credentialScope(new CredentialScope(store.region(), "s3", clock.instant()))
            .signingClock(clock)
            .doubleUrlEncode(false)
            .normalizePath(false)
            .build();
    Map<String, List<String>> added = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    added.putAll(V4RequestSigner.header(properties).sign(http).getSignedRequest().headers());
    added.remove("Host");
    request.http().forEachHeader(added::remove);
    return added;
  }
}
