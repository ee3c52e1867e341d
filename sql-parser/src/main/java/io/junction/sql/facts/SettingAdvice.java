package io.junction.sql.facts;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Takes out of Spark's messages the advice to change a setting, which no user of Junction can. */
public final class SettingAdvice {
  /** Where Spark's own words end, and its quotation of the statement begins. */
  private static final Pattern END = Pattern.compile(" SQLSTATE: |\n== SQL");

  private static final Pattern SENTENCE_END = Pattern.compile("(?<=\\.)(?=\\s)|(?=\n)");
  private static final Pattern SETTING = Pattern.compile("(?<![\\w./])spark\\.[a-z]\\w*\\.\\w");
  private static final Pattern ADVICE =
      Pattern.compile(
          "\\b(set|setting|config|configured|configuration|increase|enable|disable|turn)\\b",
          Pattern.CASE_INSENSITIVE);

  private SettingAdvice() {}

  /** The first sentence always stays, since it names the cause. */
  public static String removedFrom(String message) {
    Matcher end = END.matcher(message);
    int length = end.find() ? end.start() : message.length();
    StringBuilder kept = new StringBuilder();
    for (String sentence : SENTENCE_END.split(message.substring(0, length), -1)) {
      if (kept.isEmpty() || !SETTING.matcher(sentence).find() || !ADVICE.matcher(sentence).find()) {
        kept.append(sentence);
      }
    }
    return kept + message.substring(length);
  }
}
