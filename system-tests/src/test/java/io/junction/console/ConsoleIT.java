package io.junction.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.junction.client.HistoryFilter;
import io.junction.contract.Statement;
import io.junction.contract.Tenancy;
import io.junction.lab.Lake;
import io.junction.lab.Outside;
import io.junction.local.faults.Fault;
import io.junction.local.faults.FaultAction;
import io.junction.local.faults.Match;
import java.io.IOException;
import java.net.URLEncoder;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** Signing in, running statements, and what becomes of a write whose end was not seen. */
class ConsoleIT extends ConsoleTest {
  private static final Match SUBMIT = Match.request("POST", "/v1/statements");
  private static final String SPOKEN = ".runner > [role=status]";

  @Test
  void aKeyOutlivesLostRepliesAndAReloadAndGoesWithSuccess() {
    lake.ok("CREATE TABLE t (id INT)");
    signIn(lake.token());
    Fault lost = faults.always(SUBMIT, FaultAction.dropReply());

    run("INSERT INTO t VALUES (1)");
    browser.awaitText(".doubts", "It may or may not have run");
    assertThat(lost.timesFired()).isGreaterThan(1);
    faults.clear();
    awaitLatest("INSERT");
    browser.reload();
    browser.awaitText(".doubts", "It may or may not have run");
    // Even with another cap it is the same write.
    browser.type("cap", "5");
    browser.press(RUN);
    browser.awaitText(STATEMENT, "committed", "1 inserted");

    assertThat(lake.rows("t")).containsExactly("1");
    browser.awaitText(".card", "Sent before");

    lake.writeOnSpark();
    Fault held = lake.faceFaults().once(Match.commit("t"), FaultAction.holdRequest());
    browser.press(RUN);
    held.awaitFired();
    browser.awaitText(".steps [aria-current]", "Execute");
    browser.reload();
    browser.awaitText(".steps [aria-current]", "Execute");
    held.release();
    browser.awaitText(STATEMENT, "committed");
    assertThat(lake.rows("t")).containsExactly("1", "1");
  }

  @Test
  void anEditedWriteIsHeldBackWhileTheFirstIsInDoubt() throws IOException {
    lake.ok("CREATE TABLE t AS SELECT 0 AS n");
    signIn(lake.token());
    Fault lost = faults.always(SUBMIT, FaultAction.dropReply());
    run("UPDATE t SET n = n + 1");
    browser.awaitText(".doubts", "It may or may not have run");
    browser.awaitText(SPOKEN, "No answer");
    assertThat(lost.timesFired()).isPositive();
    faults.clear();
    awaitLatest("UPDATE");

    Fault sent = faults.always(SUBMIT, FaultAction.observe());
    browser.press(";");
    browser.press(RUN);
    browser.awaitText(".question", "An earlier write is in doubt", "UPDATE t SET n = n + 1");
    browser.photograph("doubt");
    assertThat(browser.focused()).isEqualTo("Check the earlier write");
    browser.press(Keys.ENTER);
    browser.awaitText(STATEMENT, "committed", "1 updated");
    browser.awaitCount(".doubts .notice", 0);
    assertThat(sent.timesFired()).isZero();
    assertThat(lake.rows("t")).containsExactly("1");

    // One that never arrived stays in doubt, holds back no query, and can be sent again.
    faults.clear();
    Fault dropped = faults.always(SUBMIT, FaultAction.dropRequest());
    run("INSERT INTO t VALUES (7)");
    browser.awaitText(".doubts", "It may or may not have run");
    assertThat(dropped.timesFired()).isPositive();
    faults.clear();
    run("SELECT n + 4241 FROM t");
    browser.awaitText(".result", "4242");
    browser.activate("Check");
    browser.awaitText(".doubts", "The ledger has no entry");
    browser.activate("Send again");
    browser.awaitText(STATEMENT, "committed", "1 inserted");
    assertThat(lake.rows("t")).containsExactlyInAnyOrder("1", "7");
  }

