package io.junction.ledger.dataset;

import static java.util.Objects.requireNonNullElse;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Origin;
import io.junction.contract.Tenancy;
import io.junction.contract.Text;
import io.junction.ledger.db.Database;
import io.junction.ledger.index.Dataset;
import jakarta.inject.Inject;
import java.util.List;
import org.jdbi.v3.core.mapper.Nested;
import org.jspecify.annotations.Nullable;

/** What people say about a table: its tags, classification and origin. */
public final class Labels {
  private static final int MAX_LENGTH = 255;
  private static final int MAX_TAGS = 100;

  /** The labels of one table. */
  public record Current(
      boolean readOnly,
      List<String> tags,
      @Nullable String classification,
      @Nested Origin origin) {}

  private final Database db;

  @Inject
  public Labels(Database db) {
    this.db = db;
  }

  public Current of(Dataset table) {
    return db.find(
            Current.class,
            "SELECT read_only, tags, classification, origin_id, counterparty_id, transfer_id, agreement_id FROM datasets WHERE id = ?",
            table.id())
        .orElseThrow(() -> removed(table.fullName()));
  }

  public static JunctionException removed(String table) {
    return new JunctionException(ErrorCode.UNRESOLVED_TABLE, table + " has just been removed.");
  }

  /** Applies the whole change or none of it. A null field stays, and an empty text is cleared. */
  public void change(Dataset table, Tenancy.TableChange change) {
    Origin origin = check(requireNonNullElse(change.origin(), Origin.NONE));
    check("classification", change.classification());
    List<String> tags = requireNonNullElse(change.tags(), List.of());
    tags.forEach(tag -> check("tags", tag));
    if (tags.size() > MAX_TAGS || tags.stream().anyMatch(String::isBlank)) {
      throw JunctionException.invalid(
          "\"tags\" lists at most " + MAX_TAGS + " tags, none of them blank.");
    }
    db.run(
        h ->
            h.createUpdate(
                    """
        UPDATE datasets SET read_only = coalesce(:readOnly, read_only),
          tags = CASE WHEN :retag THEN :tags ELSE tags END,
          classification = nullif(coalesce(:classification, classification), ''),
          origin_id = nullif(coalesce(:originId, origin_id), ''),
          counterparty_id = nullif(coalesce(:counterpartyId, counterparty_id), ''),
          transfer_id = nullif(coalesce(:transferId, transfer_id), ''),
          agreement_id = nullif(coalesce(:agreementId, agreement_id), '')
        WHERE id = :id
        """)
                .bind("readOnly", change.readOnly())
                .bind("retag", change.tags() != null)
                .bindArray("tags", String.class, tags.stream().distinct().toList())
                .bind("classification", change.classification())
                .bindMethods(origin)
                .bind("id", table.id())
                .execute());
  }

  public static Origin check(Origin origin) {
    check("origin_id", origin.originId());
    check("counterparty_id", origin.counterpartyId());
    check("transfer_id", origin.transferId());
    check("agreement_id", origin.agreementId());
    return origin;
  }

  private static void check(String field, @Nullable String text) {
    if (text != null && (text.length() > MAX_LENGTH || !Text.oneLine(text).equals(text))) {
      throw JunctionException.invalid(
          "A value of \"%s\" is at most %s characters, none of them a control character."
              .formatted(field, MAX_LENGTH));
    }
  }
}
