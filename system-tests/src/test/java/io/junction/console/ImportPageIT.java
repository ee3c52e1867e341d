package io.junction.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.junction.contract.TableDescriptor;
import io.junction.local.faults.Fault;
import io.junction.local.faults.FaultAction;
import io.junction.local.faults.Match;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

/** Files become tables and rows, after a preview. */
class ImportPageIT extends ConsoleTest {
  private static final String OUTCOME = ".outcome " + STATEMENT;

  @Test
  void aFileBecomesATableWithTheColumnsThatWereChosen(@TempDir Path dir) throws IOException {
    Path file =
        Files.writeString(
            dir.resolve("Post Codes.csv"),
            "zip,note,day\n00123," + MARKUP + ",01/02/2024\n04567,plain,03/04/2024\n");
    signIn(lake.token());
    visit("import");
    browser.awaitText("main", "What to do");

    browser.attach("file", file);
    assertThat(browser.value("table")).isEqualTo("post_codes");
    browser.activate("Preview");
    browser.awaitText(".preview", "3 columns and 2 rows", "00123");
    assertOnlyText(".result");
    browser.photograph("import");
    assertThat(lake.inspector().datasets()).isEmpty();

    assertThat(browser.text(".preview")).doesNotContain("dates=");
    browser.activate("Dates: day first");
    browser.awaitText(".result", "2024-02-01");

    // Each column has a box and a name.
    browser.activate("Rename or leave out columns");
    browser.press(Keys.TAB, Keys.TAB, Keys.TAB, "code", Keys.TAB, Keys.SPACE);
    assertThat(browser.text("main")).doesNotContain("Create the table");
    browser.activate("Preview");
    browser.awaitText(".preview", "2 columns and 2 rows");
    browser.activate("Create the table");
    browser.awaitText(OUTCOME, "committed", "2 inserted");

    assertThat(lake.rows("post_codes", "code, string(day)"))
        .containsExactlyInAnyOrder("00123|2024-02-01", "04567|2024-04-03");
    assertThat(lake.client().tables().describe("post_codes").schema())
        .extracting(TableDescriptor.Column::name)
        .containsExactly("code", "day");
  }

  @Test
  void rowsAreUpsertedAndReplacedAfterTheirPreviews(@TempDir Path dir) throws IOException {
    lake.ok(
        "CREATE TABLE t (id INT, v VARIANT) TBLPROPERTIES ('format-version' = '3')",
        "INSERT INTO t SELECT 1, parse_json('0')");
    signIn(lake.token());
    visit("import?name=t");
    browser.awaitText("main", "What to do");

    browser.attach(
        "file",
        Files.writeString(dir.resolve("new.jsonl"), "{\"id\":1,\"v\":[7]}\n{\"id\":2,\"v\":[8]}"));
    browser.tabTo("mode");
    browser.press("Update");
    browser.type("key", "id");
    browser.activate("Preview");
    browser.awaitText(".preview", "insert 1", "update 1", "[7]", "[8]");
    browser.activate("Update and add");
    browser.awaitText(OUTCOME, "committed");
    assertThat(lake.rows("t", "id, to_json(v)")).containsExactlyInAnyOrder("1|[7]", "2|[8]");

    browser.attach("file", Files.writeString(dir.resolve("none.csv"), "id,v\n"));
    browser.tabTo("mode");
    browser.press("Replace");
    browser.activate("Preview");
    browser.awaitText(".preview", "delete 2", "The file has no rows");
    assertThat(lake.rows("t", "id")).hasSize(2);
    browser.activate("Replace all rows");
    browser.awaitText(OUTCOME, "2 deleted");
    assertThat(lake.rows("t", "id")).isEmpty();
  }

  @Test
  void anAmbiguousFileIsSettledAndALostAnswerAddsNothingTwice(@TempDir Path dir)
      throws IOException {
    lake.ok("CREATE TABLE t (day DATE)");
    signIn(lake.token());
    visit("import?name=t");
    browser.awaitText("main", "What to do");

    browser.attach("file", Files.writeString(dir.resolve("first.csv"), "day\n01/02/2024\n"));
    browser.activate("Preview");
    browser.awaitText("[role=alert]", "“Dates: day first” or “Dates: month first”");
    assertThat(browser.text("[role=alert]")).doesNotContain("dates=");
    browser.activate("Dates: day first");
    browser.awaitText(".preview", "would insert 1", "2024-02-01");
    browser.photograph("import-append");
    assertThat(lake.rows("t", "string(day)")).isEmpty();

    Fault lost = faults.always(Match.request("POST", "/v1/tables/t/rows"), FaultAction.dropReply());
    browser.activate("Add them");
    browser.awaitText(".outcome", "It may or may not have run");
    assertThat(lost.timesFired()).isPositive();
    faults.clear();

    // The same row, spelled otherwise, is another request.
    browser.reload();
    browser.awaitText("main", "What to do");
    browser.attach("file", Files.writeString(dir.resolve("second.csv"), "day\n2024-02-01\n"));
    browser.activate("Preview");
    browser.awaitText(".preview", "would insert 1");
    browser.activate("Add them");
    browser.awaitText(".outcome", "An earlier request had arrived", "1 inserted");
    assertThat(lake.rows("t", "string(day)")).containsExactly("2024-02-01");

    browser.activate("Run this one too");
    browser.awaitText("#announcer", "committed, 1 inserted");
    assertThat(lake.rows("t", "string(day)")).containsExactly("2024-02-01", "2024-02-01");
  }
}
