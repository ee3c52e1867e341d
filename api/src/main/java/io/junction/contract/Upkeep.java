package io.junction.contract;

import com.fasterxml.jackson.annotation.JsonEnumDefaultValue;
import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The bodies and reports of ratify, reconcile, census, adopt and forget. */
public final class Upkeep {
  private Upkeep() {}

  /** {@code POST /v1/ratify}. A preview unless applied. */
  public record RatifyRequest(@Nullable Boolean apply) {}

  /** What ratify or reconcile can conclude. Unverifiable and unreachable entries stay open. */
  public enum Finding implements Coded {
    COMMITTED,
    NO_OP,
    ABORTED,
    UNVERIFIABLE,
    UNREACHABLE,
    @JsonEnumDefaultValue
    UNRECOGNIZED
  }

  /**
   * The conclusion about one entry. It is also the answer of {@code POST /v1/reconcile}.
   *
   * @param restsOnAbsence whether it is an abort that only absence from the catalog supports
   * @param applied whether the entry was closed with it
   */
  public record Ruling(
      UUID id,
      String workspace,
      @Nullable String table,
      Finding verdict,
      String detail,
      boolean restsOnAbsence,
      boolean applied) {}

  /**
   * One cycle of ratify.
   *
   * @param breakerTripped whether aborts that rest on absence are held for an operator
   * @param swept how many locations of failed creates were cleaned
   */
  public record RatifyReport(
      boolean applied, List<Ruling> verdicts, boolean breakerTripped, int swept) {}

  /** {@code POST /v1/reconcile}. A preview unless applied. */
  public record ReconcileRequest(UUID id, @Nullable Boolean apply) {}

  /** An upstream table without a dataset, by its dotted upstream name. */
  public record Orphan(String upstream) {}

  /**
   * A dataset whose upstream table is missing, or lacks its metadata.
   *
   * @param detail which of these; null in a report that was stored without it
   */
  public record Phantom(String workspace, String name, String upstream, @Nullable String detail) {}

  /** {@code GET /v1/census}. The lists stop at 1,000 entries; the counts are whole. */
  public record CensusReport(
      long matched,
      long orphanCount,
      long phantomCount,
      List<Orphan> orphans,
      List<Phantom> phantoms) {}

  /** An upstream table and the logical name it is to have. */
  public record Adoption(String upstream, String name) {}

  /**
   * {@code POST /v1/adopt}. A preview unless applied.
   *
   * @param namespaces upstream namespaces, each with the schema in which its tables keep their
   *     names
   */
  public record AdoptRequest(
      String workspace,
      @Nullable List<Adoption> tables,
      @JsonInclude(JsonInclude.Include.NON_EMPTY) @Nullable List<Adoption> namespaces,
      @Nullable Boolean apply) {
    public AdoptRequest(String workspace, List<Adoption> tables, @Nullable Boolean apply) {
      this(workspace, tables, null, apply);
    }

    /** What it asks for, in words. */
    public String summary() {
      String named = (tables == null ? 0 : tables.size()) + " upstream tables";
      int schemas = namespaces == null ? 0 : namespaces.size();
      return schemas == 0 ? named : named + " and " + schemas + " namespaces";
    }
  }

  /** {@code POST /v1/forget}, with the logical names of phantoms. A preview unless applied. */
  public record ForgetRequest(String workspace, List<String> tables, @Nullable Boolean apply) {}

  /** What adopt or forget did, or would do, with one table. */
  public enum Effect implements Coded {
    CHANGED,
    UNCHANGED,
    REFUSED,
    @JsonEnumDefaultValue
    UNRECOGNIZED
  }

  /** One table of an adopt or forget. */
  public record Repair(String name, Effect effect, String detail) {}

  /** The answer of adopt and forget. */
  public record RepairReport(boolean applied, List<Repair> tables) {}
}
