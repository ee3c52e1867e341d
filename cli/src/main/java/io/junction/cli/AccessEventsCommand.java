package io.junction.cli;

import io.junction.contract.Tenancy;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "access-events", description = "List access decisions, newest first.")
final class AccessEventsCommand extends ClientCommand {
  @Option(
      names = "--principal",
      paramLabel = "NAME",
      description = "Only those about this user or service.")
  @Nullable String principal;

  @Option(names = "--allowed", description = "Only what was allowed.")
  boolean allowed;

  @Option(names = "--denied", description = "Only what was denied.")
  boolean denied;

  @Mixin Limit limit;

  @Override
  int run() {
    Integer most = orUsageError(limit::most);
    Stream<Tenancy.AccessEvent> events =
        client()
            .access()
            .events(principal, allowed == denied ? null : allowed)
            .limit(most == null ? Long.MAX_VALUE : most);
    if (json()) {
      out().jsonPage("events", events);
    } else {
      TextTable list =
          new TextTable(
              out(), "time", "principal", "privilege", "object", "decision", "source", "statement");
      out()
          .whileOpen(events)
          .forEachOrdered(
              e ->
                  list.row(
                      e.at(),
                      e.principal(),
                      e.privilege(),
                      e.object(),
                      e.allowed() ? "allowed" : "denied",
                      e.source(),
                      e.statementId()));
      list.finishOr("No decisions found.");
      limit.mention(out(), list.rows());
    }
    return Exit.SUCCESS;
  }
}
