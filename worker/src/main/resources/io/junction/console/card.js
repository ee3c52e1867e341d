// One statement as it stands: its steps, what it changed, and what its outcome rests on.

import { h } from './dom.js';
import { between, plural } from './format.js';
import {
  badge,
  byTable,
  facts,
  failure,
  href,
  notice,
  rowCounts,
  statementLink,
  table,
  tableLink,
  time,
  undoneBadge,
  who,
} from './parts.js';
import { maintenanceView, receiptView } from './reports.js';
import { resultView } from './result.js';
import { session } from './session.js';
import { sqlBlock } from './sql.js';
import { noteInOwnWords } from './words.js';

const STEPS = {
  open: 'In the ledger',
  claim: 'Has its turn',
  execute: 'Runs',
  confirm: 'Asks the catalog',
  close: 'Has its outcome',
  compensate: 'Cleans up',
};

export function card(statement, { actions, withSql, signal }) {
  const { error, proof, result, waiting } = statement;
  const write = statement.outcome !== null;
  return h(
    'article',
    { class: 'panel card', 'data-state': statement.state },
    h(
      'header',
      {},
      badge(statement),
      undoneBadge(statement),
      h('h2', {}, statement.verb, ' ', statement.name ?? tableLink(statement)),
      rowCounts(statement),
      statement.closed_at &&
        h('span', { class: 'muted' }, between(statement.created_at, statement.closed_at)),
      h('span', { class: 'actions' }, actions),
    ),
    statement.workflow_id && steps(statement),
    statement.undone_by &&
      notice('warn', 'This write was undone', [
        'A later write has reversed it. ',
        statementLink(statement.undone_by, 'See the undo'),
      ]),
    statement.replayed &&
      notice(
        'info',
        'Sent before',
        'This is the earlier request with the same key. Nothing ran twice.',
      ),
    statement.dry_run &&
      statement.state === 'succeeded' &&
      notice(
        'info',
        'Dry run',
        'Nothing was changed. Any counts are those that a real run would have now.',
      ),
    waiting && notice('warn', `Waiting: ${waiting.reason}`, whyWaiting(waiting)),
    error && failure(error),
    statement.warnings.map((warning) => notice('warn', 'Warning', noteInOwnWords(warning))),
    withSql && statement.sql && sqlBlock(statement.sql),
    proof && h('p', { class: 'proof' }, h('strong', {}, `Proof: ${proof.kind}`), ' ', proof.detail),
    statement.statements?.length > 0 && statements(statement),
    statement.tables?.length > 0 && tables(statement),
    statement.maintenance?.length > 0 && maintenanceView(statement.maintenance),
    statement.receipt && receiptView(statement),
    write ? details(statement) : withSql && queryDetails(statement),
    result && resultView(result, signal, statement),
  );
}

export const whyWaiting = ({ detail, blocked_by: blocker }) => [
  detail,
  blocker && [' ', statementLink(blocker, 'See that write')],
];

/** The ledger keeps only the current step, so a write that never ran skips that one. */
function steps({ step, state, attempts }) {
  const names = Object.keys(STEPS).filter((name) => name !== 'compensate' || step === name);
  const at = names.indexOf(step);
  return h(
    'ol',
    { class: 'steps', 'aria-label': 'Steps' },
    names.map((name, i) => {
      const current = state === 'running' && i === at;
      const skipped = attempts === 0 && (name === 'claim' || name === 'execute');
      return h(
        'li',
        { class: !current && i <= at && !skipped && 'done', 'aria-current': current && 'step' },
        h('strong', {}, name),
        h('small', {}, STEPS[name]),
      );
    }),
  );
}

const statements = ({ statements: parts, outcome, workspace }) =>
  table(
    'Its statements',
    ['No.', 'Statement', 'Table', 'Rows'],
    parts.map((part, i) => [
      String(i + 1),
      statementLink(part.id, part.verb),
      tableLink({ ...part, workspace }),
      part.state === 'succeeded' ? rowCounts({ ...part, outcome }) : badge(part),
    ]),
  );

const tables = (transaction) =>
  table(
    'Its tables',
    ['Table', 'Rows', 'Snapshot'],
    byTable(transaction).map((write) => [
      tableLink(write),
      rowCounts(write),
      write.snapshot_id && h('code', {}, write.snapshot_id),
    ]),
  );

const queryDetails = (query) => facts(['By', who(query)], ['Started', time(query.created_at)]);

function details(statement) {
  const { id, key, workflow_id: workflowId } = statement;
  const workflows = session.viewer.workflows_url;
  const run = workflows && workflowId && workflows + encodeURIComponent(workflowId);
  return facts(
    ['Operation', h('code', {}, statementLink(id, id))],
    ['Transaction', statement.transaction && h('code', {}, statementLink(statement.transaction))],
    ['Snapshot', statement.snapshot_id && h('code', {}, statement.snapshot_id)],
    ['Key', key && h('code', {}, h('a', { href: href('history', { key }) }, key))],
    ['Undoes', statement.undoes && h('code', {}, statementLink(statement.undoes))],
    ['Undone by', statement.undone_by && h('code', {}, statementLink(statement.undone_by))],
    ['By', `${who(statement)}, through ${statement.writer}`],
    ['Opened', time(statement.created_at)],
    [
      'Engine',
      statement.engine && [
        statement.engine,
        workflowId && `, ${plural(statement.attempts, 'attempt')}`,
      ],
    ],
    ['Attributable', !statement.attributable && 'No: its writer bypasses the face'],
    [
      'Workflow',
      run
        ? h('a', { href: run, target: '_blank', rel: 'noreferrer' }, 'Open in Temporal')
        : workflowId,
    ],
  );
}