  @Test
  void aWriteThatWasLeftRunningCanBeRunAgainOnPurpose() {
    lake.writeOnSpark();
    lake.ok("CREATE TABLE t (id INT)");
    signIn(lake.token());
    Fault held = lake.faceFaults().once(Match.commit("t"), FaultAction.holdRequest());
    run("INSERT INTO t VALUES (1)");
    held.awaitFired();
    browser.awaitText(SPOKEN, "INSERT: running");
    run("SELECT 4242");
    browser.awaitText(".result", "4242");
    held.release();
    awaitLatest("INSERT");
    lake.setWritesInWorker(true);

    run("INSERT INTO t VALUES (1)");
    browser.awaitText(".question", "You started this write before", "Show that run");
    browser.activate("Run as a new write");
    browser.awaitText(STATEMENT, "committed", "1 inserted");

    assertThat(browser.text(".card")).doesNotContain("Sent before");
    assertThat(lake.rows("t")).containsExactly("1", "1");
  }

  @Test
  void aWriteIsPreviewedCappedAndRunAndTheSpokenStatusFollows() throws IOException {
    lake.ok("CREATE TABLE t AS SELECT * FROM VALUES (1), (2), (3) AS v(id)");
    signIn(lake.token(MARKUP, "owner"));

    browser.type("sql", "INSERT INTO t VALUES (4), (5)");
    browser.press(Keys.chord(Keys.CONTROL, Keys.SHIFT, Keys.ENTER));
    browser.awaitText(STATEMENT, "dry run", "would insert 2");
    assertThat(browser.text(SPOKEN)).isEqualTo("INSERT: dry run, would insert 2");
    browser.type("cap", "1");
    browser.press(RUN);
    browser.awaitText(".card", "aborted", "too-many-rows");
    assertThat(browser.text(SPOKEN)).startsWith("INSERT: aborted");
    browser.type("cap", "2");
    browser.tabTo("sql");
    browser.activate("Run");
    browser.awaitText(STATEMENT, "committed", "2 inserted");
    assertThat(browser.text(SPOKEN)).isEqualTo("INSERT: committed, 2 inserted");
    assertThat(lake.rows("t")).containsExactlyInAnyOrder("1", "2", "3", "4", "5");
    assertOnlyText("#viewer");
    browser.photograph("run");

    run("SELEC 1");
    browser.awaitText("[role=alert]", "plan-failed");
    assertThat(browser.text(SPOKEN)).isEqualTo("Refused");
  }

  @Test
  void aScriptShowsItsStatementsTablesAndError() throws IOException {
    signIn(lake.token());
    String script =
        "CREATE TABLE t (id INT); INSERT INTO t VALUES (1); SELECT 4242 DIV (id - %d) FROM t";

    run(script.formatted(1));
    browser.awaitText("[role=alert]", "Statement 3: ");
    browser.awaitText("[aria-label='Its statements'] tbody tr:last-child", "3", "SELECT", "failed");

    run(script.formatted(0));
    browser.awaitText(STATEMENT, "committed", "TRANSACTION", "Undo…");
    browser.awaitText("[aria-label='Its tables']", "main.default.t", "1 inserted");
    browser.awaitText(".result", "4242");
    browser.photograph("script");
    assertThat(lake.rows("t")).containsExactly("1");
  }

  @Test
  void rowsArePagedAndNamesAndErrorsStayText() {
    signIn(lake.token());

    run("SELECT id, '" + MARKUP + "' AS `" + MARKUP + "`, NULL AS n FROM range(1050) ORDER BY id");
    browser.awaitText(".result", "Rows 1 to 100 of 1,050", "NULL");
    assertOnlyText("thead");
    assertOnlyText("tbody");
    assertOnlyText(".editor");
    browser.tabTo("Next");
    for (int page = 0; page < 10; page++) {
      browser.press(Keys.ENTER);
    }
    browser.awaitText(".result .foot", "Rows 1,001 to 1,050 of 1,050");
    browser.awaitText("tbody tr:last-child", "1049");

    run("SELECT raise_error('" + MARKUP + "')");
    browser.awaitText("[role=alert]", "sql-error");
    assertOnlyText("[role=alert]");

    visit("tables?name=" + URLEncoder.encode(MARKUP, UTF_8));
    assertOnlyText("h1");
    visit("run");
    browser.awaitCount(".editor textarea", 1);
    run("SELECT * FROM `" + MARKUP + "`");
    browser.awaitText("[role=alert]", "unresolved-table");
    assertOnlyText("[role=alert]");
  }

