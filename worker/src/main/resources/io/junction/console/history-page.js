// The ledger or the queries, newest first. The filters are in the address, so a view can be shared.

import { post } from './api.js';
import { fill, h } from './dom.js';
import { between } from './format.js';
import {
  announce,
  badge,
  button,
  byTable,
  choices,
  empty,
  entries,
  failure,
  field,
  heading,
  href,
  input,
  panel,
  rowCounts,
  searchForm,
  select,
  statementLink,
  statusOf,
  table,
  tableLink,
  textOf,
  time,
  undoneBadge,
  who,
} from './parts.js';
import { session } from './session.js';
import { sqlLine } from './sql.js';

const TABLES_SHOWN = 3;
const ANY = ['', 'any'];
const OUTCOMES = [ANY, ['open'], ['committed'], ['no_op', 'no-op'], ['aborted']];
const STATES = [ANY, ['running'], ['succeeded'], ['failed'], ['cancelled']];

export function historyPage(filter, signal) {
  const ofQueries = filter.kind === 'query';
  const filtered = Object.keys(filter).some((name) => name !== 'kind');
  const text = (label, name) => field(label, input(name, filter[name]));
  const form = searchForm(
    'history',
    session.admin && text('Workspace', 'workspace'),
    ofQueries
      ? [
          input('kind', 'query', { type: 'hidden' }),
          text('Principal', 'principal'),
          field('State', select('state', STATES, filter.state)),
        ]
      : [
          text('Table', 'table'),
          text('Principal', 'principal'),
          field('Outcome', select('outcome', OUTCOMES, filter.outcome)),
          text('Key', 'key'),
          text('Snapshot', 'snapshot_id'),
        ],
    h('button', { class: 'primary' }, 'Filter'),
    filtered && h('a', { href: href('history', { kind: filter.kind }) }, 'Clear'),
  );
  const kinds = choices('Kind of statement', [
    ['Writes', href('history'), !ofQueries],
    ['Queries', href('history', { kind: 'query' }), ofQueries],
  ]);
  const list = ofQueries
    ? entries(filter, signal, (found) => queries(found, signal), noQueries(filtered))
    : entries(filter, signal, writes, noWrites(filtered));
  return [heading('History', kinds), panel(null, form, list)];
}

const noWrites = (filtered) =>
  filtered
    ? empty('No write matches', 'You see your own writes, and those on what you own.')
    : empty('No writes yet', 'Every write gets an entry here, whatever becomes of it.');

const noQueries = (filtered) =>
  empty(
    filtered ? 'No query matches' : 'No recent queries',
    'You see your own running and recent queries. An owner sees all of the workspace.',
  );

const took = ({ created_at: from, closed_at: to }) =>
  to && h('span', { class: 'muted' }, between(from, to));

const tablesOf = (all) => [
  all.slice(0, TABLES_SHOWN).map((write) => h('div', {}, tableLink(write))),
  all.length > TABLES_SHOWN &&
    h('div', { class: 'muted' }, `and ${all.length - TABLES_SHOWN} more`),
];

const writes = (statements) =>
  table(
    'Writes',
    ['Opened', 'Outcome', 'Table', 'Statement', 'Rows', 'By', 'Took'],
    statements.map((statement) => [
      statementLink(statement.id, time(statement.created_at)),
      [badge(statement), ' ', undoneBadge(statement)],
      tablesOf(byTable(statement)),
      sqlLine(textOf(statement) ?? statement.verb),
      rowCounts(statement),
      who(statement),
      took(statement),
    ]),
  );

function queries(statements, signal) {
  const trouble = h('div', {});
  const stateOf = (query) => {
    const cell = h('div', { class: 'state' });
    const draw = () =>
      fill(cell, badge(query), query.state === 'running' && button('Cancel', cancel, 'danger'));
    async function cancel() {
      try {
        // The list is drawn again from these when older ones are added.
        Object.assign(query, await post(`/v1/statements/${query.id}/cancel`, null, signal));
        fill(trouble);
        draw();
        announce(`The query: ${statusOf(query).text}`);
      } catch (error) {
        if (!signal.aborted) fill(trouble, failure(error));
      }
    }
    return draw();
  };
  return [
    trouble,
    table(
      'Queries',
      ['Started', 'State', 'Query', 'By', 'Took'],
      statements.map((query) => [
        statementLink(query.id, time(query.created_at)),
        stateOf(query),
        sqlLine(query.sql ?? query.verb),
        who(query),
        took(query),
      ]),
    ),
  ];
}
