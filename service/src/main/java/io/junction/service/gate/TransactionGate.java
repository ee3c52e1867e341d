package io.junction.service.gate;

import io.junction.commit.Moments;
import io.junction.commit.upstream.UpstreamCommits;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Outcome;
import io.junction.contract.Text;
import io.junction.engine.Scope;
import io.junction.ledger.access.Isolation;
import io.junction.ledger.access.Rights;
import io.junction.ledger.access.Subject;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Datasets;
import io.junction.ledger.index.Index;
import io.junction.ledger.operation.Indexes;
import io.junction.ledger.operation.Transactions;
import io.junction.ledger.operation.Transactions.Transaction;
import io.junction.protocol.Action;
import io.junction.protocol.Plan;
import jakarta.inject.Inject;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Who may enter a transaction, and how much it may hold. */
public final class TransactionGate {
  private final Transactions transactions;
  private final Moments moments;
  private final Indexes indexes;
  private final Datasets datasets;
  private final UpstreamCommits upstream;

  @Inject
  TransactionGate(
      Transactions transactions,
      Moments moments,
      Indexes indexes,
      Datasets datasets,
      UpstreamCommits upstream) {
    this.transactions = transactions;
    this.moments = moments;
    this.indexes = indexes;
    this.datasets = datasets;
    this.upstream = upstream;
  }

  /** A transaction, for its own principal and for an owner of its workspace. */
  public Transaction find(Rights rights, String idOrName) {
    Subject subject = rights.subject();
    return transactions
        .find(subject.workspace().id(), idOrName)
        .filter(
            found ->
                found.principal().equals(subject.principal()) || rights.owns(subject.workspace()))
        .orElseThrow(() -> notFound(idOrName));
  }

  public static JunctionException notFound(String idOrName) {
    return new JunctionException(
        ErrorCode.NOT_FOUND,
        "There is no transaction %s for this principal. Check the id or name, or begin one."
            .formatted(Text.shorten(Text.oneLine(idOrName), 200)));
  }

  /** What a statement sees. The first to enter a transaction fixes its moment. */
  public Isolation enter(Rights rights, @Nullable String idOrName) {
    if (idOrName == null) {
      return Isolation.NONE;
    }
    Transaction transaction = find(rights, idOrName);
    if (transaction.outcome() != Outcome.OPEN) {
      throw new JunctionException(
          ErrorCode.CONFLICT,
          "The transaction %s has ended as %s, and takes no more statements. Begin a new one."
              .formatted(transaction.id(), transaction.outcome().code()));
    }
    long moment =
        transaction.moment() != null
            ? transaction.moment()
            : transactions.fixMoment(
                transaction, moments.forTransaction(rights.subject().workspace().id()));
    return new Isolation(transaction.id(), null, moment);
  }

  public Index indexOf(Isolation view) {
    return indexes.of(view);
  }

  /** Refuses an admitted statement that its transaction cannot take. */
  void check(Scope scope, UUID statementId) {
    Isolation view = scope.isolation();
    if (view.transactionId() == null || view.moment() == null) {
      return;
    }
    Optional<Dataset> newer = datasets.namedAfter(scope.datasets(), view.moment());
    if (newer.isPresent()) {
      throw new JunctionException(
          ErrorCode.CONFLICT,
          newer.get().fullName()
              + " was created, renamed or redefined after the transaction's first statement. Use it in a new transaction.");
    } else if (scope.plan() != null) {
      sizeOf(scope.subject(), view.transactionId(), statementId).add(scope.plan());
    }
  }

  /** What a transaction holds, less one statement, for a principal that is to write in it. */
  public Size sizeOf(Subject writer, @Nullable UUID transactionId, UUID statementId) {
    Size size = new Size();
    if (transactionId != null) {
      if (!transactions.get(transactionId).principal().equals(writer.principal())) {
        throw new JunctionException(
            ErrorCode.NOT_AUTHORIZED,
            "Only the principal that began a transaction writes in it. An owner may read in it, and end it.");
      }
      size.statements = transactions.size(transactionId, statementId);
      for (Transactions.Changed table : transactions.changed(transactionId)) {
        size.tables.add(table.datasetId());
        if (table.committedTo()) {
          size.committedTo.add(table.datasetId());
        }
      }
    }
    return size;
  }

  /** A transaction's statements and tables, which are held to the limits. */
  public final class Size {
    private final Set<UUID> tables = new HashSet<>();
    private final Set<UUID> committedTo = new HashSet<>();
    private int statements;

    /** Counts a statement, and refuses it if it is one too many. */
    public void add(Plan plan) {
      if (++statements > Transactions.MAX_STATEMENTS) {
        throw tooLarge(Transactions.MAX_STATEMENTS + " statements");
      }
      for (Plan.Target target : plan.targets()) {
        UUID id = target.datasetId();
        if (id != null && plan.action() != Action.DROP_VIEW) {
          tables.add(id);
        }
        if (id != null
            && plan.action().commitsToTable()
            && !upstream.commitsAtomically()
            && exists(id)
            && committedTo.add(id)
            && committedTo.size() > 1) {
          throw JunctionException.invalid(
              "The upstream catalog is not declared atomic, so a transaction can change only one table that exists. Send a statement for each, or ask an operator about JUNCTION_UPSTREAM_ATOMIC.");
        }
      }
      if (tables.size() + (plan.action() == Action.CREATE_TABLE ? 1 : 0)
          > Transactions.MAX_TABLES) {
        throw tooLarge(Transactions.MAX_TABLES + " tables");
      }
    }

    /** Counts a table that a script will create. */
    void addNew(UUID datasetId) {
      tables.add(datasetId);
    }

    private boolean exists(UUID id) {
      return datasets.find(id).filter(table -> table.state() != Dataset.Stage.PENDING).isPresent();
    }
  }

  public static JunctionException tooLarge(String limit) {
    return new JunctionException(
        ErrorCode.TOO_LARGE, "A transaction holds at most " + limit + ". Split the work.");
  }
}
