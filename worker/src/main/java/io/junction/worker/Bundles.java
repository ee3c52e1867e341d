package io.junction.worker;

import com.google.inject.AbstractModule;
import com.google.inject.Provides;
import io.junction.activities.PruneActivity;
import io.junction.activities.UpkeepActivities;
import io.junction.activities.WriteActivities;
import io.junction.commit.CommitFiles;
import io.junction.commit.EmptySnapshots;
import io.junction.commit.Fence;
import io.junction.commit.Lake;
import io.junction.commit.Settlement;
import io.junction.engine.SessionStopper;
import io.junction.ledger.Lifetimes;
import io.junction.ledger.Pruner;
import io.junction.ledger.Store;
import io.junction.ledger.db.Database;
import io.junction.ledger.operation.Attempts;
import io.junction.ledger.operation.Closings;
import io.junction.ledger.operation.Intents;
import io.junction.ledger.operation.Ledger;
import io.junction.ledger.operation.Openings;
import io.junction.ledger.operation.OutsideEntries;
import io.junction.service.Engine;
import io.junction.service.outside.OutsideOperations;
import io.junction.service.upkeep.Census;
import io.junction.service.upkeep.Purge;
import io.junction.service.upkeep.Repairs;
import io.junction.service.write.Runs;
import io.junction.worker.settings.Settings;
import jakarta.inject.Singleton;
import java.lang.reflect.Constructor;

/** Binds the classes whose constructors have no {@code @Inject}. */
abstract class Bundles extends AbstractModule {
  @SuppressWarnings("unchecked")
  <T> void byConstructor(Class<T> type) {
    bind(type)
        .toConstructor((Constructor<T>) type.getDeclaredConstructors()[0])
        .in(Singleton.class);
  }

  static final class Shared extends Bundles {
    @Override
    protected void configure() {
      byConstructor(Store.class);
      byConstructor(Attempts.class);
      byConstructor(Intents.class);
      byConstructor(Closings.class);
      byConstructor(OutsideEntries.class);
      byConstructor(Lake.class);
      byConstructor(EmptySnapshots.class);
      byConstructor(CommitFiles.class);
      byConstructor(Fence.class);
      byConstructor(Settlement.class);
    }

    @Provides
    Openings openings(Database db, Ledger ledger, Lifetimes lifetimes) {
      return new Openings(db, ledger, lifetimes.keys());
    }

    @Provides
    Pruner pruner(Store store, Lifetimes lifetimes) {
      return new Pruner(store, lifetimes.keys(), lifetimes.accessEvents());
    }

    @Provides
    Purge purge(Lake lake, Lifetimes lifetimes) {
      return new Purge(lake, lifetimes.droppedTables());
    }
  }

  static final class Statements extends Bundles {
    @Override
    protected void configure() {
      byConstructor(OutsideOperations.class);
      byConstructor(Engine.class);
      byConstructor(Runs.class);
      byConstructor(TemporalHost.class);
      byConstructor(WriteActivities.class);
      byConstructor(PruneActivity.class);
    }

    @Provides
    UpkeepActivities upkeep(
        Settings settings,
        Lake lake,
        SessionStopper spark,
        Runs runs,
        Census census,
        Repairs repairs) {
      return new UpkeepActivities(lake, spark, runs, settings.ratifyAbortLimit, census, repairs);
    }
  }
}
