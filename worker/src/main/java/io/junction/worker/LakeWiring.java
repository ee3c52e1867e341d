package io.junction.worker;

import io.junction.catalog.Lake;
import io.junction.catalog.upstream.JdbcUpstream;
import io.junction.catalog.upstream.RestUpstream;
import io.junction.catalog.upstream.Storage;
import io.junction.catalog.upstream.Upstream;
import io.junction.catalog.upstream.UpstreamGateway;
import io.junction.ledger.Store;
import io.junction.worker.settings.LakeSettings;
import io.junction.worker.settings.Settings;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Map;

/** Connects the storage and the upstream catalog that the settings name. */
final class LakeWiring {
  private LakeWiring() {}

  static Lake open(Settings settings, Store store, MeterRegistry metrics) {
    Storage storage = new Storage(settings.get(LakeSettings.WAREHOUSE));
    return Lake.of(
        store, upstream(settings, storage), storage, settings.get(Settings.AUDITOR), metrics);
  }

  private static UpstreamGateway upstream(Settings settings, Storage storage) {
    return new UpstreamGateway(
        () ->
            settings
                .find(LakeSettings.UPSTREAM_URL)
                .<Upstream>map(url -> new RestUpstream(Map.of("uri", url)))
                .orElseGet(() -> new JdbcUpstream(settings.get(Settings.POSTGRES_URL), storage)));
  }
}
