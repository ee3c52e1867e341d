package io.junction.commit;

import static java.util.Objects.requireNonNull;

import io.junction.commit.Looks.Chain;
import io.junction.commit.Looks.Link;
import io.junction.commit.recovery.Recovery;
import io.junction.commit.upstream.Upstream;
import io.junction.commit.upstream.UpstreamCommits;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.StatementError;
import io.junction.ledger.operation.Event;
import io.junction.ledger.operation.Intents;
import io.junction.ledger.operation.Ledger;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.Operations;
import jakarta.inject.Inject;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lets at most one change set of an operation reach the upstream catalog at a time. A group of
 * appends passes as one change set. The {@link IntentResolver} finds out what became of it.
 */
final class Fence {
  /** One attempt's change set. */
  record Part(Operation op, int attempt, List<SignedCommit> tables) {
    Intents.Part stored() {
      return new Intents.Part(
          op.id(), attempt, tables.stream().map(SignedCommit::request).toList());
    }

    Stream<Link> links() {
      return tables.stream()
          .filter(table -> Looks.isFenced(op, table.commit()))
          .map(table -> new Link(op.id(), table.table(), table.commit()));
    }
  }

  /**
   * What was sent upstream, if the receipt says that it was stored.
   *
   * @param op the oldest of its operations, as it was before
   * @param refusal the upstream's reply, if it was one
   */
  record Forwarded(
      Operation op,
      Intents.Receipt receipt,
      List<Chain> chains,
      @Nullable StatementError refusal) {}

  private static final String REFUSES = "The upstream catalog refuses the commit: ";

  private final Ledger ledger;
  private final Operations operations;
  private final Intents intents;
  private final UpstreamCommits upstream;
  private final CommitFiles files;
  private final Recovery recovery;

  @Inject
  Fence(
      Ledger ledger,
      Operations operations,
      Intents intents,
      UpstreamCommits upstream,
      CommitFiles files,
      Recovery recovery) {
    this.recovery = recovery;
    this.ledger = ledger;
    this.operations = operations;
    this.intents = intents;
    this.upstream = upstream;
    this.files = files;
  }

  /**
   * Stores signed commits as the operation's intents and, only if that worked, forwards them.
   *
   * @param check runs first in the transaction that stores them, and throws to stop that
   */
  Forwarded forward(Operation op, int attempt, List<SignedCommit> signed, Runnable check) {
    return forward(List.of(new Part(op, attempt, signed)), check);
  }

  /** The same for a group of appends to one table, which are stored all or none. */
  Forwarded forward(List<Part> signed, Runnable check) {
    List<Part> parts =
        signed.stream()
            .map(one -> new Part(one.op(), one.attempt(), recovery.seal(one.op(), one.tables())))
            .toList();
    Operation op =
        parts.stream().map(Part::op).min(Comparator.comparing(Operation::createdAt)).orElseThrow();
    List<Chain> chains = Chain.of(parts.stream().flatMap(Part::links).toList());
    chains.forEach(chain -> files.sync(chain.commit()));
    parts.get(0).tables().stream()
        .filter(table -> !Looks.isFenced(op, table.commit()))
        .forEach(this::createAhead);
    List<UpstreamCommits.Update> fenced = chains.stream().map(Chain::update).toList();
    List<Intents.Part> requests = parts.stream().map(Part::stored).toList();
    Supplier<Intents.Receipt> checkAndStore =
        () -> {
          check.run();
          return store(requests, fenced.isEmpty());
        };
    Intents.Receipt receipt =
        files.unlessCleaned(op, fenced, () -> operations.transaction(checkAndStore));
    boolean sends = receipt.stored() == Intents.Stored.YES && !fenced.isEmpty();
    return new Forwarded(op, receipt, chains, sends ? send(receipt.serials(), fenced, null) : null);
  }

  /** With nothing to forward, a transaction lands as it is stored. */
  private Intents.Receipt store(List<Intents.Part> requests, boolean landed) {
    Intents.Receipt receipt = intents.store(requests);
    if (landed && receipt.stored() == Intents.Stored.YES) {
      recordAll(
          receipt.serials(), (op, serial) -> new Event.Landed(serial, Proofs.indexChanged("")));
    }
    return receipt;
  }

  private void createAhead(SignedCommit table) {
    files.sync(table.commit());
    Optional<String> refusal = upstream.commit(List.of(table.update()));
    if (upstream.find(Upstream.nameOf(table.table())).isEmpty()) {
      throw refusal
          .map(words -> JunctionException.invalid(REFUSES + words))
          .orElseGet(
              () ->
                  new JunctionException(
                      ErrorCode.UNAVAILABLE,
                      "The upstream catalog has not created "
                          + table.table().fullName()
                          + " yet."));
    }
  }

  /** Takes the refusal of the copy before, and returns that of this one. */
  @Nullable StatementError send(
      Map<UUID, Integer> serials,
      List<UpstreamCommits.Update> updates,
      @Nullable StatementError before) {
    StatementError refusal =
        upstream
            .commit(updates)
            .map(words -> StatementError.of(ErrorCode.INVALID_REQUEST, REFUSES + words))
            .orElse(null);
    if (refusal != null || before != null) {
      recordAll(serials, (member, serial) -> new Event.UpstreamReplied(serial, refusal));
    }
    return refusal;
  }

  /** Stores a finding about these intents, for all their operations at once. */
  void recordAll(Map<UUID, Integer> serials, BiFunction<Operation, Integer, Event> finding) {
    ledger.applyToAll(
        serials.keySet(),
        member -> finding.apply(member, requireNonNull(serials.get(member.id()))));
  }
}
