package io.junction.face.signing;

import static java.util.Objects.requireNonNullElse;

import io.junction.commit.storage.S3Path;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Text;
import java.net.URI;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.apache.iceberg.rest.requests.RemoteSignRequest;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;

/**
 * A request to S3 that an engine wants signed, and all that it could do. One that is not on the
 * short list of what Iceberg's clients send is refused.
 *
 * @param path the object that it touches, or the prefix that it lists
 * @param http what is to be signed
 */
public record S3Request(Kind kind, S3Path path, SdkHttpRequest http) {
  /** What a request does. */
  public enum Kind {
    READ,
    /** It makes an object appear. */
    CREATE,
    /** It starts, continues or gives up a multipart upload, which shows nothing yet. */
    UPLOAD,
    DELETE
  }

  /** By method and the names of the query's parameters. */
  private static final Map<String, Kind> ON_OBJECTS =
      Map.of(
          "GET []", Kind.READ,
          "HEAD []", Kind.READ,
          "PUT []", Kind.CREATE,
          "POST [uploads]", Kind.UPLOAD,
          "PUT [partNumber, uploadId]", Kind.UPLOAD,
          "DELETE [uploadId]", Kind.UPLOAD,
          "POST [uploadId]", Kind.CREATE,
          "DELETE []", Kind.DELETE);

  private static final Set<String> LISTING =
      Set.of(
          "list-type",
          "prefix",
          "delimiter",
          "encoding-type",
          "max-keys",
          "continuation-token",
          "start-after",
          "fetch-owner");

  /** Others copy objects, grant access, lock objects or unpack archives. */
  private static final Pattern HARMLESS_HEADERS =
      Pattern.compile(
          "x-amz-(content-sha256|checksum-.*|sdk-checksum-algorithm|trailer|decoded-content-length|te|user-agent|mp-object-size|server-side-encryption(-aws-kms-key-id|-bucket-key-enabled)?)");

  /**
   * Reads a request to the store at one of these origins. A store that takes the bucket in the path
   * may ignore one in the host's name.
   */
  public static S3Request of(RemoteSignRequest request, List<URI> origins, boolean pathStyle) {
    try {
      S3Path path = pathOf(request.uri(), origins, pathStyle);
      SdkHttpRequest http = httpOf(request);
      Set<String> parameters = new TreeSet<>(http.rawQueryParameters().keySet());
      // Some SDKs name the operation here, and S3 ignores it.
      parameters.remove("x-id");
      String shape = http.method() + " " + parameters;
      if (!path.key().isEmpty() && ON_OBJECTS.containsKey(shape)) {
        return checked(ON_OBJECTS.get(shape), path, http);
      } else if (path.key().isEmpty() && shape.equals("POST [delete]")) {
        // Its keys are in its body, and MinIO takes another body under the same signature.
        throw refused("it is a batch delete. Delete one object at a time");
      } else if (path.key().isEmpty()
          && http.method() == SdkHttpMethod.GET
          && parameters.contains("list-type")
          && LISTING.containsAll(parameters)) {
        String prefix = http.firstMatchingRawQueryParameter("prefix").orElse("");
        return checked(Kind.READ, new S3Path(path.bucket(), prefix), http);
      }
      throw refused("it is not a read, upload, listing or delete of objects");
    } catch (IllegalArgumentException e) {
      throw refused("its method or address is malformed");
    }
  }

  public static JunctionException refused(String why) {
    return new JunctionException(
        ErrorCode.NOT_AUTHORIZED, "The face does not sign this request to S3: " + why + ".");
  }

  private static S3Request checked(Kind kind, S3Path path, SdkHttpRequest http) {
    if (!path.plain()) {
      throw refused("a key holds a dot segment, an empty one, a backslash or a control character");
    }
    return new S3Request(kind, path, http);
  }

  private static S3Path pathOf(URI uri, List<URI> origins, boolean pathStyle) {
    String authority = authority(uri);
    String path = requireNonNullElse(uri.getPath(), "").replaceFirst("^/", "");
    for (URI origin : origins) {
      if (!origin.getScheme().equals(uri.getScheme())
          || uri.getRawUserInfo() != null
          || uri.getRawFragment() != null) {
        continue;
      }
      String store = authority(origin);
      if (authority.equals(store)) {
        return S3Path.of("s3://" + path).orElseThrow();
      } else if (!pathStyle && authority.endsWith("." + store)) {
        return new S3Path(authority.substring(0, authority.length() - store.length() - 1), path);
      }
    }
    throw refused("it is not addressed to " + origins.get(0));
  }

  private static String authority(URI uri) {
    int usual = "https".equals(uri.getScheme()) ? 443 : 80;
    return String.valueOf(uri.getHost()).toLowerCase(Locale.ROOT)
        + ":"
        + (uri.getPort() < 0 ? usual : uri.getPort());
  }

  /** Of the engine's headers only S3's own are signed: HTTP clients rewrite the others. */
  private static SdkHttpRequest httpOf(RemoteSignRequest request) {
    SdkHttpRequest.Builder http =
        SdkHttpRequest.builder().method(SdkHttpMethod.valueOf(request.method())).uri(request.uri());
    if (http.rawQueryParameters().values().stream().anyMatch(values -> values.size() > 1)) {
      throw refused("it repeats a parameter");
    }
    if (http.rawQueryParameters().containsKey("uploadId")
        && http.rawQueryParameters().get("uploadId").stream()
            .allMatch(id -> id == null || id.isBlank())) {
      // A store could take it for a plain PUT or DELETE of the object.
      throw refused("it has an uploadId without a value");
    }
    for (Map.Entry<String, List<String>> header : request.headers().entrySet()) {
      String name = header.getKey().strip().toLowerCase(Locale.ROOT);
      if (HARMLESS_HEADERS.matcher(name).matches()) {
        http.putHeader(name, header.getValue());
      } else if (name.matches("x-(amz|minio)-.*") && !name.equals("x-amz-date")) {
        throw refused("it has the header " + Text.shorten(Text.oneLine(name), 100));
      }
    }
    SdkHttpRequest built = http.build();
    // A line break would let the engine write lines of its own into the text that is signed.
    built.forEachHeader(
        (name, values) -> {
          if (!name.matches("[a-z0-9-]+") || !values.stream().allMatch(v -> v.matches("[ -~]*"))) {
            throw refused("a header is malformed");
          }
        });
    return built;
  }
}
