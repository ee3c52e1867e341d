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
    Integer max = orUsageError(limit::max);
    Stream<Tenancy.AccessEvent> all =
        client().access().events(principal, allowed == denied ? null : allowed);
    Stream<Tenancy.AccessEvent> events = max == null ? all : all.limit(max);
    if (json()) {
      out().jsonPage("events", events);
    } else {
      TextTable list =
          new TextTable(
              out(), "time", "principal", "privilege", "object", "decision", "source", "statement");
      out().whileOpen(events).forEachOrdered(event -> addRow(list, event));
      list.finishOr("No decisions found.");
      limit.mention(out(), list.rows());
    }
    return Exit.SUCCESS;
  }

  private static void addRow(TextTable list, Tenancy.AccessEvent e) {
    String decision = e.allowed() ? "allowed" : "denied";
    list.row(
        e.at(), e.principal(), e.privilege(), e.object(), decision, e.source(), e.statementId());
  }
}
