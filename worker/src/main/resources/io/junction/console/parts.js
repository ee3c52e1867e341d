// The small pieces that the pages share.

import { get, withQuery } from './api.js';
import { fill, h } from './dom.js';
import { count, moment } from './format.js';
import { session } from './session.js';
import { quote } from './sql-text.js';
import { inOwnWords, titleOf } from './words.js';

export const href = (page, parameters = {}) => withQuery(`#/${page}`, parameters);

/** The API's path of a table, or of something that is done to it. */
export const tablePath = (name, action) =>
  `/v1/tables/${encodeURIComponent(name)}${action ? `/${action}` : ''}`;

/** The editor with a query of a table's first rows. */
export const queryHref = (name) =>
  href('run', { sql: `SELECT * FROM ${quote(...name.split('.'))} LIMIT 100` });

export const linkButton = (label, address) => h('a', { class: 'button', href: address }, label);

export const button = (label, click, kind) =>
  h('button', { type: 'button', class: kind, click }, label);

export const field = (label, control) =>
  h('label', { class: 'field' }, h('span', {}, label), control);

export const input = (name, value, more = {}) =>
  h('input', { name, value, autocomplete: 'off', spellcheck: 'false', ...more });

/** Each option is [value, label], or only [value]. */
export const select = (name, options, current) =>
  h(
    'select',
    { name },
    options
      .filter(Boolean)
      .map(([value, label = value]) => h('option', { value, selected: value === current }, label)),
  );

/** Listens for a form's values, without the spaces that pasting leaves around them. */
const onValues = (take) => (event) => {
  event.preventDefault();
  const trimmed = ([name, value]) => [name, value instanceof File ? value : value.trim()];
  take(Object.fromEntries([...new FormData(event.currentTarget)].map(trimmed)));
};

export const form = (take, ...controls) =>
  h('form', { class: 'filters entry', submit: onValues(take) }, controls);

/** A form that puts its fields in a page's address. Sent again unchanged, it redraws the page. */
export function searchForm(page, ...controls) {
  const submit = onValues((values) => {
    const address = href(page, values);
    if (location.hash === address) dispatchEvent(new HashChangeEvent('hashchange'));
    else location.hash = address;
  });
  return h('form', { class: 'filters', role: 'search', submit }, controls);
}

export const heading = (title, ...beside) =>
  h('div', { class: 'heading' }, h('h1', {}, title), beside);

export const panel = (title, ...content) =>
  h('section', { class: 'panel' }, title && h('h2', {}, title), content);

export const prose = (...text) => h('p', { class: 'prose' }, text);

export const tile = (name, value, note, tone) =>
  h(
    'section',
    { class: `tile ${tone || ''}` },
    h('h2', {}, name),
    h('strong', {}, value),
    h('p', {}, note),
  );

export const time = (instant, text = moment(instant)) =>
  h('time', { datetime: instant, title: instant }, text);

/** Pairs of a name and a value. Those without a value are left out. */
export const facts = (...pairs) =>
  h(
    'dl',
    { class: 'facts' },
    pairs
      .filter(([, value]) => value)
      .map(([name, value]) => h('div', {}, h('dt', {}, name), h('dd', {}, value))),
  );

/** Links of which one is the current choice, each as [label, address, whether current]. */
export const choices = (label, options) =>
  h(
    'div',
    { class: 'choices', role: 'group', 'aria-label': label },
    options.map(([text, address, current]) =>
      h('a', { href: address, 'aria-current': current && 'true' }, text),
    ),
  );

export const table = (label, columns, rows) =>
  h(
    'div',
    { class: 'scroll', tabindex: 0, role: 'region', 'aria-label': label },
    h(
      'table',
      {},
      h(
        'thead',
        {},
        h(
          'tr',
          {},
          columns.map((column) => h('th', { scope: 'col' }, column)),
        ),
      ),
      h(
        'tbody',
        {},
        rows.map((cells) =>
          h(
            'tr',
            {},
            cells.map((cell) => h('td', {}, cell)),
          ),
        ),
      ),
    ),
  );

// States.

// A screen reader follows only a region that was there before its text.
const announcer = h('p', { id: 'announcer', class: 'spoken', role: 'status' });
document.body.append(announcer);
addEventListener('hashchange', () => fill(announcer));

/** Says this to a screen reader, until the next text or the next page. */
export const announce = (text) => fill(announcer, text);

export const loading = (text = 'Loading') =>
  h('p', { class: 'loading', role: 'status' }, `${text}…`);

export const empty = (title, ...advice) =>
  h('div', { class: 'empty' }, h('strong', {}, title), h('p', {}, advice));

/** The tone is `info`, `good`, `warn` or `bad`. */
export const notice = (tone, title, text, ...actions) =>
  h(
    'div',
    { class: `notice ${tone}`, role: tone === 'bad' ? 'alert' : null },
    h('div', {}, h('strong', {}, title), h('p', {}, text)),
    actions,
  );

