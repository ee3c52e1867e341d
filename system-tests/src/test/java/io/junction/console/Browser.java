package io.junction.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.junction.lab.Outside;
import io.junction.lab.Tools;
import io.junction.local.Build;
import io.junction.local.DataDirectory;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;
import org.openqa.selenium.remote.RemoteWebDriver;

/** Headless Chromium, used as a person without a mouse would: it has no way to click. */
final class Browser implements AutoCloseable {
  /**
   * How many stops of Tab lie between the focus and a control: the next one of that name, or else
   * the one before, which is negative. It is 0 while there is none.
   */
  private static final String STOPS_TO =
      """
      const focus = document.activeElement;
      const all = [...document.querySelectorAll('*')].filter(
        (e) => e === focus || (e.tabIndex >= 0 && !e.disabled && e.checkVisibility()));
      const wanted = (e) => (e.name || (e.matches('a, button, summary') ? e.innerText : '')) === arguments[0];
      const at = all.indexOf(focus);
      const next = all.findIndex((e, i) => i >= at && wanted(e));
      const to = next >= 0 ? next : all.findLastIndex(wanted);
      return to < 0 ? 0 : to - at;
      """;

  private final Path downloads = Files.createTempDirectory("junction-downloads-");
  private final ChromeDriverService service;
  private final RemoteWebDriver driver;

  Browser() throws IOException {
    // ChromeDriver gives each session an empty profile of its own.
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(Tools.get("chromium").toFile())
            .addArguments(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--disable-dev-shm-usage",
                "--force-prefers-reduced-motion",
                "--window-size=1200,900");
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox");
    }
    options.setExperimentalOption(
        "prefs", Map.of("download.default_directory", downloads.toString()));
    options.setCapability("goog:loggingPrefs", Map.of(LogType.BROWSER, "SEVERE"));
    service =
        new ChromeDriverService.Builder()
            .usingDriverExecutable(Tools.get("chromedriver").toFile())
            .build();
    service.start();
    try {
      driver = new RemoteWebDriver(service.getUrl(), options, false);
    } catch (RuntimeException e) {
      service.stop();
      DataDirectory.deleteTree(downloads);
      throw e;
    }
  }

  void open(String url) {
    driver.get(url);
  }

  void reload() {
    driver.navigate().refresh();
  }

  String address() {
    return driver.getCurrentUrl();
  }

  /** Waits until the first element that matches shows all these texts. */
  void awaitText(String selector, String... texts) {
    until(
        () ->
            assertThat(text(selector))
                .as(() -> selector + ", in:\n" + text("body"))
                .contains(texts));
  }

  /** Waits until so many elements match. */
  void awaitCount(String selector, int count) {
    until(
        () ->
            assertThat(count(selector))
                .as(() -> selector + ", in:\n" + text("body"))
                .isEqualTo(count));
  }

  String text(String selector) {
    return (String)
        driver.executeScript(
            "return document.querySelector(arguments[0])?.innerText ?? ''", selector);
  }

  int count(String selector) {
    return driver.findElements(By.cssSelector(selector)).size();
  }

  /** What a field holds. Of the editor, the field itself has only one line. */
  String value(String field) {
    return (String)
        driver.executeScript(
            "const e = document.getElementsByName(arguments[0])[0];"
                + " return e.closest('.ace_editor')?.env.editor.getValue() ?? e.value",
            field);
  }

  WebElement link(String text) {
    return driver.findElement(By.linkText(text));
  }

  /** The text of the control that has the focus, or the name of a field. */
  String focused() {
    return (String)
        driver.executeScript(
            "const e = document.activeElement; return e.name || (e.matches('a, button, summary') ? e.innerText : '')");
  }

  /**
   * Presses Tab or Shift+Tab until the control with this text or name is there and has the focus.
   */
  void tabTo(String control) {
    until(
        () -> {
          int stops = ((Number) driver.executeScript(STOPS_TO, control)).intValue();
          if (stops != 0) {
            String tabs = Keys.TAB.toString().repeat(Math.abs(stops));
            Actions keys = new Actions(driver);
            (stops > 0
                    ? keys.sendKeys(tabs)
                    : keys.keyDown(Keys.SHIFT).sendKeys(tabs).keyUp(Keys.SHIFT))
                .perform();
          }
          assertThat(focused()).as(() -> "The focus, in:\n" + text("body")).isEqualTo(control);
        });
  }

  void activate(String control) {
    tabTo(control);
    press(Keys.ENTER);
  }

  /** Replaces a field's text. */
  void type(String field, String text) {
    tabTo(field);
    press(Keys.chord(Keys.CONTROL, "a"), Keys.DELETE, text);
  }

  void press(CharSequence... keys) {
    driver.switchTo().activeElement().sendKeys(keys);
  }

  /** Enters text at once, also characters that ChromeDriver cannot type. */
  void paste(String text) {
    driver.executeScript(
        """
        const clipboardData = new DataTransfer();
        clipboardData.setData('text/plain', arguments[0]);
        const paste = new ClipboardEvent('paste', { clipboardData, cancelable: true });
        // A script's event has no default action, which an ordinary field relies on.
        if (document.activeElement.dispatchEvent(paste))
          document.execCommand('insertText', false, arguments[0]);
        """,
        text);
  }

  /** Chooses a file, which takes the system's dialog otherwise. */
  void attach(String field, Path file) {
    driver.findElement(By.name(field)).sendKeys(file.toAbsolutePath().toString());
  }

  String takeDownload(String ending) throws IOException {
    return new String(takeBytes(ending), UTF_8);
  }

  /** Waits for a download whose name ends so, and takes it out of the folder. */
  byte[] takeBytes(String ending) throws IOException {
    until(() -> assertThat(downloads).isDirectoryContaining("glob:**" + ending));
    try (Stream<Path> files = Files.list(downloads)) {
      Path file = files.filter(each -> each.toString().endsWith(ending)).findFirst().orElseThrow();
      byte[] content = Files.readAllBytes(file);
      Files.delete(file);
      return content;
    }
  }

  /** Sets the page's size. Chromium's window itself cannot be as narrow as a phone. */
  void resize(int width, int height) {
    String command =
        """
        {"cmd": "Emulation.setDeviceMetricsOverride",
         "params": {"width": %d, "height": %d, "deviceScaleFactor": 1, "mobile": false}}
        """
            .formatted(width, height);
    Outside.Answer answer =
        new Outside(URI.create(service.getUrl().toString()), null)
            .post("/session/" + driver.getSessionId() + "/goog/cdp/execute", command);
    assertThat(answer.status()).as(answer.body()).isEqualTo(200);
  }

  boolean scrollsSideways() {
    return (Boolean)
        driver.executeScript(
            "const page = document.documentElement; return page.scrollWidth > page.clientWidth");
  }

  /** Script errors and breaches of the content security policy, since the last call. */
  List<String> faults() {
    return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
        .map(LogEntry::getMessage)
        .filter(message -> !message.contains("Failed to load resource"))
        .toList();
  }

  /** Leaves a picture beside the lab's logs. */
  void photograph(String name) throws IOException {
    Path directory =
        Files.createDirectories(Build.root().resolve("system-tests/target/lab/screenshots"));
    Files.write(directory.resolve(name + ".png"), driver.getScreenshotAs(OutputType.BYTES));
  }

  @Override
  public void close() {
    try {
      driver.quit();
    } finally {
      service.stop();
      DataDirectory.deleteTree(downloads);
    }
  }

  private static void until(Runnable assertion) {
    Awaitility.await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(50))
        .atMost(Duration.ofSeconds(60))
        .untilAsserted(assertion::run);
  }
}
