package io.junction.service.erase;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.junction.commit.SqlTypes;
import io.junction.contract.ErrorCode;
import io.junction.contract.Json;
import io.junction.contract.JunctionException;
import io.junction.contract.Parameters;
import io.junction.contract.StatementRequest;
import io.junction.ledger.index.Dataset;
import io.junction.sql.facts.Facts;
import java.util.function.Function;
import org.apache.commons.codec.digest.DigestUtils;

/** Which rows to erase, in the caller's words. It names the values, so no workflow is given it. */
record Condition(String where, Parameters parameters) {
  static Condition fromBytes(byte[] json) {
    return Json.read(new String(json, UTF_8), Condition.class);
  }

  byte[] toBytes() {
    return Json.write(this).getBytes(UTF_8);
  }

  String sha256() {
    return DigestUtils.sha256Hex(toBytes());
  }

  /**
   * Refuses text that is not one expression on the table's own row. Bare, it cannot close a
   * parenthesis that it did not open. In parentheses, it cannot end the statement or add a clause.
   */
  void check(Function<String, Facts> parser) {
    if (where.isBlank()) {
      throw JunctionException.invalid("\"where\" is empty. Name the rows, as in id = :id.");
    }
    Facts facts;
    try {
      var unused = parser.apply("DELETE FROM t WHERE\n" + where + "\n");
      facts = parser.apply("DELETE FROM t" + clause());
    } catch (JunctionException e) {
      throw e.refusal()
          ? new JunctionException(
              ErrorCode.INVALID_REQUEST, "\"where\" must be one condition. " + e.detail(), e)
          : e;
    }
    if (!facts.sources().isEmpty()) {
      // It may have to run more than once, and must mean the same rows each time.
      throw JunctionException.invalid(
          "\"where\" cannot read a table. Query the values first, and pass them as parameters.");
    }
  }

  StatementRequest delete(Dataset table) {
    return request("DELETE FROM ", table);
  }

  StatementRequest count(Dataset table) {
    return request("SELECT count(*) FROM ", table);
  }

  private StatementRequest request(String start, Dataset table) {
    return StatementRequest.of(start + SqlTypes.quote(table) + clause()).withParameters(parameters);
  }

  /**
   * The line break ends a trailing comment. Spark would read {@code WHERE (word)} as an alias with
   * its columns.
   */
  private String clause() {
    return " WHERE ((\n" + where + "\n))";
  }

  @Override
  public String toString() {
    return "Condition[hidden]";
  }
}
