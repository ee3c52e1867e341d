// The rows that an open transaction would change. Commit comes only after them.

import { get, withQuery } from './api.js';
import { fill, h } from './dom.js';
import { plural } from './format.js';
import {
  announce,
  button,
  changesRows,
  empty,
  failure,
  loading,
  notice,
  rowCounts,
  statementLink,
} from './parts.js';
import { resultView } from './result.js';

const READS = /^(SELECT|SHOW|DESCRIBE|EXPLAIN)/;
const DEFINES = /^(CREATE|REPLACE|ALTER|RENAME|DROP)/;

export function review(id, signal, commit) {
  const path = `/v1/statements/${encodeURIComponent(id)}`;
  const body = h('div', {});

  async function attempt(work) {
    try {
      await work();
    } catch (error) {
      if (!signal.aborted) fill(body, failure(error, look));
    }
  }

  const look = () => attempt(async () => draw(await get(path, signal)));

  /** Another tab or program may have run a statement in it since the rows were read. */
  const commitIfAsShown = (shown) =>
    attempt(async () => {
      const now = await get(path, signal);
      if (writesOf(now) === writesOf(shown)) return commit();
      await draw(now, notice('warn', 'Not committed', 'It has changed. These are its rows now.'));
    });

  async function draw(transaction, warning) {
    const { statements = [], tables = [] } = transaction;
    const inState = (wanted) => statements.filter(({ state }) => state === wanted).length;
    if (inState('running') > 0) {
      const text = 'Its changes are not known until that has ended.';
      return fill(body, notice('warn', 'A statement still runs', text, button('Look again', look)));
    }
    fill(body, loading('Reading the changed rows'));
    const writes = await writesIn(transaction);
    const definitions = writes.filter(({ verb, table }) => table && DEFINES.test(verb));
    const changes = [];
    // Each is a query, and a workspace may run only so many at once.
    for (const changed of tables.filter(changesRows))
      changes.push(await changesOf(changed, transaction));
    const failed = inState('failed');
    fill(
      body,
      warning,
      failed > 0 &&
        notice('warn', `${plural(failed, 'statement')} failed`, 'A commit lands all the others.'),
      definitions.length > 0 &&
        notice('warn', 'It creates, alters or drops these', definitions.map(definition)),
      changes,
      writes.length === 0 && empty('Nothing', 'It has no write that worked.'),
      h(
        'div',
        { class: 'foot' },
        h('span', {}, 'An update shows as the old row deleted and the new one inserted.'),
        button('Commit', () => commitIfAsShown(transaction), 'primary'),
      ),
    );
    announce(`${warning ? 'Not committed. ' : ''}It changes ${plural(tables.length, 'table')}`);
  }

  /** The writes that worked, in their order. A script's own are not listed in its transaction. */
  async function writesIn({ statements = [] }) {
    const writes = [];
    for (const part of statements.filter(isWrite)) {
      if (part.verb !== 'TRANSACTION') writes.push(part);
      else writes.push(...(await writesIn(await get(`/v1/statements/${part.id}`, signal))));
    }
    return writes;
  }

  /** Rows that cannot be shown, as when they are too many, do not stand in the commit's way. */
  async function changesOf(changed, transaction) {
    let rows;
    try {
      const page = await get(withQuery(`${path}/changes`, { table: changed.table }), signal);
      rows = resultView(page, signal);
    } catch (error) {
      signal.throwIfAborted();
      rows =
        error.code === 'unresolved-table'
          ? empty('No rows to show', 'The transaction has no such table any more.')
          : failure(error, look);
    }
    const counts = rowCounts({ ...transaction, affected_rows: changed.affected_rows });
    return [h('h3', {}, changed.table, ' ', counts), rows];
  }

  fill(body, loading());
  look();
  return h(
    'section',
    { class: 'panel review', tabindex: -1, 'aria-label': 'Changes before the commit' },
    h('h2', {}, 'What a commit would change'),
    body,
  );
}

const definition = ({ id, verb, table }, i) => [i > 0 && '\n', statementLink(id, verb), ' ', table];

const isWrite = ({ state, verb }) =>
  (state === 'succeeded' || state === 'running') && !READS.test(verb);

const writesOf = ({ statements = [] }) =>
  statements
    .filter(isWrite)
    .map(({ id }) => id)
    .join();
