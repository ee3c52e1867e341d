// The ledger, newest first. The filters are in the address, so a view can be shared.

import { h } from './dom.js';
import { between } from './format.js';
import {
  badge,
  byTable,
  empty,
  entries,
  field,
  heading,
  href,
  input,
  panel,
  rowCounts,
  searchForm,
  statementLink,
  table,
  tableLink,
  time,
  who,
} from './parts.js';
import { session } from './session.js';
import { sqlLine } from './sql.js';

const OUTCOMES = {
  '': 'any',
  open: 'open',
  committed: 'committed',
  no_op: 'no-op',
  aborted: 'aborted',
};

export function historyPage(filter, signal) {
  const filtered = Object.keys(filter).length > 0;
  const text = (label, name) => field(label, input(name, filter[name]));
  const form = searchForm(
    'history',
    session.admin && text('Workspace', 'workspace'),
    text('Table', 'table'),
    text('Principal', 'principal'),
    field(
      'Outcome',
      h(
        'select',
        { name: 'outcome' },
        Object.entries(OUTCOMES).map(([value, label]) =>
          h('option', { value, selected: value === filter.outcome }, label),
        ),
      ),
    ),
    text('Key', 'key'),
    text('Snapshot', 'snapshot_id'),
    h('button', { class: 'primary' }, 'Filter'),
    filtered && h('a', { href: href('history') }, 'Clear'),
  );

  const nothing = filtered
    ? empty('No write matches', 'You see your own writes, and those on what you own.')
    : empty(
        'No writes yet',
        'Every write gets an entry here, whatever becomes of it. Queries get none.',
      );
  return [heading('History'), panel(null, form, entries(filter, signal, rows, nothing))];
}

const rows = (statements) =>
  table(
    'Writes',
    ['Opened', 'Outcome', 'Table', 'Statement', 'Rows', 'By', 'Took'],
    statements.map((statement) => [
      statementLink(statement.id, time(statement.created_at)),
      badge(statement),
      byTable(statement).map((write) => h('div', {}, tableLink(write))),
      sqlLine(statement.sql ?? statement.verb),
      rowCounts(statement),
      who(statement),
      statement.closed_at &&
        h('span', { class: 'muted' }, between(statement.created_at, statement.closed_at)),
    ]),
  );
