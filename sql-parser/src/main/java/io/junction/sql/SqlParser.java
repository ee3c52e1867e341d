package io.junction.sql;

import static java.util.Objects.requireNonNullElse;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.junction.sql.facts.Argument;
import io.junction.sql.facts.CastRows;
import io.junction.sql.facts.Evaluation;
import io.junction.sql.facts.FactReader;
import io.junction.sql.facts.Facts;
import io.junction.sql.facts.Layout;
import io.junction.sql.facts.Name;
import io.junction.sql.facts.Place;
import io.junction.sql.facts.Reading;
import io.junction.sql.facts.Script;
import io.junction.sql.facts.SessionCommand;
import io.junction.sql.facts.SqlRefusal;
import io.junction.sql.facts.TableColumns;
import io.junction.sql.facts.Template;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationTargetException;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.regex.Pattern;

/** Turns SQL text into {@link Facts} with the engine's own parser. Thread safe. */
public final class SqlParser implements AutoCloseable {
  private static final String READER = "io.junction.sql.engine.EngineReader";
  private static final long CACHED_CHARACTERS = 4_000_000;

  /** How nearly every statement starts, which needs no turn on the parser's threads. */
  private static final Pattern OTHER_WORD = Pattern.compile("(?i)\\s*+(?!BEGIN|START)[a-z]");

  private static final Pattern QUERY_OR_WRITE =
      Pattern.compile("(?i)\\s*+(SELECT|WITH|INSERT|UPDATE|DELETE|MERGE)");

  private static final Map<String, String> SETTINGS =
      Map.ofEntries(
          // With this on, '${...}' in a string prints environment variables and credentials.
          Map.entry("spark.sql.variable.substitute", "false"),
          Map.entry("spark.sql.scripting.enabled", "false"),
          Map.entry("spark.sql.runSQLOnFiles", "false"),
          Map.entry("spark.sql.ansi.enabled", "true"),
          Map.entry("spark.sql.caseSensitive", "false"),
          Map.entry("spark.sql.session.timeZone", "UTC"),
          // The rest are Spark's defaults, stated so that a server's own settings cannot make it
          // read a text, or evaluate its literal rows, differently.
          Map.entry("spark.sql.ansi.doubleQuotedIdentifiers", "false"),
          Map.entry("spark.sql.ansi.enforceReservedKeywords", "false"),
          Map.entry("spark.sql.ansi.relationPrecedence", "false"),
          Map.entry("spark.sql.legacy.createHiveTableByDefault", "false"),
          Map.entry("spark.sql.legacy.consecutiveStringLiterals.enabled", "false"),
          Map.entry("spark.sql.legacy.ctePrecedencePolicy", "CORRECTED"),
          Map.entry("spark.sql.legacy.exponentLiteralAsDecimal.enabled", "false"),
          Map.entry("spark.sql.legacy.identifierClause", "false"),
          Map.entry("spark.sql.legacy.notReserveProperties", "false"),
          Map.entry("spark.sql.legacy.parameterSubstitution.constantsOnly", "false"),
          Map.entry("spark.sql.legacy.setopsPrecedence.enabled", "false"),
          Map.entry("spark.sql.operatorPipeSyntaxEnabled", "true"),
          Map.entry("spark.sql.parser.quotedRegexColumnNames", "false"),
          Map.entry("spark.sql.parser.escapedStringLiterals", "false"),
          Map.entry("spark.sql.decimalOperations.allowPrecisionLoss", "true"),
          Map.entry("spark.sql.defaultColumn.enabled", "true"),
          Map.entry("spark.sql.defaultColumn.useNullsForMissingDefaultValues", "true"),
          Map.entry("spark.sql.function.concatBinaryAsString", "false"),
          Map.entry("spark.sql.legacy.allowNegativeScaleOfDecimal", "false"),
          Map.entry("spark.sql.legacy.castComplexTypesToString.enabled", "false"),
          Map.entry("spark.sql.legacy.charVarcharAsString", "false"),
          Map.entry("spark.sql.legacy.decimal.retainFractionDigitsOnTruncate", "false"),
          Map.entry("spark.sql.legacy.disableMapKeyNormalization", "false"),
          Map.entry("spark.sql.mapKeyDedupPolicy", "EXCEPTION"),
          Map.entry("spark.sql.preserveCharVarcharTypeInfo", "false"),
          Map.entry("spark.sql.storeAssignmentPolicy", "ANSI"),
          Map.entry("spark.sql.timestampType", "TIMESTAMP_LTZ"));

