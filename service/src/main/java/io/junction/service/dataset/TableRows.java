package io.junction.service.dataset;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.junction.commit.PrivateViews;
import io.junction.commit.past.Past;
import io.junction.commit.past.Pasts;
import io.junction.contract.ErrorCode;
import io.junction.contract.Json;
import io.junction.contract.JunctionException;
import io.junction.contract.QueryResult;
import io.junction.contract.RowPage;
import io.junction.contract.RowsRequest;
import io.junction.contract.StatementRequest;
import io.junction.engine.RowSink;
import io.junction.ledger.access.Isolation;
import io.junction.ledger.access.Privilege;
import io.junction.ledger.access.Rights;
import io.junction.ledger.access.Subject;
import io.junction.ledger.index.Dataset;
import io.junction.service.gate.Gate;
import io.junction.service.gate.Limits;
import io.junction.service.gate.TransactionGate;
import io.junction.service.read.Reads;
import jakarta.inject.Inject;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/** Reads a table's rows at one snapshot, by queries that pass the gate like any other. */
public final class TableRows {
  /** The most rows of a page. */
  public static final int MAX_PAGE_ROWS = 10_000;

  private static final int DEFAULT_PAGE_ROWS = 1_000;
  private static final int PAGE_CHARACTERS = 4 << 20;

  /** Spark's driver gathers each query's result, so a stream is many queries of about this size. */
  private static final long WINDOW_BYTES = 32 << 20;

  private final Tables tables;

  private final Limits limits;
  private final Gate gate;
  private final Reads reads;
  private final PrivateViews views;
  private final Pasts pasts;
  private final TransactionGate transactions;

  @Inject
  public TableRows(
      Tables tables,
      Limits limits,
      Gate gate,
      Reads reads,
      PrivateViews views,
      Pasts pasts,
      TransactionGate transactions) {
    this.transactions = transactions;
    this.views = views;
    this.pasts = pasts;
    this.tables = tables;

    this.limits = limits;
    this.gate = gate;
    this.reads = reads;
  }

  /** Authorizes a read and fixes its snapshot. */
  public Pinned pin(Rights rights, String name, RowsRequest request) {
    limits.checkRate(rights.subject().workspace());
    Isolation view = transactions.enter(rights, request.transaction());
    Dataset table = tables.table(rights, view, name, Privilege.TABLE_READ_DATA);
    TableMetadata metadata = views.load(view, table);
    Long asked = request.snapshotId();
    Past past = pasts.of(table, metadata);
    Snapshot snapshot = asked == null ? metadata.currentSnapshot() : past.find(asked).orElse(null);
    if (asked != null && snapshot == null) {
      throw new JunctionException(
          ErrorCode.NOT_FOUND,
          past.noSnapshot(table, asked) + " Start again without \"snapshot\".");
    }
    // The snapshot's own schema and key, so that a later ALTER cannot change the order.
    Schema schema =
        snapshot == null || snapshot.schemaId() == null
            ? metadata.schema()
            : requireNonNull(metadata.schemasById().get(snapshot.schemaId()));
    return new Pinned(
        rights.subject(),
        table,
        snapshot == null ? null : snapshot.snapshotId(),
        new RowOrder(schema, request.order()),
        request.inTransaction(Objects.toString(view.transactionId(), null)));
  }

  /** A read with a fixed snapshot and order, run inside {@link Reads#withSlot}. */
  public final class Pinned {
    private final Subject subject;
    private final Dataset table;
    private final @Nullable Long snapshotId;
    private final RowOrder order;
    private final RowsRequest request;
    private long wanted;
    private long rows;
    private long size;

    private Pinned(
        Subject subject,
        Dataset table,
        @Nullable Long snapshotId,
        RowOrder order,
        RowsRequest request) {
      this.subject = subject;
      this.table = table;
      this.snapshotId = snapshotId;
      this.order = order;
      this.request = request;
    }

    public @Nullable Long snapshotId() {
      return snapshotId;
    }

    /** One page, cut short if its rows are large. The link gives the path for a request. */
    public RowPage page(Function<RowsRequest, String> link) {
      long limit = requireNonNullElse(request.limit(), (long) DEFAULT_PAGE_ROWS);
      List<List<JsonNode>> page = new ArrayList<>();
      window(
          limit + 1,
          row -> {
            if (page.size() < limit && size < PAGE_CHARACTERS) {
              page.add(row.valueStream().toList());
              size += Json.write(row).length();
            }
          });
      return new RowPage(
          snapshotId,
          order.declared(),
          request.offset(),
          order.result(),
          page,
          rows > page.size()
              ? link.apply(
                  request.atSnapshot(snapshotId).range(request.offset() + page.size(), limit))
              : null);
    }

    /** Writes the rows of one more query as JSON Lines, in the form that a load takes. */
    public void writeNext(OutputStream out) {
      List<QueryResult.Column> columns = order.result();
      long fitting = rows == 0 ? MAX_PAGE_ROWS : Math.max(1, WINDOW_BYTES * rows / size);
      long count = Math.min(streamLimit() - rows, Math.min(fitting, reads.maxRows()));
      wanted += count;
      window(count, row -> size += writeLine(out, columns, row));
    }

    public boolean hasMore() {
      return rows == wanted && rows < streamLimit();
    }

    private long streamLimit() {
      return requireNonNullElse(request.limit(), Long.MAX_VALUE);
    }

    private void window(long count, Consumer<ArrayNode> each) {
      if (snapshotId == null) {
        return;
      }
      UUID id = UUID.randomUUID();
      StatementRequest query =
          StatementRequest.of(order.query(table, snapshotId, request.offset() + rows, count))
              .inTransaction(request.transaction());
      RowSink counted =
          row -> {
            rows++;
            each.accept(row);
          };
      reads.readInto(id, gate.admit(subject, id, query), query, (int) count, counted);
    }
  }

  private static int writeLine(OutputStream out, List<QueryResult.Column> columns, ArrayNode row) {
    ObjectNode object = Json.mapper().createObjectNode();
    for (int i = 0; i < columns.size(); i++) {
      JsonNode value = row.get(i);
      boolean variant = value.isTextual() && columns.get(i).type().equals("VARIANT");
      object.set(
          columns.get(i).name(), variant ? Json.read(value.textValue(), JsonNode.class) : value);
    }
    byte[] line = (Json.write(object) + "\n").getBytes(UTF_8);
    try {
      out.write(line);
      return line.length;
    } catch (IOException e) {
      throw new JunctionException(
          ErrorCode.UNAVAILABLE,
          "The caller has left, or the worker could not buffer the rows.",
          e);
    }
  }
}
