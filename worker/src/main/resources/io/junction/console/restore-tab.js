// Puts a table's rows back as they were, after showing how many would change.

import { get, withQuery } from './api.js';
import { fill, h } from './dom.js';
import { moment, period } from './format.js';
import { Operation } from './operation.js';
import {
  button,
  field,
  form,
  input,
  inTable,
  notice,
  panel,
  prose,
  rowCounts,
  select,
  tablePath,
} from './parts.js';

const AT_TIME = 'time';
const BY_ID = 'id';

export async function restoreTab(descriptor, signal, { snapshot }) {
  const path = tablePath(descriptor.name, 'restore');
  const operation = new Operation(path, signal);
  const writes = await points(descriptor, signal);
  const listed = writes.some((write) => write.snapshot_id === snapshot);
  const point = select(
    'point',
    [
      ...writes.map((write) => [write.snapshot_id, afterWrite(write)]),
      [AT_TIME, 'A time'],
      [BY_ID, 'A snapshot, by its id'],
    ],
    snapshot ? (listed ? snapshot : BY_ID) : writes[1]?.snapshot_id,
  );
  const at = input('at', null, { type: 'datetime-local', step: 1, required: true });
  const id = input('snapshot_id', snapshot, { required: true, inputmode: 'numeric' });
  const detail = h('div', { class: 'contents' });
  const showDetail = () =>
    fill(
      detail,
      point.value === AT_TIME && field('Time, in this browser’s zone', at),
      point.value === BY_ID && field('Snapshot', id),
    );

  function preview(values) {
    const options = values.at
      ? { at: new Date(values.at).toISOString() }
      : { snapshot_id: values.snapshot_id ?? values.point };
    operation.preview({ path, options: { ...options, dry_run: true } }, (dry) => {
      const rows = dry.affected_rows;
      if (rows && rows.inserted + rows.updated + rows.deleted === 0)
        return notice('info', 'There is nothing to restore', 'The rows are as they were then.');
      return notice(
        'warn',
        'Nothing has changed yet',
        [
          rowCounts(dry) ?? 'The rows cannot be counted',
          '. A changed row counts as one deleted and one inserted.',
        ],
        button('Restore it', () => operation.run({ path, options }), 'danger'),
      );
    });
  }

  const controls = form(
    preview,
    field('Back to', point),
    showDetail(),
    h('button', { class: 'primary' }, 'Preview'),
  );
  point.addEventListener('input', showDetail);
  controls.addEventListener('input', () => operation.discardPreview());
  const { retention_seconds: retention } = descriptor;
  return [
    panel(
      'Restore',
      prose(
        'All rows go back to what they were, and the columns stay as they are now. It is a new write, which can be undone.',
        retention !== null && ` It reaches back ${period(retention)}.`,
      ),
      controls,
    ),
    operation.element,
  ];
}

/** Newest first. The provenance has a transaction's statements, and only History its snapshot. */
async function points({ name, provenance }, signal) {
  const path = withQuery('/v1/statements', { table: name, outcome: 'committed' });
  const { statements } = await get(path, signal);
  const listed = new Set(provenance.writes.map((write) => write.snapshot_id));
  const transactions = statements
    .map((entry) => ({ ...inTable(entry), at: entry.closed_at }))
    .filter((write) => write.matched === 'table' && !listed.has(write.snapshot_id));
  return [...provenance.writes, ...transactions]
    .filter((write) => write.snapshot_id)
    .sort((one, other) => Date.parse(other.at) - Date.parse(one.at));
}

const afterWrite = ({ at, verb, principal }) =>
  `${moment(at)}, after ${verb}${principal ? ` by ${principal}` : ''}`;
