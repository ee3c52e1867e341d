package io.junction.client;

import io.junction.contract.IdempotencyKeys;
import io.junction.contract.JunctionException;
import io.junction.contract.Statement;
import io.junction.contract.StatementPage;
import io.junction.contract.StatementRequest;
import java.time.Duration;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Open transactions, by id or by name. A name can be used again once its transaction has ended, so
 * a program that has the id should give that.
 */
public final class TransactionsApi {
  static final String PATH = "/v1/transactions";

  private final Transport transport;
  private final JunctionClient client;

  TransactionsApi(Transport transport, JunctionClient client) {
    this.transport = transport;
    this.client = client;
  }

  /** Opens a transaction that is rolled back after an hour, and returns its running statement. */
  public Statement begin(@Nullable String name) {
    return begin(StatementRequest.begin(name), null);
  }

  /**
   * Opens a transaction. If an earlier one holds the key, that one is returned, and it may have
   * statements already, or have committed.
   *
   * @param request from {@link StatementRequest#begin}, with a timeout if need be
   * @param key null for a random one
   */
  public Statement begin(StatementRequest request, @Nullable String key) {
    request.checkBegin();
    return client.start(request, IdempotencyKeys.orRandom(key), Duration.ZERO);
  }

  /** Opens a transaction without a name, for a try-with-resources block. */
  public Transaction open() {
    return open(StatementRequest.begin(null), null);
  }

  /**
   * Like {@link #begin(StatementRequest, String)}, for a try-with-resources block.
   *
   * @throws JunctionException with {@code CONFLICT} if the key's transaction is open and has
   *     statements
   */
  public Transaction open(StatementRequest request, @Nullable String key) {
    return new Transaction(client, begin(request, key));
  }

  /** Commits, and waits for the end. Only a statement that has succeeded has landed. */
  public Statement commit(String idOrName) {
    return finish(commit(idOrName, JunctionClient.DEFAULT_WAIT));
  }

  /** Asks to commit, and returns the transaction when it has ended or the wait is over. */
  public Statement commit(String idOrName, Duration wait) {
    return end(idOrName, "commit", wait);
  }

  /** Rolls back, and waits for the end. One that has committed is returned as it is. */
  public Statement rollback(String idOrName) {
    return finish(rollback(idOrName, JunctionClient.DEFAULT_WAIT));
  }

  /** Asks to roll back, and returns the transaction when it has ended or the wait is over. */
  public Statement rollback(String idOrName, Duration wait) {
    return end(idOrName, "rollback", wait);
  }

  /** The open transactions that this principal may see, newest first. */
  public Stream<Statement> list() {
    StatementPage first = transport.send(HttpCall.get(PATH), StatementPage.class);
    return transport
        .pages(first, StatementPage.class, StatementPage::next)
        .flatMap(page -> page.statements().stream());
  }

  private Statement end(String idOrName, String how, Duration wait) {
    HttpCall call =
        HttpCall.post(PATH + "/" + HttpCall.name("transaction", idOrName) + "/" + how, null)
            .with("wait_seconds", JunctionClient.seconds(wait))
            .plusTimeout(wait);
    try {
      return transport.sendWithRetries(call, Statement.class);
    } catch (JunctionException e) {
      throw e.refusal() ? e : JunctionClient.unknown(e, "It is safe to repeat the " + how + ".");
    }
  }

  private Statement finish(Statement ending) {
    try {
      return ending.ended() ? ending : client.await(ending.id());
    } catch (JunctionException e) {
      // The request was accepted, so even a refusal here must not read as "nothing changed".
      throw JunctionClient.unknown(e, "Ask for statement " + ending.id() + ".");
    }
  }
}
