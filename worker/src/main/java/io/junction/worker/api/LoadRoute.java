package io.junction.worker.api;

import static java.util.Objects.requireNonNullElse;

import io.junction.contract.FileOptions;
import io.junction.contract.JunctionException;
import io.junction.contract.LoadMode;
import io.junction.contract.Origin;
import io.junction.contract.Parameters;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import io.junction.contract.Task;
import io.junction.contract.Text;
import io.junction.http.RequestIo;
import io.junction.ledger.access.Rights;
import io.junction.ledger.dataset.Labels;
import io.junction.service.load.LoadSql;
import io.junction.service.load.Loads;
import io.junction.service.load.ReceivedFile;
import io.junction.service.read.Results;
import io.junction.worker.Health;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** {@code POST /v1/tables/{name}/rows}: a write whose rows are the request's body. */
final class LoadRoute {
  private final Health health;
  private final Statements statements;
  private final Loads loads;

  LoadRoute(Api.Services services) {
    health = services.health();
    statements = new Statements(services, new Results(services.lake().store().queries()));
    loads = services.engine().loads();
  }

  CompletableFuture<Statement> load(ApiRequest call) {
    Rights rights = call.rights();
    call.requireValues();
    // The digest decides whether this is a replay, so the file comes before any look at the table.
    try (ReceivedFile file = ReceivedFile.from(RequestIo.of(call.http()).body())) {
      Task.Load load = task(call, file);
      StatementRequest request =
          new StatementRequest(
              LoadSql.label(load),
              Parameters.NONE,
              null,
              (int)
                  call.number(
                      "timeout_seconds",
                      StatementRequest.DEFAULT_TIMEOUT_SECONDS,
                      1,
                      Integer.MAX_VALUE),
              call.flag("dry_run"),
              call.optionalNumber("max_affected_rows", 0, Long.MAX_VALUE),
              load);
      Statements.Wait wait = call.patience(Submission.USUAL_WAIT_SECONDS);
      Statements.Attachment upload =
          new Statements.Attachment(
              (id, plan) -> loads.stage(id, plan, load, file), loads::discard);
      return health.accept(
          () ->
              statements.submit(
                  rights, call.http().header("Idempotency-Key"), request, wait, upload));
    }
  }

  private static Task.Load task(ApiRequest call, ReceivedFile file) {
    LoadMode mode = requireNonNullElse(call.choice("mode", LoadMode.class), LoadMode.APPEND);
    List<String> key = call.list("key");
    if (!key.isEmpty() && mode != LoadMode.UPSERT) {
      throw JunctionException.invalid(
          "\"key\" names the columns of an upsert. Add mode=upsert, or leave it out.");
    }
    return new Task.Load(
        Text.storable(call.http().pathParam("name")),
        mode,
        key,
        new FileOptions(
            call.choice("format", FileOptions.Format.class),
            call.query("encoding"),
            call.choice("decimal", FileOptions.DecimalMark.class),
            call.choice("dates", FileOptions.DateOrder.class),
            call.query("null"),
            call.choice("quote", FileOptions.Quote.class),
            call.choice("escape", FileOptions.Escape.class),
            call.choice("binary", FileOptions.Binary.class)),
        file.sha256(),
        Labels.check(
            new Origin(
                call.query("origin_id"),
                call.query("counterparty_id"),
                call.query("transfer_id"),
                call.query("agreement_id"))));
  }
}
