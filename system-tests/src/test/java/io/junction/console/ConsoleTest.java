package io.junction.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.junction.lab.Lake;
import io.junction.lab.Needs;
import io.junction.lab.SideBySide;
import io.junction.lab.SystemTest;
import io.junction.local.faults.Faults;
import java.io.IOException;
import java.net.URI;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.api.parallel.ResourceLocksProvider;
import org.openqa.selenium.Keys;

/** The console in Chromium, by keyboard alone, with a fault proxy between it and the worker. */
@SystemTest
@Needs({"chromium", "chromedriver"})
@SideBySide
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@ResourceLock(providers = ConsoleTest.OwnBrowser.class)
abstract class ConsoleTest {
  static final String MARKUP = "<img id=m src=x>";
  static final String RUN = Keys.chord(Keys.CONTROL, Keys.ENTER);
  static final String STATEMENT = ".card > header";

  /**
   * A class has one browser, so its tests take turns. A lock for all classes would leave the
   * suite's threads waiting for it.
   */
  static final class OwnBrowser implements ResourceLocksProvider {
    @Override
    public Set<ResourceLocksProvider.Lock> provideForClass(Class<?> testClass) {
      return Set.of(new ResourceLocksProvider.Lock(testClass.getName()));
    }
  }

  Browser browser;
  Lake lake;
  Faults faults;
  URI console;

  @BeforeAll
  void startBrowser() throws IOException {
    browser = new Browser();
  }

  @AfterAll
  void stopBrowser() {
    if (browser != null) {
      browser.close();
    }
  }

  @BeforeEach
  void startProxy() {
    faults = new Faults();
    console = faults.proxyTo(lake.worker().api());
    browser.resize(1366, 800);
  }

  @AfterEach
  void noScriptFailed() {
    browser.open("about:blank");
    faults.close();
    assertThat(browser.faults()).isEmpty();
  }

  void signIn(String token) {
    browser.open(console + "/#token=" + token);
    browser.awaitText("#viewer", lake.name());
    assertThat(browser.address()).isEqualTo(console + "/");
    assertThat(browser.focused()).isEqualTo("sql");
  }

  void visit(String page) {
    browser.open(console + "/#/" + page);
  }

  void run(String sql) {
    browser.tabTo("sql");
    browser.press(Keys.chord(Keys.CONTROL, "a"));
    browser.paste(sql);
    browser.press(RUN);
  }

  void assertOnlyText(String selector) {
    browser.awaitText(selector, MARKUP);
    assertThat(browser.count("#m")).isZero();
  }
}
