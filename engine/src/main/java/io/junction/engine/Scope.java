package io.junction.engine;

import io.junction.contract.Parameters;
import io.junction.contract.SqlContext;
import io.junction.ledger.access.Isolation;
import io.junction.ledger.access.Need;
import io.junction.ledger.access.Subject;
import io.junction.ledger.index.Dataset;
import io.junction.protocol.Plan;
import io.junction.sql.facts.Facts;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An admitted statement, with all that the engine may touch for it.
 *
 * @param sql the text to run: the caller's, with its markers named and spaced
 * @param callersSql that text as it was sent, for the positions of errors; null if Junction made it
 * @param catalogs the catalogs that it names, in each spelling that it uses
 * @param datasets its target and sources, with views expanded
 * @param sources the tables and views whose rows it reads, other than as its target
 * @param plan null unless it writes
 * @param isolation that of its transaction
 * @param needs the privileges that it was found to have
 * @param temporaryViews those of its context that it reads, each after those that it uses
 * @param nothingToDrop whether it drops, if it exists, something that does not
 */
public record Scope(
    Subject subject,
    String sql,
    @Nullable String callersSql,
    Parameters parameters,
    Facts facts,
    String defaultCatalog,
    String defaultSchema,
    Set<String> catalogs,
    List<Dataset> datasets,
    List<Dataset> sources,
    @Nullable Plan plan,
    boolean nothingToDrop,
    Isolation isolation,
    List<Need> needs,
    SqlContext context,
    List<ExpandedView> temporaryViews) {
  /** Whether it reads the rows of several tables, which it must see as of one moment. */
  public boolean readsSeveralTables() {
    Stream<UUID> target =
        plan == null || plan.sharesTurn() ? Stream.empty() : Stream.ofNullable(plan.datasetId());
    return Stream.concat(target, sources.stream().filter(d -> !d.isView()).map(Dataset::id))
            .distinct()
            .count()
        > 1;
  }

  /** The ids and revisions that the face lets the statement's credential load. */
  public List<UUID> admitted() {
    return datasets.stream().flatMap(d -> Stream.of(d.id(), d.revision())).distinct().toList();
  }
}
