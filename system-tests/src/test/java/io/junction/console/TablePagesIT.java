package io.junction.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.junction.client.HistoryFilter;
import io.junction.contract.Statement;
import io.junction.contract.TableDescriptor;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** The list of tables, and a table's health, retention, restore and erasure. */
class TablePagesIT extends ConsoleTest {
  private static final String LISTED = "[aria-label='Tables and views'] tbody";
  private static final String OUTCOME = ".outcome " + STATEMENT;

  @Test
  void tablesListsWhatExistsNowAndEachPageFitsANarrowWindow() throws IOException {
    lake.ok(
        "CREATE TABLE gone (id INT)",
        "DROP TABLE gone",
        "CREATE TABLE former (id INT COMMENT '" + MARKUP + "')",
        "ALTER TABLE former RENAME TO kept",
        "CREATE VIEW seen AS SELECT id AS shown FROM kept");
    // This principal has no entry in the ledger.
    signIn(lake.token("ana", "reader"));
    browser.resize(390, 800);

    visit("tables");
    browser.awaitText(LISTED, "kept", "seen", "view");
    assertThat(browser.text(LISTED)).doesNotContain("gone", "former");
    assertFits("tables");
    browser.type("search", "SEE ");
    browser.press(Keys.ENTER);
    browser.awaitCount(LISTED + " tr", 1);
    browser.activate("seen");
    browser.awaitText("[aria-label=Columns]", "shown");

    visit("tables?name=kept");
    assertOnlyText("[aria-label=Columns]");
    assertFits("table");
    browser.activate("Health and retention");
    browser.awaitText("main", "Data files", "reach back 7 days");
    assertFits("table-health");
    browser.activate("Restore");
    browser.awaitText("main", "Back to");
    assertFits("restore");
    browser.activate("Erase");
    browser.awaitText("main", "The rows where");
    browser.type("where", "id = 1");
    browser.press(Keys.ENTER);
    browser.awaitText("[role=alert]", "You may not do this");
    assertFits("erase");
    browser.activate("Import into it");
    browser.awaitText("main", "What to do");
    assertFits("import");
  }

  @Test
  void aRestoreMaintenanceAndAShorterRetentionWaitForTheirPreviews() throws IOException {
    Statement first = lake.ok("CREATE TABLE t (id INT)", "INSERT INTO t VALUES (1)");
    lake.ok(
        "INSERT INTO t VALUES (2)",
        "BEGIN; INSERT INTO t VALUES (3); UPDATE t SET id = 4 WHERE id = 3; COMMIT");
    signIn(lake.token());

    visit("tables?name=t&tab=restore&snapshot=" + first.snapshotId());
    browser.awaitText("[name=point] option", "after TRANSACTION");
    browser.activate("Preview");
    browser.awaitText(".preview", "would delete 2");
    assertThat(lake.rows("t")).hasSize(3);
    browser.activate("Restore it");
    browser.awaitText(OUTCOME, "committed", "RESTORE", "2 deleted");
    assertThat(lake.rows("t")).containsExactly("1");

    browser.activate("Health and retention");
    browser.awaitText(".tile:last-child", "Snapshots");
    assertThat(browser.text(".tile:last-child strong"))
        .isEqualTo(String.valueOf(described().health().snapshots()));
    browser.activate("Maintain now…");
    browser.awaitText(".preview", "Compact", "Trim", "Clean", "Maintain it");
    assertThat(lake.client().history(HistoryFilter.ALL).findFirst().orElseThrow().dryRun())
        .isTrue();

    browser.type("retention", "30");
    browser.press(Keys.ENTER);
    browser.awaitText("main", "Nothing is lost", "Set the retention");
    browser.type("retention", "0");
    assertThat(browser.text("main")).doesNotContain("Set the retention");
    browser.press(Keys.ENTER);
    browser.awaitText("main", "This cannot be taken back", "4 writes can then no longer be undone");
    browser.photograph("retention");
    assertThat(described().retentionSeconds()).isEqualTo(Duration.ofDays(7).toSeconds());
    browser.activate("Shorten the retention");
    browser.awaitText("#announcer", "reach back 0 days");
    assertThat(described().retentionSeconds()).isZero();
  }

  @Test
  void aTableThatTookAnothersNameKeepsItsOwnPartOfEachTransaction() throws IOException {
    lake.ok(
        "CREATE TABLE a (id INT)",
        "CREATE TABLE b (id INT)",
        "BEGIN; INSERT INTO b VALUES (0), (0), (0), (0), (0); COMMIT");
    Statement both =
        lake.ok("BEGIN; INSERT INTO a VALUES (1); INSERT INTO b VALUES (1), (2); COMMIT");
    lake.ok(
        "DROP TABLE b", "ALTER TABLE a RENAME TO b", "INSERT INTO b VALUES (7), (8), (9), (10)");
    signIn(lake.token());

    visit("tables?name=b");
    browser.awaitText(".timeline", "1 inserted", "with 1 other table");
    assertThat(browser.text(".timeline")).doesNotContain("2 inserted", "3 inserted");
    browser.awaitCount(".timeline [aria-label^='Restore to here: TRANSACTION']", 1);
    browser.activate("Restore");
    browser.awaitText("[name=point]", "after INSERT");
    assertThat(browser.text("[name=point]")).containsOnlyOnce("after TRANSACTION");
    browser.activate("Preview");
    browser.awaitText(".preview", "would delete 4");
    browser.activate("Restore it");
    browser.awaitText(OUTCOME, "committed");
    assertThat(lake.rows("b")).containsExactly("1");

    browser.resize(390, 800);
    visit("history");
    browser.awaitText("main", "RESTORE");
    assertFits("history");
    visit("statement?id=" + both.id());
    browser.awaitText("main", "main.default.a");
    assertFits("transaction");
  }

  @Test
  void anErasureTakesOnlyWhatItsPreviewShowed() throws IOException {
    lake.ok("CREATE TABLE t (name STRING)", "INSERT INTO t VALUES ('secret'), ('bo')");
    signIn(lake.token());
    visit("tables?name=t&tab=erase");
    browser.awaitText("main", "The rows where");

    browser.type("where", "name = 'secret') OR (true");
    browser.press(Keys.ENTER);
    browser.awaitText("[role=alert]", "Write one condition");
    browser.type("where", "name = 'secret'");
    browser.press(Keys.ENTER);
    browser.awaitText(".preview", "This cannot be undone", "It deletes 1 row,");
    browser.photograph("erase");
    browser.type("confirm", "another");
    browser.press(Keys.ENTER);
    assertThat(browser.text(".outcome")).isEmpty();

    lake.ok("INSERT INTO t VALUES ('secret')");
    browser.type("confirm", "t");
    browser.press(Keys.ENTER);
    browser.awaitText(".outcome", "Over the row cap", "Raise the cap");
    assertThat(lake.rows("t")).hasSize(3);

    browser.type("cap", "2");
    browser.press(Keys.ENTER);
    browser.awaitText(OUTCOME, "ERASE");
    lake.await(
        lake.client()
            .history(HistoryFilter.ALL)
            .filter(entry -> entry.verb().equals("ERASE"))
            .findFirst()
            .orElseThrow());
    browser.awaitText(".outcome .receipt", "finished");
    assertThat(lake.rows("t")).containsExactly("bo");
    assertThat(browser.address()).doesNotContain("secret");
  }

  private TableDescriptor described() {
    return lake.client().tables().describe("t");
  }

  private void assertFits(String page) throws IOException {
    browser.photograph("narrow-" + page);
    assertThat(browser.scrollsSideways()).as(page).isFalse();
  }
}
