// One table: what it is and who changed it, with tabs for its health, a restore and an erasure.

import { get, withQuery } from './api.js';
import { h } from './dom.js';
import { eraseTab } from './erase-tab.js';
import { healthTab } from './health-tab.js';
import {
  awaited,
  choices,
  empty,
  facts,
  heading,
  href,
  linkButton,
  panel,
  queryHref,
  table,
  tablePath,
  time,
} from './parts.js';
import { restoreTab } from './restore-tab.js';
import { session } from './session.js';
import { timelinePanel } from './timeline.js';

/** Each takes the table's descriptor, the page's signal and the address's parameters. */
const TABS = new Map([
  ['health', { title: 'Health and retention', draw: healthTab }],
  ['restore', { title: 'Restore', draw: restoreTab }],
  ['erase', { title: 'Erase', draw: eraseTab }],
]);

export function tablePage(address, signal) {
  const { name } = address;
  document.title = `${name} · Junction`;
  if (session.admin) return [heading(name), timelinePanel(address, signal)];
  const current = TABS.get(address.tab);
  return [
    heading(
      name,
      h(
        'div',
        { class: 'side-by-side' },
        linkButton('Query it', queryHref(name)),
        linkButton('Import into it', href('import', { name })),
      ),
    ),
    choices('About this table', [
      ['Overview', href('tables', { name }), !current],
      ...[...TABS].map(([tab, { title }]) => [
        title,
        href('tables', { name, tab }),
        tab === address.tab,
      ]),
    ]),
    current
      ? awaited(signal, async () => {
          const descriptor = await get(tablePath(name), signal);
          return h('div', { class: 'stack' }, await current.draw(descriptor, signal, address));
        })
      : h(
          'div',
          { class: 'split' },
          timelinePanel(address, signal),
          panel(
            'Now',
            awaited(signal, () => description(name, signal)),
          ),
        ),
  ];
}

async function description(name, signal) {
  let now;
  try {
    now = await get(`${tablePath(name)}?limit=1`, signal);
  } catch (error) {
    if (error.code === 'verb-not-allowed') return viewDescription(name, signal);
    if (error.code !== 'unresolved-table') throw error;
    return empty('No such table now', 'If it was dropped, open its DROP TABLE to bring it back.');
  }
  return [
    columns(now.schema),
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

/** A view has no descriptor. */
async function viewDescription(name, signal) {
  const { tables } = await get(withQuery('/v1/tables', { search: name, columns: true }), signal);
  const view = tables.find((found) => found.name === name);
  return [view?.columns && columns(view.columns), facts(['Kind', 'A view, which has no files'])];
}

const columns = (schema) =>
  table(
    'Columns',
    ['Column', 'Type'],
    schema.map(({ name, type, nullable, comment }) => [
      [h('code', {}, name), comment && h('small', { class: 'comment' }, comment)],
      h('code', { class: 'muted' }, type, nullable === false && ' NOT NULL'),
    ]),
  );
