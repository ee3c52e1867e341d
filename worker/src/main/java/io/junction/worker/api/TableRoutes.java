package io.junction.worker.api;

import io.junction.activities.gate.Resolver;
import io.junction.contract.Tenancy;
import io.junction.ledger.Store;
import io.junction.ledger.index.Dataset;

/** The routes that treat a table as a dataset, without SQL. */
final class TableRoutes {
  private final Store store;

  TableRoutes(Api.Services services) {
    store = services.lake().store();
  }

  void register(Routes routes) {
    routes.patch("/v1/tables/{name}", this::changeTable);
  }

  private Tenancy.TableChange changeTable(Call call) {
    Dataset table =
        Resolver.of(store, call.subject().workspace())
            .visible(call.rights(), Resolver.parse(call.http().pathParam("name")));
    call.rights().requireOwner(table);
    Tenancy.TableChange change = call.body(Tenancy.TableChange.class);
    store.datasets().setReadOnly(table, change.readOnly());
    return change;
  }
}
