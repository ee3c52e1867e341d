package io.junction.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.junction.contract.LoadMode;
import io.junction.contract.LoadRequest;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import io.junction.local.faults.Fault;
import io.junction.local.faults.FaultAction;
import io.junction.local.faults.Match;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** The Run page's catalog, editor, parameters, downloads and transactions. */
class WorkbenchIT extends ConsoleTest {
  private static final String TREE = "[role=tree]";
  private static final String CHOICES = ".ace_autocomplete:not([style*='display: none'])";

  @Test
  void aQueryIsWrittenFromTheCatalogGivenParametersAndDownloaded() throws IOException {
    lake.ok(
        "CREATE TABLE orders AS SELECT id, amount, '%s' AS `%s`".formatted(MARKUP, MARKUP)
            + " FROM VALUES (1, 111), (2, 222), (3, 333), (4, 444) AS v(id, amount)");
    signIn(lake.token());
    browser.awaitText(TREE, "main.default", "orders");

    browser.press(Keys.chord(Keys.CONTROL, "k"));
    browser.press("ORD");
    browser.awaitText(TREE, "main.default.orders");
    browser.press(Keys.ARROW_DOWN);
    browser.press(Keys.ENTER);
    browser.awaitText(".sample", "111", "4 rows");
    assertOnlyText(".sample");
    assertOnlyText(TREE);
    browser.press(Keys.END, Keys.ENTER);
    assertThat(browser.value("sql")).isEqualTo("`" + MARKUP + "`");

    // The list is that of the last word, though the tables were asked for at the first.
    Fault slow = faults.once(Match.request("GET", "/v1/tables"), FaultAction.holdRequest());
    browser.type("sql", "SELECT");
    slow.awaitFired();
    browser.press(" * FROM ord");
    slow.release();
    takeFirstChoice("orders");
    browser.paste(" o WHERE o");
    browser.press(".am");
    takeFirstChoice("amount");
    browser.paste(" >= :least AND id IN (:ids)");
    assertThat(browser.value("sql"))
        .isEqualTo("SELECT * FROM orders o WHERE o.amount >= :least AND id IN (:ids)");
    browser.awaitText(".editor .ace_keyword", "SELECT");

    browser.press(RUN);
    browser.awaitText("[role=alert]", "Give :least a value");
    browser.press("200", Keys.TAB, "INT");
    browser.type(":ids", "1, 2, 3");
    browser.press(Keys.TAB, "INT", Keys.TAB, Keys.SPACE);
    browser.press(RUN);
    browser.awaitText(".runner .result", "222", "333", "2 rows");
    browser.photograph("workbench");
    browser.activate("CSV");
    assertThat(browser.takeDownload(".csv")).contains("2,222", "3,333").doesNotContain("111");
    browser.activate("Parquet");
    byte[] parquet = browser.takeBytes(".parquet");
    lake.client().tables().load(LoadRequest.of("copied", LoadMode.CREATE), parquet, null).orThrow();
    assertThat(lake.rows("copied", "id, amount")).containsExactlyInAnyOrder("2|222", "3|333");

    browser.type("limit", "1");
    browser.press(RUN);
    browser.awaitText(".runner .result", "1 row", "the row limit cut it");
    browser.activate("JSON Lines");
    assertThat(browser.takeDownload("-truncated.jsonl")).hasLineCount(1);

    browser.resize(390, 800);
    browser.photograph("workbench-narrow");
    assertThat(browser.scrollsSideways()).isFalse();
  }

  @Test
  void aStrayCommaOrQuoteInAListStopsTheRun() {
    lake.ok("CREATE TABLE t AS SELECT * FROM VALUES ('a'), ('b, c'), (''), ('d') AS v(name)");
    signIn(lake.token());
    browser.paste("DELETE FROM t WHERE name IN (:names)");
    browser.type(":names", "a");
    browser.press(Keys.TAB, Keys.TAB, Keys.SPACE);

    for (String unclear : List.of("a,", ",", "a, \"b, c", "a, b, c\"", "'a', 'd'")) {
      browser.type(":names", unclear);
      browser.awaitCount("[role=alert]", 0);
      browser.press(RUN);
      browser.awaitText("[role=alert]", "An item of :names is empty");
    }
    assertThat(lake.rows("t")).hasSize(4);
    browser.type(":names", "a, \"b, c\"");
    browser.press(RUN);
    browser.awaitText(STATEMENT, "committed", "2 deleted");

    assertThat(lake.rows("t")).containsExactlyInAnyOrder("", "d");
  }

  @Test
  void theTimeZoneAppliesToARun() {
    signIn(lake.token());
    browser.paste("SELECT string(timestamp_seconds(0))");
    browser.type("zone", "Asia/Tokyo");
    browser.press(RUN);

    browser.awaitText(".runner .result", "1970-01-01 09:00:00");
  }

