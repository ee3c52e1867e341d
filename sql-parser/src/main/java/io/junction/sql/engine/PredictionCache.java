package io.junction.sql.engine;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
import org.antlr.v4.runtime.CharStream;
import org.antlr.v4.runtime.Lexer;
import org.antlr.v4.runtime.Parser;
import org.antlr.v4.runtime.atn.ATN;
import org.antlr.v4.runtime.atn.ATNConfig;
import org.antlr.v4.runtime.atn.ATNConfigSet;
import org.antlr.v4.runtime.atn.LexerATNConfig;
import org.antlr.v4.runtime.atn.LexerATNSimulator;
import org.antlr.v4.runtime.atn.ParserATNSimulator;
import org.antlr.v4.runtime.atn.PredictionContextCache;
import org.antlr.v4.runtime.atn.Transition;
import org.antlr.v4.runtime.dfa.DFA;
import org.antlr.v4.runtime.dfa.DFAState;

/**
 * ANTLR's memory of the decisions it has made for one grammar. ANTLR keeps it in static fields that
 * only grow; this one is measured, so that it can be replaced when {@link #full}. The simulators
 * that fill it also answer to a {@link Budget}.
 */
final class PredictionCache {
  /** In ATN configurations, of about 50 bytes each. One parse may add as many as are kept. */
  private static final long MAX_SIZE = 1_000_000;

  private final long maxSize;
  private final DFA[] lexerDecisions;
  private final DFA[] parserDecisions;
  private final PredictionContextCache contexts = new PredictionContextCache();
  private final AtomicLong size = new AtomicLong();

  PredictionCache(ATN lexer, ATN parser) {
    this(lexer, parser, MAX_SIZE);
  }

  PredictionCache(ATN lexer, ATN parser, long maxSize) {
    this.maxSize = maxSize;
    lexerDecisions = emptyDecisions(lexer);
    parserDecisions = emptyDecisions(parser);
  }

  boolean full() {
    return size.get() > maxSize;
  }

  void install(Lexer lexer, Budget budget) {
    Growth growth = new Growth(budget);
    lexer.setInterpreter(
        new LexerATNSimulator(lexer, lexer.getATN(), lexerDecisions, contexts) {
          @Override
          protected boolean closure(
              CharStream input,
              LexerATNConfig config,
              ATNConfigSet configs,
              boolean reachedAccept,
              boolean speculative,
              boolean eofAsEpsilon) {
            budget.descend();
            try {
              return super.closure(
                  input, config, configs, reachedAccept, speculative, eofAsEpsilon);
            } finally {
              budget.ascend();
            }
          }

          @Override
          protected DFAState addDFAState(ATNConfigSet configs) {
            DFAState state = super.addDFAState(configs);
            growth.count(state, configs);
            return state;
          }
        });
  }

  void install(Parser parser, Budget budget) {
    Growth growth = new Growth(budget);
    parser.setInterpreter(
        new ParserATNSimulator(parser, parser.getATN(), parserDecisions, contexts) {
          @Override
          protected DFAState getExistingTargetState(DFAState previous, int token) {
            budget.tick();
            return super.getExistingTargetState(previous, token);
          }

          @Override
          protected ATNConfig getEpsilonTarget(
              ATNConfig config,
              Transition transition,
              boolean collectPredicates,
              boolean inContext,
              boolean fullContext,
              boolean eofAsEpsilon) {
            budget.tick();
            return super.getEpsilonTarget(
                config, transition, collectPredicates, inContext, fullContext, eofAsEpsilon);
          }

          @Override
          protected DFAState addDFAState(DFA decisions, DFAState proposed) {
            DFAState state = super.addDFAState(decisions, proposed);
            growth.count(state, proposed.configs);
            return state;
          }
        });
  }

  private static DFA[] emptyDecisions(ATN grammar) {
    DFA[] decisions = new DFA[grammar.getNumberOfDecisions()];
    Arrays.setAll(decisions, i -> new DFA(grammar.getDecisionState(i), i));
    return decisions;
  }

  /** What one simulator has added. */
  private final class Growth {
    private final Budget budget;
    private long added;

    Growth(Budget budget) {
      this.budget = budget;
    }

    @SuppressWarnings("ReferenceEquality") // An equal state that was there before adds nothing.
    void count(DFAState stored, ATNConfigSet proposed) {
      if (stored.configs == proposed) {
        size.addAndGet(proposed.size());
        added += proposed.size();
        if (added > maxSize) {
          throw budget.stop(Refusals.tooLarge("The SQL takes too much memory to parse."));
        }
      }
    }
  }
}
