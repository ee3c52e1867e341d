// A table's retention. A shorter one gives up the past for good, so each change is shown first.

import { get, patch } from './api.js';
import { fill, h } from './dom.js';
import { moment, period, plural, UNITS } from './format.js';
import { Operation } from './operation.js';
import {
  announce,
  button,
  failure,
  field,
  form,
  input,
  notice,
  panel,
  prose,
  select,
  table,
  tablePath,
  time,
} from './parts.js';

const WRITES_COUNTED = 500;
const WRITES_LISTED = 5;
const MAX_SECONDS = 36_500 * UNITS.day;

const reach = (seconds) =>
  seconds === null
    ? 'The table keeps all of its past.'
    : `Undo, restore and time travel reach back ${period(seconds)}.`;

export function retentionPanel({ name, retention_seconds: inForce }, signal) {
  const path = tablePath(name);
  const operation = new Operation(`${path} retention`, signal);
  const now = prose(reach(inForce));
  const trouble = h('div', {});

  /** `own` is the table's new value, or null to take the workspace's. */
  async function set(own) {
    try {
      await patch(path, { retention_seconds: own }, signal);
      const { retention_seconds: seconds } = await get(`${path}?limit=1`, signal);
      fill(now, reach(seconds)).tabIndex = -1;
      now.focus();
      fill(trouble);
      operation.discardPreview();
      announce(`The retention is set. ${reach(seconds)}`);
    } catch (error) {
      if (!signal.aborted) fill(trouble, failure(error));
    }
  }

  const preview = (own) => {
    fill(trouble);
    operation.show((looking) => consequences(path, own, () => set(own), looking));
  };
  const amount = input('retention', null, { type: 'number', min: 0, step: 1, required: true });
  const units = ['day', 'hour', 'minute'].map((unit) => [UNITS[unit], `${unit}s`]);
  const controls = form(
    ({ retention, unit }) => preview(Number(retention) * Number(unit)),
    field('Keep for', amount),
    field('Unit', select('unit', units)),
    h('button', {}, 'Preview the change'),
    button('Use the workspace’s retention…', () => preview(null), 'quiet'),
  );
  controls.addEventListener('input', () => operation.discardPreview());
  return [panel('Retention', now, controls), operation.element, trouble];
}

async function consequences(path, own, confirm, signal) {
  if (own > MAX_SECONDS) return notice('bad', 'Too long', 'A retention is at most 100 years.');
  // The retention may have changed since the page was drawn, and the browser's clock may be wrong.
  const [descriptor, workspace, { at }] = await Promise.all(
    [`${path}?limit=${WRITES_COUNTED}`, '/v1/workspace', '/v1/overview?window_seconds=60'].map(
      (address) => get(address, signal),
    ),
  );
  const before = descriptor.retention_seconds ?? Infinity;
  const after = own ?? workspace.retention_seconds;
  if ((after ?? Infinity) >= before)
    return notice(
      'info',
      'Nothing is lost',
      `${reach(after)} What has expired does not come back.`,
      button('Set the retention', confirm, 'primary'),
    );
  const ago = (seconds) => Date.parse(at) - seconds * 1000;
  const { writes, next } = descriptor.provenance;
  const inReach = writes.filter((write) => Date.parse(write.at) >= ago(before));
  const lost = asUndone(
    inReach.filter((write) => write.verb !== 'CREATE TABLE' && Date.parse(write.at) <= ago(after)),
  );
  const uncounted = next && inReach.length === writes.length;
  const loss = uncounted
    ? `${plural(lost.length, 'write')} of the newest ${WRITES_COUNTED}, and any older ones from before then,`
    : plural(lost.length, 'write');
  return [
    lost.length > 0 && panel('The newest writes that go out of reach', lostWrites(lost)),
    notice(
      'warn',
      'This cannot be taken back',
      `With ${period(after)}, the past before ${moment(ago(after))} goes: ${loss} can then no longer be undone. The present rows stay.`,
      button('Shorten the retention', confirm, 'danger'),
    ),
  ];
}

/** A transaction is undone as one write. */
function asUndone(writes) {
  const whole = (write) => (write.transaction ? { ...write, verb: 'TRANSACTION' } : write);
  return [...new Map(writes.map((write) => [write.transaction ?? write.id, whole(write)])).values()];
}

const lostWrites = (writes) =>
  table(
    'Writes that go out of reach',
    ['When', 'Write', 'By'],
    writes.slice(0, WRITES_LISTED).map(({ at, verb, principal }) => [time(at), verb, principal]),
  );