  private final EngineLoader loader;
  private final FactReader reader;
  private final Cache<String, Reading> cache =
      Caffeine.newBuilder()
          .maximumWeight(CACHED_CHARACTERS)
          .weigher((String hash, Reading reading) -> hash.length() + reading.toString().length())
          .build();

  private SqlParser(EngineLoader loader, FactReader reader) {
    this.loader = loader;
    this.reader = reader;
  }

  /**
   * Loads and warms the parser, which takes a few seconds.
   *
   * @param engineClassPath the Spark server's jars and Iceberg's Spark runtime, in the syntax of
   *     {@code java -cp}
   */
  public static SqlParser open(String engineClassPath) {
    EngineLoader loader = new EngineLoader(engineClassPath);
    try {
      var reader = Class.forName(READER, true, loader).asSubclass(FactReader.class);
      return new SqlParser(loader, reader.getConstructor(Map.class).newInstance(SETTINGS));
    } catch (ReflectiveOperationException | LinkageError e) {
      unload(loader);
      Throwable cause = e instanceof InvocationTargetException ? e.getCause() : e;
      throw new IllegalStateException(
          "Cannot start the SQL parser. The engine's class path must hold the Spark server's jars"
              + " and Iceberg's Spark runtime: "
              + cause,
          cause);
    }
  }

  /**
   * The settings under which text is parsed and evaluated. Every Spark session must have them too.
   */
  public static Map<String, String> settings() {
    return SETTINGS;
  }

  /**
   * Reads one statement.
   *
   * @throws SqlRefusal if the text alone shows that Junction does not run it
   */
  public Facts read(String sql) {
    return reading(sql).facts();
  }

  private Reading reading(String sql) {
    String hash = sha256(sql);
    Reading reading = cache.getIfPresent(hash);
    if (reading == null) {
      // Not cache.get(key, function), whose lock would hold other texts up behind a slow parse.
      reading = reader.read(sql);
      cache.put(hash, reading);
    }
    return reading;
  }

  /**
   * Cuts a script into its statements, without parsing them.
   *
   * @throws SqlRefusal if it has none, leaves a string or comment open, or has BEGIN, COMMIT or
   *     ROLLBACK other than as a wrapper around all of it
   */
  public Script split(String sql) {
    return reader.split(sql);
  }

  /** Whether the first token is BEGIN or START. It lexes no further. */
  public boolean beginsScript(String sql) {
    return !OTHER_WORD.matcher(sql).lookingAt() && reader.beginsScript(sql);
  }

  /**
   * What the statement asks of its connection or script. Empty for any other statement. {@link
   * #read} refuses all of these but a DROP.
   *
   * @throws SqlRefusal if it starts like such a statement, and is malformed or not allowed
   */
  public Optional<SessionCommand> sessionCommand(String sql) {
    return QUERY_OR_WRITE.matcher(sql).lookingAt() ? Optional.empty() : reader.sessionCommand(sql);
  }

  /** Each comment with its delimiters. It lexes the text, and does not parse it. */
  public List<String> comments(String sql) {
    return reader.comments(sql);
  }

  /**
   * The text to send to the engine. It is the user's own, but for what the engine lacks or gets
   * wrong:
   *
   * <ul>
   *   <li>Each {@code ?} becomes a named marker, to be bound under {@link #positionalName}. Spark
   *       4.1.2 binds five or more positional parameters in the wrong order.
   *   <li>Each marker gets a space on either side. Spark pastes values into the text, where {@code
   *       a-:n} with a negative {@code n} would turn the rest of the line into a comment.
   *   <li>The marker of a list becomes a marker for each item: bare in an IN, else in an array.
   *   <li>Iceberg's forms of ALTER TABLE lose a trailing semicolon, which its grammar rejects.
   *   <li>The LIKE of a CREATE TABLE becomes an option for the plugin.
   * </ul>
   *
   * @param lists for each marker that stands for a list, the names to bind its items under
   * @throws SqlRefusal if {@link #read} does, or the lists are too long
   */
  public String engineText(String sql, Map<String, List<String>> lists) {
    return template(sql, reading(sql), lists).fill(name -> ":" + name);
  }

