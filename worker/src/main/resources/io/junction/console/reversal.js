// Undo and undrop, as a statement's card offers them.

import { fill } from './dom.js';
import { Operation } from './operation.js';
import { button, byTable, notice, rowCounts, tablePath } from './parts.js';
import { session } from './session.js';

/** These may add a snapshot, and change no row. */
const UPKEEP = new Set(['VOID', 'COMPACT', 'TRIM', 'CLEAN', 'MAINTAIN', 'ERASE', 'SET REF']);

/**
 * The button that reverses a statement that has ended, or null. It asks in `aside`, and then gives
 * `redraw` the statement as undone.
 */
export function reversalButton(statement, aside, signal, redraw) {
  const { id, outcome, verb } = statement;
  if (session.admin || outcome !== 'committed' || statement.transaction || statement.undone_by)
    return null;
  const offer = (ask) => () => {
    const onSuccess = (reversal) => {
      question.remove();
      redraw?.({ ...statement, undone_by: reversal.id });
    };
    const operation = new Operation(`reverse ${id}`, signal, { onSuccess });
    const question = ask(statement, operation);
    fill(aside, question, operation.element);
    // The question is read out, and a second Enter does no harm.
    question.tabIndex = -1;
    question.focus();
  };
  if (verb === 'DROP TABLE') return button('Undrop…', offer(askToUndrop));
  return undoable(statement) ? button('Undo…', offer(askToUndo)) : null;
}

const undoable = (statement) =>
  !UPKEEP.has(statement.verb) &&
  (/^(TRANSACTION|UNDO)$|RENAME/.test(statement.verb) ||
    byTable(statement).some((write) => write.snapshot_id));

const askToUndrop = ({ id, table }, operation) =>
  notice(
    'warn',
    'Undrop this?',
    `The table that this statement dropped comes back as ${table}, with its rows and grants.`,
    button(
      'Undrop it',
      () => operation.run({ path: tablePath(table, 'undrop'), options: { dropped_by: id } }),
      'primary',
    ),
  );

function askToUndo({ id, verb }, operation) {
  const path = `/v1/statements/${id}/undo`;
  const dryRun = () =>
    operation.preview({ path, options: { dry_run: true } }, (dry) =>
      notice('info', 'Nothing has changed yet', rowCounts(dry) ?? 'The undo would work.'),
    );
  return notice(
    'warn',
    'Undo this?',
    'A new write reverses this one. Junction refuses if later writes stand in the way.',
    !/ALTER|RENAME/.test(verb) && button('Dry run', dryRun),
    button('Undo it', () => operation.run({ path, options: {} }), 'danger'),
  );
}
