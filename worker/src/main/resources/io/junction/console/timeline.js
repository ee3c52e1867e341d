// Who changed a table, day by day.

import { h } from './dom.js';
import { clock, day, moment, plural } from './format.js';
import {
  badge,
  choices,
  empty,
  entries,
  href,
  inTable,
  rowCounts,
  statementLink,
  textOf,
  time,
  undoneBadge,
  who,
} from './parts.js';
import { session } from './session.js';
import { sqlLine } from './sql.js';

export function timelinePanel({ name, workspace, all }, signal) {
  const shown = choices('Entries shown', [
    ['Changes', href('tables', { name, workspace }), !all],
    ['All writes', href('tables', { name, workspace, all: 1 }), Boolean(all)],
  ]);
  const filter = { table: name, workspace, outcome: !all && 'committed' };
  const nothing = empty('No writes to show', 'You see your own writes, and those on what you own.');
  return h(
    'section',
    { class: 'panel' },
    h('div', { class: 'panel-head' }, h('h2', {}, 'Timeline'), shown),
    entries(filter, signal, (statements) => timeline(statements, name), nothing),
  );
}

function timeline(statements, name) {
  const days = new Map();
  for (const statement of statements) {
    const date = day(statement.created_at);
    if (!days.has(date)) days.set(date, []);
    days.get(date).push(change(statement, inTable(statement), name));
  }
  return h(
    'div',
    { class: 'timeline' },
    [...days].map(([date, changes]) => [h('h3', {}, date), h('ol', {}, changes)]),
  );
}

const change = (statement, own, name) =>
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
        undoneBadge(statement),
        own && rowCounts(own),
        statement.tables?.length > 1 &&
          h(
            'span',
            { class: 'muted' },
            `with ${plural(statement.tables.length - 1, 'other table')}`,
          ),
        restoreLink(statement, own, name),
      ),
      statement.sql && sqlLine(textOf(statement)),
      statement.undoes &&
        h('p', { class: 'muted' }, statementLink(statement.undoes, 'The write that it reverses')),
    ),
  );

function restoreLink(statement, own, name) {
  if (session.admin || statement.outcome !== 'committed' || !own?.snapshot_id) return null;
  if (own.matched === 'name') return null;
  return h(
    'a',
    {
      class: 'aside',
      href: href('tables', { name, tab: 'restore', snapshot: own.snapshot_id }),
      'aria-label': `Restore to here: ${statement.verb} at ${moment(statement.created_at)}`,
    },
    'Restore to here',
  );
}
