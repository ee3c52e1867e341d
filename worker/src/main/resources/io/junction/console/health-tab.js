// The state of a table's files, its maintenance and its retention.

import { get, patch } from './api.js';
import { fill, h } from './dom.js';
import { bytes, count, moment } from './format.js';
import { Operation } from './operation.js';
import { announce, button, failure, notice, panel, prose, tablePath, tile } from './parts.js';
import { maintenanceView } from './reports.js';
import { retentionPanel } from './retention.js';
import { inOwnWords } from './words.js';

export function healthTab(descriptor, signal) {
  const { name } = descriptor;
  const figures = h('div', { class: 'stack' }, healthView(descriptor.health));
  const measure = async () => {
    try {
      fill(figures, healthView((await get(`${tablePath(name)}?limit=1`, signal)).health));
    } catch (error) {
      if (!signal.aborted) fill(figures, failure(error, measure));
    }
  };
  return [figures, maintenance(descriptor, signal, measure), retentionPanel(descriptor, signal)];
}

function healthView(health) {
  if (!health) return notice('warn', 'Its files cannot be read', 'The worker’s log has the cause.');
  return [
    health.advice.map((message) => notice('warn', 'Advice', inOwnWords({ message }))),
    h(
      'div',
      { class: 'tiles' },
      tile('Data files', count(health.data_files), `${bytes(health.data_bytes)} in all`),
      tile('Small files', count(health.small_files), 'one in each partition is usual'),
      tile('Delete files', count(health.delete_files), 'compaction folds them in'),
      tile('Snapshots', count(health.snapshots), `${bytes(health.metadata_bytes)} of metadata`),
    ),
    h(
      'p',
      { class: 'muted' },
      health.maintained_at
        ? `Last maintained at ${moment(health.maintained_at)}.`
        : 'It has not been maintained yet.',
    ),
  ];
}

function maintenance({ name, maintenance: scheduled }, signal, onSuccess) {
  const path = tablePath(name, 'maintain');
  const operation = new Operation(path, signal, { onSuccess });
  const controls = h('div', {});

  // Trim and clean delete for good, so both ways to start them show a dry run first.
  const ask = (label, confirm) => () =>
    operation.preview({ path, options: { dry_run: true } }, (dry) => [
      dry.warnings.map((warning) => notice('info', 'Note', warning)),
      panel('What it would do now', maintenanceView(dry.maintenance ?? [])),
      notice(
        'warn',
        'Nothing has changed yet',
        'No row changes. Snapshots and files that are past the retention go for good.',
        button(label, confirm, 'primary'),
      ),
    ]);

  async function schedule(on) {
    try {
      await patch(tablePath(name), { maintenance: on }, signal);
      draw(on).tabIndex = -1;
      controls.focus();
      operation.discardPreview();
      announce(`The schedule is ${on ? 'on' : 'off'}`);
    } catch (error) {
      if (!signal.aborted) controls.append(failure(error));
    }
  }

  const draw = (on) =>
    fill(
      controls,
      prose(
        on
          ? 'The schedule is on. It compacts the table after writes, and removes what is past the retention.'
          : 'The schedule is off for this table.',
      ),
      h(
        'div',
        { class: 'buttons' },
        button(
          'Maintain now…',
          ask('Maintain it', () => operation.run({ path, options: {} })),
        ),
        on
          ? button('Turn the schedule off', () => schedule(false))
          : button(
              'Turn the schedule on…',
              ask('Turn it on', () => schedule(true)),
            ),
      ),
    );

  return [panel('Maintenance', draw(scheduled)), operation.element];
}