  @Test
  void anErrorIsMarkedInPlaceAndALinkKeepsTheDraft() throws IOException {
    signIn(lake.token());
    browser.paste("SELECT 1;\nSELECT '😀', nope FROM range(1)");

    // The place is that in the editor, though only its second line is sent.
    browser.press(Keys.chord(Keys.SHIFT, Keys.HOME));
    browser.press(RUN);
    browser.awaitText(".problem", "Line 2, column 13", "nope");
    browser.awaitCount(".editor .sql-error", 1);
    browser.photograph("error");
    browser.activate("Go to it");
    browser.paste("id AS ");
    String draft = "SELECT 1;\nSELECT '😀', id AS nope FROM range(1)";
    assertThat(browser.value("sql")).isEqualTo(draft);
    browser.awaitCount(".editor .sql-error, .problem p", 0);

    // With two parts selected, neither one of them nor the whole is what was meant.
    browser.press(
        Keys.chord(Keys.CONTROL, Keys.HOME), Keys.chord(Keys.CONTROL, Keys.ALT, "k"), RUN);
    browser.awaitText("[role=alert]", "Select one part");
    // Ace's keys for what it would load later must not breach the policy.
    browser.press(Keys.ESCAPE, Keys.F1, Keys.chord(Keys.CONTROL, ","));
    browser.press(Keys.chord(Keys.CONTROL, "f"));
    browser.press(Keys.chord(Keys.CONTROL, "a"), "nope");
    browser.awaitText(".ace_search_counter", "1 of 1");

    visit("run?sql=CREATE+TABLE+linked+(id+INT)");
    browser.awaitText(".drafts [aria-current]", "CREATE TABLE linked");
    browser.awaitText(TREE, "No tables yet");
    browser.tabTo("plain");
    browser.press(Keys.SPACE);
    browser.awaitCount(".plain-editor", 1);
    browser.press(RUN);
    browser.awaitText(STATEMENT, "committed");
    browser.awaitText(TREE, "linked");

    browser.reload();
    browser.awaitText(STATEMENT, "committed");
    browser.activate("Close draft");
    assertThat(browser.value("sql")).isEqualTo(draft);
  }

  @Test
  void aTransactionCommitsOnlyTheRowsThatWereShown() throws IOException {
    lake.ok("CREATE TABLE t AS SELECT * FROM VALUES (1, 100), (2, 200) AS v(id, n)");
    lake.ok("CREATE TABLE old (id INT)");
    signIn(lake.token());
    browser.activate("Transaction…");
    browser.press("audit", Keys.ENTER);
    browser.awaitText(".transaction", "In transaction audit");

    run("UPDATE t SET n = 170 WHERE id = 1");
    browser.awaitText(STATEMENT, "uncommitted");
    browser.reload();
    browser.awaitText(".transaction", "1 statement so far, changing 1 table");
    browser.activate("Review and commit…");
    browser.awaitText(".review tr:has(.change-delete)", "100");
    browser.awaitText(".review tr:has(.change-insert)", "170");
    browser.photograph("review");

    lake.client()
        .run(
            StatementRequest.script("INSERT INTO t VALUES (3, 333); DROP TABLE old")
                .inTransaction("audit"),
            "unseen")
        .orThrow();
    browser.activate("Commit");
    browser.awaitText(".review", "Not committed", "333", "DROP TABLE main.default.old");
    assertThat(browser.count(".review [role=alert]")).isZero();
    assertThat(lake.rows("t")).containsExactlyInAnyOrder("1|100", "2|200");
    browser.activate("Commit");
    browser.awaitText(STATEMENT, "TRANSACTION", "Undo…");
    assertThat(lake.rows("t")).containsExactlyInAnyOrder("1|170", "2|200", "3|333");
    assertThat(browser.count(".transaction .notice")).isZero();

    visit("tables?name=main.default.old");
    browser.awaitText(".timeline li", "audit", "no rows", "with 1 other table");
  }

  @Test
  void aTransactionIsRolledBackAndOneThatEndedElsewhereLetsNothingCommit() {
    lake.ok("CREATE TABLE t (id INT)");
    lake.client().transactions().begin("first");
    signIn(lake.token());
    browser.activate("Transaction…");
    browser.awaitText("[aria-label='Open transactions']", "first");
    browser.activate("Continue in it");
    run("INSERT INTO t VALUES (1)");
    browser.awaitText(".transaction", "1 statement so far");
    browser.activate("Roll back…");
    browser.activate("Roll it back");
    browser.awaitText(STATEMENT, "cancelled", "TRANSACTION");

    Statement second = lake.client().transactions().begin("second");
    visit("run?transaction=" + second.id());
    browser.awaitText(".transaction", "In transaction second");
    lake.client().transactions().rollback("second");
    run("INSERT INTO t VALUES (2)");
    browser.awaitText(".transaction", "has ended");
    browser.press(RUN);
    browser.awaitCount(".runner [role=alert]", 1);

    assertThat(lake.rows("t")).isEmpty();
  }

  private void takeFirstChoice(String completion) {
    browser.awaitCount(CHOICES + " .ace_line:first-child[aria-label^='" + completion + "']", 1);
    browser.press(Keys.ARROW_DOWN, Keys.ENTER);
  }
}
