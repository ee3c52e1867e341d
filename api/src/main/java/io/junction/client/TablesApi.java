package io.junction.client;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.junction.contract.EraseRequest;
import io.junction.contract.ErrorCode;
import io.junction.contract.FileOptions;
import io.junction.contract.IdempotencyKeys;
import io.junction.contract.Json;
import io.junction.contract.JunctionException;
import io.junction.contract.LoadRequest;
import io.junction.contract.MaintenanceTask;
import io.junction.contract.RowPage;
import io.junction.contract.RowsRequest;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import io.junction.contract.TableDescriptor;
import io.junction.contract.Tenancy;
import java.io.FileNotFoundException;
import java.io.InputStream;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tables as datasets: what they are, their rows, and files loaded into them. */
public final class TablesApi {
  /** The slowest that a file is expected to be sent and checked. */
  private static final long MIN_BYTES_PER_SECOND = 200_000;

  /** A larger file may have to wait while the worker reads others, which can take minutes. */
  private static final long SMALL_FILE_BYTES = 1 << 20;

  private static final Duration MAX_QUEUED = Duration.ofMinutes(10);

  private static final Duration READ_TIMEOUT = Duration.ofMinutes(10);

  private final Transport transport;
  private final JunctionClient client;

  TablesApi(Transport transport, JunctionClient client) {
    this.transport = transport;
    this.client = client;
  }

  /** The descriptor, with the table's newest writes. */
  public TableDescriptor describe(String table) {
    return transport.send(HttpCall.get(path(table)), TableDescriptor.class);
  }

  /** All writes of a described table, newest first, fetched as the stream is read. */
  public Stream<TableDescriptor.Write> writes(TableDescriptor table) {
    return transport
        .pages(table, TableDescriptor.class, page -> page.provenance().next())
        .flatMap(page -> page.provenance().writes().stream());
  }

  /** Changes what is not null, and returns the table's settings and labels. */
  public Tenancy.TableChange change(String table, Tenancy.TableChange change) {
    return transport.send(HttpCall.of("PATCH", path(table), change), Tenancy.TableChange.class);
  }

  /** Refuses writes to the table, or allows them again. For its owners. */
  public Tenancy.TableChange setReadOnly(String table, boolean readOnly) {
    return change(table, new Tenancy.TableChange(readOnly));
  }

  /**
   * Runs these tasks now, or all of them, and waits for the end. For a key or a preview, run {@link
   * StatementRequest#maintain}.
   */
  public Statement maintain(String table, MaintenanceTask... tasks) {
    return client.run(StatementRequest.maintain(table, tasks), null);
  }

  /**
   * Erases rows for good, or previews that, and waits for the receipt. For the table's owners.
   *
   * @param key null for a random one
   */
  public Statement erase(EraseRequest request, @Nullable String key) {
    String usedKey = IdempotencyKeys.orRandom(key);
    return client.finish(startErase(request, usedKey, JunctionClient.DEFAULT_WAIT), usedKey);
  }

  /** Sends an erase until it is accepted, and returns it when it has ended or the wait is over. */
  public Statement startErase(EraseRequest request, String key, Duration wait) {
    ObjectNode body = Json.mapper().valueToTree(request);
    body.put("wait_seconds", JunctionClient.seconds(wait)).remove("table");
    HttpCall call = HttpCall.post(path(request.table()) + "/erase", body);
    return client.start(call.withKey(IdempotencyKeys.check(key)).plusTimeout(wait), key);
  }

  /** One page of rows. */
  public RowPage rows(String table, RowsRequest request) {
    return transport.send(reading(table, request), RowPage.class);
  }

  /** This page and those after it, at its snapshot, fetched as the stream is read. */
  public Stream<RowPage> pages(RowPage first) {
    return transport.pages(first, RowPage.class, RowPage::next, READ_TIMEOUT);
  }

  /** The rows as JSON Lines, which the caller closes. Reading fails if they are cut short. */
  public InputStream stream(String table, RowsRequest request) {
    // The answer begins once Spark has sorted the table.
    return transport.open(
        reading(table, request)
            .with("format", "jsonl")
            .plusTimeout(Duration.ofSeconds(StatementRequest.DEFAULT_TIMEOUT_SECONDS)));
  }

