package io.junction.cli;

import io.junction.client.QueryFilter;
import io.junction.contract.State;
import io.junction.contract.Statement;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "queries",
    description = "List running and recent queries, newest first. An owner sees everyone's.")
final class QueriesCommand extends ClientCommand {
  @Option(names = "--running", description = "Only those that still run.")
  boolean running;

  @Option(
      names = "--principal",
      paramLabel = "NAME",
      description = "Only this user's or service's.")
  @Nullable String principal;

  @Option(
      names = "--workspace",
      paramLabel = "NAME",
      description = "Another workspace's queries. Admin.")
  @Nullable String workspace;

  @Mixin Limit limit;

  @Override
  int run() {
    Integer max = orUsageError(limit::max);
    QueryFilter filter = new QueryFilter(principal, running ? State.RUNNING : null, workspace);
    Stream<Statement> queries =
        (workspace == null ? client() : admin())
            .queries(filter)
            .limit(max == null ? Long.MAX_VALUE : max.longValue());
    if (json()) {
      out().jsonPage("statements", queries);
    } else {
      TextTable list = new TextTable(out(), "id", "created", "principal", "state", "sql");
      out().whileOpen(queries).forEachOrdered(query -> addRow(list, query));
      list.finishOr("No queries found.");
      limit.mention(out(), list.rows());
    }
    return Exit.SUCCESS;
  }

  private static void addRow(TextTable list, Statement q) {
    list.row(
        q.id(), q.createdAt(), q.principal(), Output.words(q.state()), HistoryCommand.sqlOf(q));
  }
}
