package io.junction.sql.engine;

import io.junction.sql.facts.Place;
import io.junction.sql.facts.Script;
import io.junction.sql.facts.SqlRefusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.antlr.v4.runtime.Token;
import org.apache.spark.sql.catalyst.parser.SqlBaseLexer;

/** Cuts a text into statements with Spark's lexer, and takes off the transaction around them. */
final class Scripts {
  static final String ADVICE =
      "For a transaction, send its statements in one request, with \"script\": true or as"
          + " BEGIN; …; COMMIT. To keep one open over several requests, use POST /v1/transactions"
          + " (`junction begin`).";

  private static final Set<String> BEGIN =
      Set.of("BEGIN", "BEGIN TRANSACTION", "BEGIN WORK", "START TRANSACTION");
  private static final Set<String> COMMIT = Set.of("COMMIT", "COMMIT TRANSACTION", "COMMIT WORK");
  private static final Set<Integer> CONTROL =
      Set.of(
          SqlBaseLexer.BEGIN,
          SqlBaseLexer.START,
          SqlBaseLexer.COMMIT,
          SqlBaseLexer.ROLLBACK,
          SqlBaseLexer.END);

  private final int[] text;
  private final List<String> statements = new ArrayList<>();
  private final List<Place> starts = new ArrayList<>();

  /** The offset of the last statement's start, and its place. */
  private int counted;

  private Place reached = Place.START;

  private Scripts(String sql) {
    text = sql.codePoints().toArray();
  }

  static boolean begins(SqlBaseLexer lexer) {
    Token first = lexer.nextToken();
    while (first.getChannel() != Token.DEFAULT_CHANNEL) {
      first = lexer.nextToken();
    }
    return first.getType() == SqlBaseLexer.BEGIN || first.getType() == SqlBaseLexer.START;
  }

  static Script split(String sql, List<Piece> pieces) {
    Scripts script = new Scripts(sql);
    boolean explicit = !pieces.isEmpty() && script.read(pieces);
    if (script.statements.isEmpty()) {
      throw new SqlRefusal(SqlRefusal.Reason.PLAN_FAILED, "The script holds no statement.");
    }
    return new Script(script.statements, script.starts, explicit);
  }

  /** Returns whether the statements are wrapped. */
  private boolean read(List<Piece> pieces) {
    Piece first = pieces.get(0);
    if ((first.words() + " ").startsWith("BEGIN ATOMIC ")) {
      readBlock(pieces);
      return true;
    }
    if (!BEGIN.contains(first.words())) {
      pieces.forEach(this::add);
      return false;
    }
    Piece last = pieces.get(pieces.size() - 1);
    boolean committed = COMMIT.contains(last.words());
    pieces.subList(1, pieces.size() - (committed ? 1 : 0)).forEach(this::add);
    if (!committed) {
      throw Refusals.notAllowed(first.words() + " without a COMMIT at the end", ADVICE)
          .at(Refusals.placeOf(first.head.get(0)));
    }
    return true;
  }

  /** No semicolon follows ATOMIC, and none need stand before END. */
  private void readBlock(List<Piece> pieces) {
    Piece first = pieces.get(0);
    Piece last = pieces.get(pieces.size() - 1);
    Token end = last.blockEnd;
    if (end == null) {
      throw Refusals.notAllowed("BEGIN ATOMIC without an END at the end", ADVICE)
          .at(Refusals.placeOf(first.head.get(0)));
    }
    last.end = end.getStartIndex();
    last.head.remove(end);
    if (first.head.size() > 2) {
      add(first.head.get(2), first.head.get(1).getStopIndex() + 1, first.end);
    }
    pieces.stream().skip(1).filter(piece -> !piece.head.isEmpty()).forEach(this::add);
  }

  private void add(Piece piece) {
    add(piece.head.get(0), piece.start, piece.end);
  }

  private void add(Token first, int start, int end) {
    if (CONTROL.contains(first.getType())) {
      throw misplaced(first);
    }
    int from = start;
    while (from < end && Character.isWhitespace(text[from])) {
      from++;
    }
    reached = reached.after(new String(text, counted, from - counted));
    counted = from;
    starts.add(reached);
    statements.add(new String(text, from, end - from).stripTrailing());
  }

  private static SqlRefusal misplaced(Token word) {
    String keyword = SqlBaseLexer.VOCABULARY.getSymbolicName(word.getType());
    String rule =
        word.getType() == SqlBaseLexer.ROLLBACK
            ? "A script that fails changes nothing, and a dry run tries one out. "
            : "A script is one transaction: write BEGIN; …; COMMIT or BEGIN ATOMIC … END around all of it, with no options. ";
    return Refusals.notAllowed("This " + keyword + " at line " + word.getLine(), rule + ADVICE)
        .at(Refusals.placeOf(word));
  }
}