  /**
   * Loads a CSV, JSON Lines or Parquet file and waits for the end. It lands at most once, however
   * often it had to be sent. The dry run of a new table has its columns and first rows as its
   * result.
   *
   * @param key null for a random one
   */
  public Statement load(LoadRequest request, Path file, @Nullable String key) {
    return run(request, contentOf(file), key);
  }

  /** Like {@link #load(LoadRequest, Path, String)}, for a file in memory. */
  public Statement load(LoadRequest request, byte[] file, @Nullable String key) {
    return run(request, BodyPublishers.ofByteArray(file), key);
  }

  /** Sends a load until it is accepted, and returns it when it has ended or the wait is over. */
  public Statement startLoad(LoadRequest request, Path file, String key, Duration wait) {
    return client.start(loading(request, contentOf(file), key, wait), key);
  }

  /** Like {@link #startLoad(LoadRequest, Path, String, Duration)}, for a file in memory. */
  public Statement startLoad(LoadRequest request, byte[] file, String key, Duration wait) {
    return client.start(loading(request, BodyPublishers.ofByteArray(file), key, wait), key);
  }

  private Statement run(LoadRequest request, BodyPublisher file, @Nullable String key) {
    String usedKey = IdempotencyKeys.orRandom(key);
    HttpCall call = loading(request, file, usedKey, JunctionClient.DEFAULT_WAIT);
    Statement first = client.start(call, usedKey);
    // A dry run's rows are not stored, so only the first answer has them.
    return client.finish(first, usedKey).withResult(first.result());
  }

  private static HttpCall reading(String table, RowsRequest request) {
    return HttpCall.get(path(table) + "/rows")
        .with("order", request.order())
        .with("snapshot", request.snapshotId())
        .with("offset", request.offset())
        .with("limit", request.limit())
        .with("transaction", request.transaction())
        .plusTimeout(READ_TIMEOUT);
  }

  private static HttpCall loading(
      LoadRequest request, BodyPublisher file, String key, Duration wait) {
    if (file.contentLength() > FileOptions.maxBytes(request.mode())) {
      throw FileOptions.tooLarge(request.mode());
    }
    Duration queued = file.contentLength() > SMALL_FILE_BYTES ? MAX_QUEUED : Duration.ZERO;
    return HttpCall.post(path(request.table()) + "/rows", file)
        .with("mode", request.mode())
        .with("key", request.key())
        .with("format", request.file().format())
        .with("encoding", request.file().encoding())
        .with("decimal", request.file().decimal())
        .with("dates", request.file().dates())
        .with("null", request.file().nullText())
        .with("quote", request.file().quote())
        .with("escape", request.file().escape())
        .with("binary", request.file().binary())
        .with("delimiter", request.file().delimiter())
        .with("header", request.file().header())
        .with("columns", request.file().columns())
        .with("origin_id", request.origin().originId())
        .with("counterparty_id", request.origin().counterpartyId())
        .with("transfer_id", request.origin().transferId())
        .with("agreement_id", request.origin().agreementId())
        .with("dry_run", request.dryRun() ? true : null)
        .with("max_affected_rows", request.maxAffectedRows())
        .with("transaction", request.transaction())
        .with("timeout_seconds", request.timeoutSeconds())
        .with("wait_seconds", JunctionClient.seconds(wait))
        .withKey(IdempotencyKeys.check(key))
        .plusTimeout(
            wait.plus(queued).plusSeconds(30 + file.contentLength() / MIN_BYTES_PER_SECOND));
  }

  private static BodyPublisher contentOf(Path file) {
    try {
      // A pipe could not be read again for a second send.
      if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
        throw new FileNotFoundException(file.toString());
      }
      return BodyPublishers.ofFile(file);
    } catch (FileNotFoundException e) {
      throw new JunctionException(
          ErrorCode.INVALID_REQUEST, file + " is not a file that can be read.", e);
    }
  }

  private static String path(String table) {
    return "/v1/tables/" + HttpCall.name("table", table);
  }
}
