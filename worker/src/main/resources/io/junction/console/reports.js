// What an erasure or a run of maintenance did, or would do.

import { h } from './dom.js';
import { bytes, count } from './format.js';
import { facts, notice, statementLink, table, tableLink } from './parts.js';

const TASKS = { compact: 'Compact', trim: 'Trim', clean: 'Clean' };

const spaced = (items) => items.length > 0 && items.map((item, i) => [i > 0 && ', ', item]);

export function receiptView({ receipt, state }) {
  const { stage, derived } = receipt;
  const preview = stage === 'preview';
  const label = (what, done) => `${what} ${preview ? 'that would be ' : ''}${done}`;
  return h(
    'div',
    { class: 'receipt' },
    !preview &&
      stage !== 'finished' &&
      state !== 'running' &&
      notice(
        'warn',
        'The values are not gone yet',
        'What was done stays done. Erase again to finish it.',
      ),
    derived.length > 0 &&
      notice('warn', 'These may hold copies, and are left as they are', spaced(derived.map(copy))),
    facts(
      ['Stage', !preview && stage],
      [label('Rows', 'deleted'), count(receipt.rows)],
      [label('Snapshots', 'removed'), count(receipt.snapshots)],
      [label('Tags and branches', 'removed'), receipt.refs.join(', ')],
      [label('Files', 'deleted'), !preview && count(receipt.files)],
      [label('Statements’ texts', 'removed'), count(receipt.entries)],
      [label('Stored results', 'deleted'), count(receipt.results)],
      [label('Workflow histories', 'deleted'), !preview && count(receipt.histories)],
      [
        label('Open transactions', 'rolled back'),
        spaced(receipt.transactions.map((id) => statementLink(id))),
      ],
    ),
  );
}

const copy = ({ name, view, dropped }) => [
  view ? `the view ${name}` : tableLink({ table: name }),
  dropped && ' (dropped)',
];

export const maintenanceView = (reports) =>
  table(
    'Its tasks',
    ['Task', 'Files removed', 'Files added', 'Snapshots removed', 'Finding'],
    reports.map((report) => {
      const name = TASKS[report.task] ?? report.task;
      return [
        report.operation_id ? statementLink(report.operation_id, name) : name,
        [
          count(report.files_removed),
          report.bytes_removed > 0 && ` (${bytes(report.bytes_removed)})`,
        ],
        count(report.files_added),
        count(report.snapshots_removed),
        h('span', { class: 'why' }, report.note),
      ];
    }),
  );
