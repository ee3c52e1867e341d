package io.junction.worker;

import com.google.inject.AbstractModule;
import io.junction.commit.Lake;
import io.junction.worker.settings.Settings;
import java.lang.reflect.RecordComponent;
import org.jspecify.annotations.Nullable;

/** Provides what the settings decide. Everything else is made through its constructor. */
final class Wiring extends AbstractModule {
  private final Settings settings;
  private final Lake lake;
  private final @Nullable Runner runner;

  Wiring(Settings settings, Lake lake, @Nullable Runner runner) {
    this.settings = settings;
    this.lake = lake;
    this.runner = runner;
  }

  @Override
  protected void configure() {
    binder().requireAtInjectOnConstructors();
    binder().disableCircularProxies();
    bind(Settings.class).toInstance(settings);
    bind(Lake.class).toInstance(lake);
    bindParts(lake);
    bindParts(lake.store());
    if (runner != null) {
      bindParts(runner);
      bindParts(runner.engine());
    }
  }

  private void bindParts(Record bundle) {
    for (RecordComponent part : bundle.getClass().getRecordComponents()) {
      try {
        bindPart(part.getType(), part.getAccessor().invoke(bundle));
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException(e);
      }
    }
  }

  private <T> void bindPart(Class<T> type, Object part) {
    bind(type).toInstance(type.cast(part));
  }
}
