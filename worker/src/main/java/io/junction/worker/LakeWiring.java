package io.junction.worker;

import com.google.inject.AbstractModule;
import com.google.inject.Provides;
import io.junction.commit.storage.S3Access;
import io.junction.commit.storage.Storage;
import io.junction.commit.upstream.JdbcUpstream;
import io.junction.commit.upstream.RestAccess;
import io.junction.commit.upstream.RestUpstream;
import io.junction.commit.upstream.UpstreamGateway;
import io.junction.contract.Text;
import io.junction.ledger.access.Secret;
import io.junction.worker.settings.LakeSettings;
import io.junction.worker.settings.Setting;
import io.junction.worker.settings.Settings;
import io.junction.worker.settings.WorkerSettings;
import jakarta.inject.Singleton;
import java.net.URI;
import java.util.Optional;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NoSuchWarehouseException;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.rest.ResourcePaths;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Connects the storage and the upstream catalog that the settings name. One that refuses the worker
 * stops its start. One that is only unavailable does not.
 */
final class LakeWiring extends AbstractModule {
  private static final Logger LOG = LoggerFactory.getLogger(LakeWiring.class);

  @Provides
  @Singleton
  static Storage storage(Settings settings) {
    String warehouse = settings.get(LakeSettings.WAREHOUSE);

    Storage storage =
        new Storage(
            warehouse,
            settings.find(LakeSettings.S3_REGION).map(region -> s3(settings, region)).orElse(null));
    storage
        .refusal()
        .ifPresent(
            why -> {
              throw new Settings.Invalid(
                  "%s cannot be listed: S3 answers %s. Check the bucket, %s and %s."
                      .formatted(
                          LakeSettings.WAREHOUSE.key(),
                          why,
                          LakeSettings.S3_REGION.key(),
                          LakeSettings.S3_ACCESS_KEY_ID.key()));
            });
    return storage;
  }

  @Provides
  @Singleton
  static UpstreamGateway upstream(Settings settings, Storage storage) {
    if (settings.find(LakeSettings.UPSTREAM_URL).isEmpty()) {
      return new UpstreamGateway(
          () -> new JdbcUpstream(settings.get(WorkerSettings.POSTGRES_URL), storage));
    }
    RestAccess access = rest(settings);
    check(access);
    return new UpstreamGateway(() -> new RestUpstream(access));
  }

  private static S3Access s3(Settings settings, String region) {
    URI endpoint = settings.find(LakeSettings.S3_ENDPOINT).orElse(null);
    return new S3Access(
        region,
        endpoint,
        settings.find(LakeSettings.S3_PATH_STYLE).orElse(endpoint != null),
        settings
            .find(LakeSettings.S3_ACCESS_KEY_ID)
            .map(id -> S3Access.key(id, settings.get(LakeSettings.S3_SECRET_ACCESS_KEY).text()))
            .orElseGet(S3Access::ambientKey));
  }

  private static RestAccess rest(Settings settings) {
    Optional<Secret> token = settings.find(LakeSettings.UPSTREAM_TOKEN);
    Optional<RestAccess.Client> client =
        settings
            .find(LakeSettings.UPSTREAM_CLIENT_ID)
            .map(
                id ->
                    new RestAccess.Client(
                        settings
                            .find(LakeSettings.UPSTREAM_TOKEN_URL)
                            .orElse(ResourcePaths.tokens()),
                        id,
                        settings.get(LakeSettings.UPSTREAM_CLIENT_SECRET),
                        settings.get(LakeSettings.UPSTREAM_SCOPE)));

    return new RestAccess(
        settings.get(LakeSettings.UPSTREAM_URL),
        settings.find(LakeSettings.UPSTREAM_WAREHOUSE).orElse(null),
        settings.find(LakeSettings.UPSTREAM_PREFIX).orElse(null),
        token.orElse(null),
        client.orElse(null));
  }

  private static void check(RestAccess access) {
    try {
      new RestUpstream(access).close();
    } catch (NotAuthorizedException | ForbiddenException e) {
      throw refused(
          access.client() == null ? LakeSettings.UPSTREAM_TOKEN : LakeSettings.UPSTREAM_CLIENT_ID,
          e);
    } catch (NoSuchWarehouseException | BadRequestException e) {
      throw refused(LakeSettings.UPSTREAM_WAREHOUSE, e);
    } catch (RestUpstream.Unfit e) {
      throw new Settings.Invalid(
          LakeSettings.UPSTREAM_URL.key()
              + " names a catalog that Junction cannot use: "
              + e.getMessage()
              + ".");
    } catch (RuntimeException e) {
      LOG.warn(
          "The catalog at {} is not answering yet: {}",
          LakeSettings.UPSTREAM_URL.key(),
          e.toString());
    }
  }

  private static Settings.Invalid refused(Setting<?> setting, RuntimeException answer) {
    return new Settings.Invalid(
        "%s is missing or wrong. The catalog at %s answers: %s"
            .formatted(
                setting.key(),
                LakeSettings.UPSTREAM_URL.key(),
                Text.shorten(Text.oneLine(String.valueOf(answer.getMessage())), 300)));
  }
}