/** A refusal or a statement's error. Its code stays in small print, for a search of the manual. */
export function failure(error, retry, ...actions) {
  const { code, sqlstate, line, column } = error;
  const small = [
    line && `line ${line}, column ${column} of what was sent`,
    code,
    sqlstate && `SQLSTATE ${sqlstate}`,
  ].filter(Boolean);
  return notice(
    code === 'cancelled' ? 'info' : 'bad',
    titleOf(code),
    [inOwnWords(error), small.length > 0 && h('small', {}, small.join(' · '))],
    retry && button('Try again', retry),
    actions,
  );
}

/** An element that is loading, and then holds what `make` gives, or its error and a way to retry. */
export function awaited(signal, make) {
  const box = h('div', {});
  const load = async () => {
    fill(box, loading());
    try {
      fill(box, await make());
    } catch (error) {
      if (!signal.aborted) fill(box, failure(error, load));
    }
  };
  load();
  return box;
}

/** The list in the field `of` of an answer, drawn anew each time that more is asked for. */
export async function paged(path, signal, { of, more, draw, nothing }) {
  const box = h('div', {});
  let items = [];
  const add = (page) => {
    items = items.concat(page[of]);
    const foot = h('div', { class: 'foot' });
    let asking = false;
    const next = async () => {
      if (asking) return;
      asking = true;
      try {
        add(await get(page.next, signal));
      } catch (error) {
        asking = false;
        fill(foot, failure(error, next));
      }
    };
    announce(`List of ${of}: ${count(items.length)}${page.next ? ', and there are more' : ''}`);
    return fill(box, draw(items), page.next && fill(foot, button(more, next)));
  };
  const first = await get(path, signal);
  if (first[of].length > 0) return add(first);
  announce(nothing.firstChild.textContent);
  return nothing;
}

/** The statements that match, newest first. */
export const entries = (filter, signal, draw, nothing) =>
  awaited(signal, () =>
    paged(withQuery('/v1/statements', filter), signal, {
      of: 'statements',
      more: 'Show older',
      draw,
      nothing,
    }),
  );

// A statement's parts.

export const statementLink = (id, text = id.slice(0, 8)) =>
  h('a', { href: href('statement', { id }) }, text);

export function tableLink({ table: name, verb, workspace }) {
  if (!name || /SCHEMA|VIEW/.test(verb)) return name;
  return h('a', { href: href('tables', { name, workspace: session.admin && workspace }) }, name);
}

/** A write, or each table of a transaction as if it were a write of its own. */
export const byTable = (statement) =>
  statement.tables?.map((changed) => ({ ...statement, ...changed })) ?? [statement];

/** What an entry of a table's history did there. A transaction's counts are of all its tables. */
export function inTable(statement) {
  if (!statement.tables) return statement;
  const matched = (how) => byTable(statement).findLast((write) => write.matched === how);
  return matched('table') ?? matched('name');
}

/** Also true if its rows were not counted. */
export const changesRows = ({ affected_rows: rows }) =>
  !rows || rows.inserted + rows.updated + rows.deleted > 0;

/** An open transaction's own text is only BEGIN, so its name goes with that. */
export const textOf = ({ sql, name }) => (sql && name ? `${sql} -- ${name}` : sql);

export const who = (statement) =>
  session.admin ? `${statement.principal} in ${statement.workspace}` : statement.principal;

export function statusOf({ state, outcome, dry_run: dryRun }) {
  if (state === 'running') return { tone: 'warn', text: outcome === 'open' ? 'open' : 'running' };
  if (state === 'cancelled') return { tone: 'plain', text: 'cancelled' };
  if (state === 'failed') return { tone: 'bad', text: outcome ?? 'failed' };
  if (dryRun) return { tone: 'info', text: 'dry run' };
  if (outcome === 'no_op') return { tone: 'plain', text: 'no-op' };
  if (outcome === 'open') return { tone: 'warn', text: 'uncommitted' };
  return { tone: 'good', text: outcome ?? 'succeeded' };
}

export function badge(statement) {
  const { tone, text } = statusOf(statement);
  return h('span', { class: `badge ${tone}` }, text);
}

export const undoneBadge = ({ undone_by: undo }) =>
  undo && h('a', { class: 'badge warn', href: href('statement', { id: undo }) }, 'undone');

const VERBS = { inserted: 'insert', updated: 'update', deleted: 'delete' };

/** The counts that are not zero. Those of a write that did not land are what it would have changed. */
function countsOf({ affected_rows: rows, outcome }) {
  const words = (kind) =>
    outcome === 'committed'
      ? `${count(rows[kind])} ${kind}`
      : `would ${VERBS[kind]} ${count(rows[kind])}`;
  const kinds = Object.keys(VERBS).filter((kind) => rows[kind] > 0);
  return kinds.length > 0 ? kinds.map((kind) => [kind, words(kind)]) : [[null, 'no rows']];
}

export const rowsInWords = (statement) =>
  statement.affected_rows &&
  countsOf(statement)
    .map(([, words]) => words)
    .join(', ');

export function rowCounts(statement) {
  if (!statement.affected_rows) return null;
  return h(
    'span',
    { class: statement.outcome === 'committed' ? 'rows' : 'rows unlanded' },
    countsOf(statement).map(([kind, words]) => h('span', { class: kind }, words)),
  );
}