  @Test
  void healthSaysWhyAnEntryIsOpenAndCancelEndsIt() throws IOException {
    lake.writeOnSpark();
    lake.ok("CREATE TABLE t (id INT)");
    Fault held = lake.faceFaults().once(Match.commit("t"), FaultAction.holdRequest());
    Statement first = lake.start("INSERT INTO t VALUES (1)");
    held.awaitFired();
    signIn(lake.token());

    run("DELETE FROM t");
    browser.awaitText(".card", "Waiting: turn");
    // The longest window refreshes least often, so the page holds still under the keyboard.
    visit("health?window=604800");
    browser.awaitText("[aria-label='Open entries'] tbody tr", "INSERT", "execute");
    browser.awaitText(
        "[aria-label='Open entries'] tbody tr:last-child", "DELETE", first.id() + " has the turn");
    assertThat(browser.text(".tile strong")).isEqualTo("1");
    assertThat(browser.count(".chart rect.committed")).isEqualTo(1);
    browser.photograph("health");

    browser.activate("DELETE");
    browser.awaitText(STATEMENT, "Cancel");
    browser.activate("Cancel");
    browser.awaitText(STATEMENT, "cancelled");
    held.release();
    lake.await(first);
    assertThat(lake.rows("t")).containsExactly("1");
  }

  @Test
  void signingInAndTheLoadingEmptyAndErrorStates() {
    browser.open(console + "/#token=wrong");
    browser.awaitText(".sign-in", "unauthenticated");
    Tenancy.TokenInfo brief =
        lake.admin().tokens().create(lake.name(), new Tenancy.NewToken(Lake.OWNER, null, false));
    browser.press(brief.token(), Keys.ENTER);
    browser.awaitText("[role=tree]", "No tables yet");

    // A token that ends, as a JWT does, costs no draft.
    browser.paste("SELECT 4242");
    lake.admin().tokens().revoke(lake.name(), brief.id());
    browser.press(RUN);
    browser.awaitText(".sign-in", "unauthenticated");
    browser.press(lake.token(), Keys.ENTER);
    browser.awaitText("main", "Nothing has run yet");
    assertThat(browser.value("sql")).isEqualTo("SELECT 4242");

    Fault held = faults.once(Match.request("GET", "/v1/statements"), FaultAction.holdRequest());
    browser.activate("History");
    browser.awaitText("main", "Loading");
    held.release();
    browser.awaitText("main", "No writes yet");

    faults.down();
    browser.activate("Tables");
    browser.awaitText("[role=alert]", "Junction did not answer");
    faults.up();
    browser.activate("Try again");
    browser.awaitText("main", "No tables yet");
    browser.activate("Health");
    browser.awaitText("main", "No write ended in this window", "Nothing is open");

    browser.activate("Sign out");
    browser.reload();
    browser.awaitText(".sign-in", "Token");
    browser.open(console + "/#token=" + lake.stack().adminToken());
    browser.awaitText("body", "all workspaces", "Last census");
  }

  @Test
  void onlyTheConsolesFilesAreServedAndUnderAStrictPolicy() {
    Outside stranger = new Outside(lake.worker().api(), null);

    assertThat(stranger.get("/").headers().firstValue("Content-Security-Policy").orElseThrow())
        .contains("default-src 'none'", "script-src 'self';", "trusted-types 'none'")
        .doesNotContain("unsafe");
    assertThat(stranger.get("/console/missing.js").status()).isEqualTo(404);
    assertThat(stranger.get("/console/..%2F..%2F..%2Flog4j2.properties").status()).isIn(400, 404);
    assertThat(stranger.get("/v1/overview").status()).isEqualTo(401);
  }

  /** Waits until the newest ledger entry is a write with this verb, and has ended. */
  private void awaitLatest(String verb) {
    await()
        .atMost(Duration.ofSeconds(60))
        .until(
            () ->
                lake.client()
                    .history(HistoryFilter.ALL)
                    .findFirst()
                    .filter(latest -> latest.verb().equals(verb) && latest.ended())
                    .isPresent());
  }
}
