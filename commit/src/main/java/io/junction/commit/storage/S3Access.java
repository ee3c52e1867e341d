package io.junction.commit.storage;

import java.net.URI;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;

/**
 * The S3 store, and the worker's key to it.
 *
 * @param endpoint null for Amazon's own
 * @param pathStyle whether the bucket goes in a request's path, and not in its host name
 */
public record S3Access(
    String region, @Nullable URI endpoint, boolean pathStyle, AwsCredentialsProvider credentials) {

  public static AwsCredentialsProvider key(String id, String secret) {
    return StaticCredentialsProvider.create(AwsBasicCredentials.create(id, secret));
  }

  /** Whatever the AWS SDK finds: variables, a profile, or the role of the pod or machine. */
  public static AwsCredentialsProvider ambientKey() {
    return DefaultCredentialsProvider.builder().build();
  }

  /** Where the store is, as Iceberg's clients want to be told. It holds no secret. */
  public Map<String, String> clientProperties() {
    Map<String, String> properties = new HashMap<>();
    properties.put("client.region", region);
    properties.put("s3.region", region);
    properties.put("s3.path-style-access", String.valueOf(pathStyle));
    if (endpoint != null) {
      properties.put("s3.endpoint", endpoint.toString());
    }
    return properties;
  }

  /** The addresses at which the store answers, without a bucket. */
  public List<URI> origins() {
    return endpoint != null
        ? List.of(endpoint)
        : List.of(
            URI.create("https://s3." + region + ".amazonaws.com"),
            URI.create("https://s3.amazonaws.com"));
  }

  S3Client client() {
    S3ClientBuilder client =
        S3Client.builder()
            .region(Region.of(region))
            .credentialsProvider(credentials)
            .forcePathStyle(pathStyle)
            // Not every store takes the checksums that the SDK adds unasked.
            .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
            .httpClientBuilder(
                UrlConnectionHttpClient.builder()
                    .connectionTimeout(Duration.ofSeconds(3))
                    .socketTimeout(Duration.ofSeconds(8)));
    return (endpoint == null ? client : client.endpointOverride(endpoint)).build();
  }
}