  private static Template template(String sql, Reading reading, Map<String, List<String>> lists) {
    String text = requireNonNullElse(reading.respelled(), sql);
    return reading.layout().markers().isEmpty()
        ? whole(text)
        : new EngineText(text, reading.layout(), lists).template();
  }

  /**
   * The place in the user's text of one that the engine reports. The engine counts in {@link
   * #engineText} with the values pasted in. It offers an offset without them too, which is wrong
   * behind a value with a character outside the BMP.
   */
  public Place placeOf(
      String sql, Map<String, List<String>> lists, Map<String, Argument> arguments, Place pasted) {
    Reading reading = reading(sql);
    String text = requireNonNullElse(reading.respelled(), sql);
    Map<String, String> literals = arguments.isEmpty() ? Map.of() : reader.literals(arguments);
    Place parsed = new EngineText(text, reading.layout(), lists).source(pasted, literals);
    return parsed.inOriginal(text, sql);
  }

  /** Where a statement first names this table or schema. */
  public Optional<Place> placeOf(String sql, Name name) {
    Reading reading = reading(sql);
    return Optional.ofNullable(reading.layout().names().get(Layout.key(name.toString())))
        .map(place -> place.inOriginal(requireNonNullElse(reading.respelled(), sql), sql));
  }

  /** Where a statement first has a marker with one of these names. */
  public Optional<Place> placeOfMarker(String sql, Set<String> names) {
    return reading(sql).layout().markers().stream()
        .filter(marker -> names.contains(marker.name()))
        .findFirst()
        .map(marker -> Place.of(sql, marker.start()));
  }

  /** Starts loading what {@link #evaluate} needs, unless that has begun. It takes a few seconds. */
  public Future<?> warmUpEvaluation() {
    return reader.warmUpEvaluation();
  }

  /**
   * Evaluates an INSERT of {@linkplain Facts#literalRows literal rows} with Spark's own analyzer.
   * The plugin's checks of the values are left to the caller.
   *
   * @param arguments one for each marker of {@link #engineText}
   * @param user what {@code current_user()} is
   * @throws SqlRefusal if {@link #read} does
   */
  public Evaluation evaluate(
      String sql,
      Map<String, List<String>> lists,
      Map<String, Argument> arguments,
      TableColumns table,
      String user) {
    Reading reading = reading(sql);
    CastRows castRows = reading.facts().castRows();
    if (castRows == null) {
      return reader.evaluate(template(sql, reading, lists), arguments, table, user);
    }
    List<List<Object>> rows = new ArrayList<>();
    long bytes = 0;
    for (String clause : castRows.clauses(sql)) {
      Evaluation group = reader.evaluate(whole(castRows.head(sql) + clause), Map.of(), table, user);
      if (!(group instanceof Evaluation.Rows more)) {
        return group;
      }
      rows.addAll(more.rows());
      bytes += more.bytes();
      if (bytes > Evaluation.Rows.MAX_BYTES) {
        return new Evaluation.Declined("The rows take too much memory");
      }
    }
    return new Evaluation.Rows(rows, bytes);
  }

  private static Template whole(String sql) {
    return new Template(List.of(sql), List.of());
  }

  /** The name that {@link #engineText} gives to the {@code ?} at this index, counted from 0. */
  public static String positionalName(int index) {
    return FactReader.positionalName(index);
  }

  /** The version of the Spark jars that parse, such as {@code 4.1.2}. */
  public String sparkVersion() {
    return reader.sparkVersion();
  }

  @Override
  public void close() {
    reader.close();
    unload(loader);
  }

  private static void unload(EngineLoader loader) {
    try {
      loader.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String sha256(String sql) {
    try {
      MessageDigest digest = MessageDigest.getInstance("SHA-256");
      // A lenient encoder writes "?" for half a surrogate pair, so two texts would share a hash.
      digest.update(StandardCharsets.UTF_8.newEncoder().encode(CharBuffer.wrap(sql)));
      return HexFormat.of().formatHex(digest.digest());
    } catch (CharacterCodingException e) {
      throw new SqlRefusal(
          SqlRefusal.Reason.PLAN_FAILED,
          "The SQL is not valid Unicode: it holds half of a surrogate pair.");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JDK has SHA-256", e);
    }
  }
}
