// A table: what it is, and a timeline of who changed what.

import { get, withQuery } from './api.js';
import { h } from './dom.js';
import { clock, day } from './format.js';
import {
  awaited,
  badge,
  byTable,
  choices,
  empty,
  entries,
  facts,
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

export function tablesPage({ name, workspace, all }, signal) {
  if (!name)
    return [
      heading('Tables'),
      panel(
        null,
        finder(),
        awaited(signal, () => recent(signal)),
      ),
    ];
  const shown = choices('Entries shown', [
    ['Changes', href('tables', { name, workspace }), !all],
    ['All writes', href('tables', { name, workspace, all: 1 }), Boolean(all)],
  ]);
  const filter = { table: name, workspace, outcome: !all && 'committed' };
  const nothing = empty('No writes to show', 'You see your own writes, and those on what you own.');
  return [
    heading(name, shown),
    h(
      'div',
      { class: 'split' },
      panel('Timeline', entries(filter, signal, timeline, nothing)),
      // The admin sees every ledger entry and no table.
      !session.admin &&
        panel(
          'Now',
          awaited(signal, () => description(name, signal)),
        ),
    ),
  ];
}

const finder = () =>
  searchForm(
    'tables',
    session.admin && field('Workspace', input('workspace', null, { required: true })),
    field(
      'Table',
      input('name', null, {
        required: true,
        placeholder: 'table, schema.table or catalog.schema.table',
      }),
    ),
    h('button', { class: 'primary' }, 'Open'),
  );

async function recent(signal) {
  const { statements } = await get(
    withQuery('/v1/statements', { outcome: 'committed', limit: 200 }),
    signal,
  );
  const latest = new Map();
  for (const statement of statements.flatMap(byTable)) {
    const key = JSON.stringify([statement.workspace, statement.table]);
    if (!latest.has(key) && tableLink(statement) instanceof Node) latest.set(key, statement);
  }
  if (latest.size === 0)
    return empty('No table has changed yet', 'Those that changed lately are listed here.');
  return table(
    'Tables that changed lately',
    ['Changed lately', 'Last change', 'Rows', 'By', 'When'],
    [...latest.values()].map((statement) => [
      tableLink(statement),
      statement.verb,
      rowCounts(statement),
      who(statement),
      statementLink(statement.id, time(statement.created_at)),
    ]),
  );
}

async function description(name, signal) {
  let now;
  try {
    now = await get(`/v1/tables/${encodeURIComponent(name)}?limit=1`, signal);
  } catch (error) {
    if (error.code === 'unresolved-table') return empty('No such table now', error.message);
    throw error;
  }
  return [
    table(
      'Columns',
      ['Column', 'Type'],
      now.schema.map((column) => [
        h('code', { title: column.comment }, column.name),
        h('code', { class: 'muted' }, column.type, !column.nullable && ' NOT NULL'),
      ]),
    ),
    facts(
      ['Snapshot', now.snapshot_id && h('code', {}, now.snapshot_id)],
      ['Changed', time(now.changed_at)],
      ['Key', now.key.join(', ')],
      ['Tags', now.tags.join(', ')],
      ['Classification', now.classification],
      ['Writes', now.read_only && 'Refused: it is read-only'],
    ),
  ];
}

function timeline(statements) {
  const days = new Map();
  for (const statement of statements) {
    const date = day(statement.created_at);
    if (!days.has(date)) days.set(date, []);
    days.get(date).push(statement);
  }
  return h(
    'div',
    { class: 'timeline' },
    [...days].map(([date, ofDay]) => [h('h3', {}, date), h('ol', {}, ofDay.map(change))]),
  );
}

const change = (statement) =>
  h(
    'li',
    { class: statement.outcome },
    time(statement.created_at, clock(statement.created_at)),
    h(
      'div',
      {},
      h(
        'p',
        {},
        h('strong', {}, who(statement)),
        statementLink(statement.id, statement.verb),
        statement.outcome !== 'committed' && badge(statement),
        rowCounts(statement),
        statement.tables?.length > 1 &&
          h('span', { class: 'muted' }, `in ${statement.tables.length} tables`),
      ),
      statement.sql && sqlLine(statement.sql),
      statement.undoes &&
        h('p', { class: 'muted' }, statementLink(statement.undoes, 'The write that it reverses')),
    ),
  );
