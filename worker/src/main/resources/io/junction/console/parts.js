// The small pieces that the pages share.

import { get, withQuery } from './api.js';
import { fill, h } from './dom.js';
import { count, moment } from './format.js';
import { session } from './session.js';

export const href = (page, parameters = {}) => withQuery(`#/${page}`, parameters);

export const button = (label, click, kind) =>
  h('button', { type: 'button', class: kind, click }, label);

export const field = (label, control) =>
  h('label', { class: 'field' }, h('span', {}, label), control);

export const input = (name, value, more = {}) =>
  h('input', { name, value, autocomplete: 'off', spellcheck: 'false', ...more });

/** A form that puts its fields in a page's address. Sent again unchanged, it redraws the page. */
export function searchForm(page, ...controls) {
  const submit = (event) => {
    event.preventDefault();
    const address = href(page, Object.fromEntries(new FormData(event.currentTarget)));
    if (location.hash === address) dispatchEvent(new HashChangeEvent('hashchange'));
    else location.hash = address;
  };
  return h('form', { class: 'filters', role: 'search', submit }, controls);
}

export const heading = (title, ...beside) =>
  h('div', { class: 'heading' }, h('h1', {}, title), beside);

export const panel = (title, ...content) =>
  h('section', { class: 'panel' }, title && h('h2', {}, title), content);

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

export const failure = (error, retry) =>
  notice('bad', error.code ?? 'Error', error.message, retry && button('Try again', retry));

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

/** The ledger entries that match, drawn anew each time that older ones are asked for. */
export function entries(filter, signal, draw, whenEmpty) {
  return awaited(signal, async () => {
    const box = h('div', {});
    let statements = [];
    const add = (page) => {
      statements = statements.concat(page.statements);
      const foot = h('div', { class: 'foot' });
      let asking = false;
      const older = async () => {
        if (asking) return;
        asking = true;
        try {
          add(await get(page.next, signal));
        } catch (error) {
          asking = false;
          fill(foot, failure(error, older));
        }
      };
      return fill(box, draw(statements), page.next && fill(foot, button('Show older', older)));
    };
    const first = await get(withQuery('/v1/statements', filter), signal);
    return first.statements.length ? add(first) : whenEmpty;
  });
}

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

export const who = (statement) =>
  session.admin ? `${statement.principal} in ${statement.workspace}` : statement.principal;

export function badge({ state, outcome, dry_run: dryRun }) {
  const [tone, text] =
    state === 'running'
      ? ['warn', outcome === 'open' ? 'open' : 'running']
      : state === 'cancelled'
        ? ['plain', 'cancelled']
        : state === 'failed'
          ? ['bad', outcome ?? 'failed']
          : dryRun
            ? ['info', 'dry run']
            : outcome === 'no_op'
              ? ['plain', 'no-op']
              : outcome === 'open'
                ? ['warn', 'uncommitted']
                : ['good', outcome ?? 'succeeded'];
  return h('span', { class: `badge ${tone}` }, text);
}

const VERBS = { inserted: 'insert', updated: 'update', deleted: 'delete' };

/** The counts that are not zero. Those of a write that did not land are what it would have changed. */
export function rowCounts({ affected_rows: rows, outcome }) {
  if (!rows) return null;
  const landed = outcome === 'committed';
  const shown = Object.keys(VERBS).filter((kind) => rows[kind] > 0);
  const words = (kind) =>
    landed ? `${count(rows[kind])} ${kind}` : `would ${VERBS[kind]} ${count(rows[kind])}`;
  return h(
    'span',
    { class: landed ? 'rows' : 'rows unlanded' },
    shown.length === 0 && h('span', {}, 'no rows'),
    shown.map((kind) => h('span', { class: kind }, words(kind))),
  );
}
