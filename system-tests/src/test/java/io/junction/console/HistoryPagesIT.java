package io.junction.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.junction.contract.RowCap;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.contract.Tenancy;
import io.junction.lab.Lake;
import java.io.IOException;
import java.net.URLEncoder;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** History, a statement's page, and the undo and undrop that it offers. */
class HistoryPagesIT extends ConsoleTest {
  private static final String REVERSAL = ".outcome " + STATEMENT;

  @Test
  void aWriteIsFoundUndoneOverTheWorkspacesCapAndShownAsUndone() throws IOException {
    lake.ok("CREATE TABLE t AS SELECT * FROM VALUES (1), (2), (3) AS v(id)");
    String sql = "INSERT INTO t VALUES (44), (55) -- " + MARKUP;
    Statement write = lake.user(MARKUP, "owner").run(sql).orThrow();
    lake.admin()
        .workspaces()
        .change(lake.name(), new Tenancy.WorkspaceChange(null, null, new RowCap(1L)));
    signIn(lake.token());

    visit("tables?name=main.default.t");
    browser.awaitText(".timeline li", "INSERT", "2 inserted");
    browser.awaitText(
        ".timeline li:last-child", Lake.OWNER, "CREATE TABLE AS SELECT", "3 inserted");
    browser.awaitText("[aria-label=Columns]", "id");
    assertOnlyText(".timeline");
    browser.photograph("table");

    browser.activate("INSERT");
    browser.awaitText(
        ".card", sql, "Proof: catalog", write.proof().detail(), write.snapshotId().toString());
    assertOnlyText(".sql");
    assertThat(browser.link("Open in Temporal").getDomAttribute("href"))
        .isEqualTo(
            lake.stack().temporalUi()
                + "/namespaces/default/workflows/"
                + URLEncoder.encode(write.workflowId(), UTF_8));
    browser.activate("Show the changed rows");
    browser.awaitText(".result", "insert", "44", "55");

    browser.activate("Undo…");
    browser.activate("Dry run");
    browser.awaitText(".preview", "would delete 2");
    browser.activate("Undo it");
    browser.awaitText(".outcome [role=alert]", "Over the row cap", "the row cap is 1");
    assertThat(browser.text("main")).doesNotContain("max_affected_rows");
    assertThat(lake.rows("t")).hasSize(5);
    browser.awaitText(".outcome", "Raise the cap");
    assertThat(browser.value("cap")).isEqualTo("2");
    browser.activate("Run with this cap");
    browser.awaitText(REVERSAL, "committed", "UNDO", "2 deleted");
    browser.awaitText("#announcer", "UNDO: committed, 2 deleted");
    assertThat(lake.rows("t")).containsExactlyInAnyOrder("1", "2", "3");
    assertThat(lake.client().workspaces().current().maxAffectedRows()).isEqualTo(1);
    browser.awaitText(STATEMENT, "INSERT", "undone");

    browser.reload();
    browser.awaitText(".card", "This write was undone");
    assertThat(browser.text(STATEMENT)).doesNotContain("Undo…");
    browser.activate("See the undo");
    browser.awaitText(STATEMENT, "UNDO", "2 deleted");
    visit("history");
    browser.awaitText("[aria-label=Writes]", "undone");
    assertOnlyText("tbody");
    browser.photograph("history");
  }

  @Test
  void eachUndropIsANewWriteAndBringsBackTheTableOfItsOwnDrop() {
    lake.ok("CREATE TABLE t (id INT)", "INSERT INTO t VALUES (1)");
    signIn(lake.token());

    undrop(lake.ok("DROP TABLE t"));
    undrop(lake.ok("DROP TABLE t"));
    assertThat(lake.rows("t")).containsExactly("1");

    Statement older = lake.ok("DROP TABLE t");
    lake.ok("CREATE TABLE t (id INT)", "INSERT INTO t VALUES (2)", "DROP TABLE t");
    undrop(older);
    assertThat(lake.rows("t")).containsExactly("1");
    assertThat(lake.await(older).undoneBy()).isNotNull();
  }

  @Test
  void filtersForgiveSpacesAndAnOwnerCancelsAnothersQuery() {
    lake.ok("CREATE TABLE t (id INT)", "INSERT INTO t VALUES (1)", "CREATE TABLE u (id INT)");
    signIn(lake.token(MARKUP, "owner"));

    visit("history?limit=2");
    browser.awaitCount("[aria-label=Writes] tbody tr", 2);
    browser.activate("Show older");
    browser.awaitCount("[aria-label=Writes] tbody tr", 3);
    browser.type("table", "t ");
    browser.tabTo("outcome");
    browser.press("committed");
    browser.activate("Filter");
    browser.awaitCount("[aria-label=Writes] tbody tr", 2);
    // An address goes to the API as it is.
    visit("history?table=u%20&principal=%20" + Lake.OWNER + "%20");
    browser.awaitCount("[aria-label=Writes] tbody tr", 1);

    browser.type("snapshot_id", "latest");
    browser.press(Keys.ENTER);
    browser.awaitText("[role=alert]", "A snapshot’s id is a whole number.");
    assertThat(browser.text("[role=alert]")).doesNotContain("snapshot_id");

    Statement runaway = lake.start("SELECT max(hash(id)) FROM range(0, 1000000000000000, 1, 1)");
    try {
      browser.activate("Queries");
      browser.awaitText("[aria-label=Queries]", "running", Lake.OWNER, "hash");
      browser.activate("Cancel");
      browser.awaitText("#announcer", "The query: ");
      assertThat(lake.await(runaway).state()).isEqualTo(State.CANCELLED);
    } finally {
      lake.client().cancel(runaway.id());
    }
  }

  private void undrop(Statement drop) {
    visit("statement?id=" + drop.id());
    browser.awaitText(".card", drop.id().toString(), "Undrop…");
    browser.activate("Undrop…");
    browser.activate("Undrop it");
    browser.awaitText(REVERSAL, "committed", "UNDROP TABLE");
    assertThat(browser.text(".outcome")).doesNotContain("Sent before");
  }
}
