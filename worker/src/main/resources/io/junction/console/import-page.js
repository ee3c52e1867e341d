// Loads a file into a table, or makes a table of it. The button that writes is in the preview.

import { ColumnChoices } from './column-choices.js';
import { fill, h } from './dom.js';
import { FILE_OPTIONS, proposedIn } from './file-options.js';
import { bytes, plural } from './format.js';
import { Operation } from './operation.js';
import {
  button,
  empty,
  field,
  form,
  heading,
  input,
  notice,
  panel,
  rowCounts,
  select,
  tablePath,
} from './parts.js';
import { resultView } from './result.js';
import { session } from './session.js';
import { noteInOwnWords } from './words.js';

const MIB = 2 ** 20;
const MODES = {
  create: { label: 'Make a new table', confirm: 'Create the table', maxBytes: 100 * MIB },
  append: { label: 'Add the rows', confirm: 'Add them', maxBytes: 2048 * MIB },
  upsert: { label: 'Update or add, by a key', confirm: 'Update and add', maxBytes: 100 * MIB },
  replace: { label: 'Replace all rows', confirm: 'Replace all rows', maxBytes: 2048 * MIB },
};

export function importPage({ name }, signal) {
  if (session.admin)
    return [
      heading('Import'),
      panel(null, empty('The admin token writes nothing', 'Sign in with a workspace’s token.')),
    ];
  const remedies = ({ code, message }) => code === 'invalid-request' && readings(message);
  const operation = new Operation('load', signal, { remedies });
  const columns = new ColumnChoices();
  const file = input('file', null, { type: 'file', required: true });
  const target = input('table', name, { required: true, placeholder: 'table or schema.table' });
  const modes = Object.entries(MODES).map(([value, { label }]) => [value, label]);
  const mode = select('mode', modes, name ? 'append' : 'create');
  const key = field('Key columns', input('key', null, { placeholder: 'the table’s key' }));
  const ofMode = h('div', { class: 'contents' });
  const showMode = () => fill(ofMode, mode.value === 'upsert' && key);
  const reading = h(
    'details',
    { class: 'wide' },
    h('summary', {}, 'How to read the file'),
    h('div', { class: 'options' }, Object.entries(FILE_OPTIONS).map(optionField)),
  );
  const controls = form(
    preview,
    field('File: CSV, JSON Lines or Parquet', file),
    field('Table', target),
    field('What to do', mode),
    showMode(),
    reading,
    columns.element,
    h('div', { class: 'wide' }, h('button', { class: 'primary' }, 'Preview')),
  );

  let suggested = '';
  file.addEventListener('input', () => {
    if (target.value === suggested) target.value = suggested = nameFor(file.files[0]?.name ?? '');
  });
  mode.addEventListener('input', showMode);
  for (const control of [file, mode, reading])
    control.addEventListener('input', () => columns.clear());
  controls.addEventListener('input', () => operation.discardPreview());

  function preview({ file: chosen, table, ...given }) {
    const { confirm, maxBytes } = MODES[given.mode];
    if (chosen.size > maxBytes) {
      const text = `It has ${bytes(chosen.size)}, and this takes at most ${bytes(maxBytes)}. Split it, and add the parts one by one.`;
      return operation.show(() => notice('bad', 'The file is too large', text));
    }
    const options = { ...given, columns: given.columns || columns.value };
    const request = { path: tablePath(table, 'rows'), options, file: chosen };
    const kind = given.mode === 'replace' ? 'danger' : 'primary';
    const write = button(confirm, () => operation.run(request), kind);
    return operation.preview({ ...request, options: { ...options, dry_run: true } }, (dry) => {
      const creates = given.mode === 'create';
      if (creates && !options.columns) columns.offer(dry.result.columns);
      return previewOf(dry, creates, write, readings, signal);
    });
  }

  /** Of a file that can be read in two ways, a refusal or note names the options that settle it. */
  function readings(message) {
    return proposedIn(message).map(({ name: option, value, label }) =>
      button(label, () => {
        controls.elements.namedItem(option).value = value;
        reading.open = true;
        columns.clear();
        controls.requestSubmit();
      }),
    );
  }

  return [heading('Import'), panel(null, controls), operation.element];
}

const optionField = ([name, { label, values, example }]) =>
  field(
    label,
    values
      ? select(name, [['', 'automatic'], ...Object.entries(values)])
      : input(name, null, { placeholder: example }),
  );

const nameFor = (fileName) =>
  fileName
    .replace(/(\.[a-z]+)?(\.gz)?$/i, '')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, '_');

function previewOf(dry, creates, write, readings, signal) {
  const { table } = dry;
  const { columns, rows } = dry.result;
  const names = columns.map(({ name }) => name);
  const summary = creates
    ? `${table} would get ${plural(columns.length, 'column')} and ${plural(dry.affected_rows.inserted, 'row')}.`
    : [`${table}: `, rowCounts(dry) ?? 'the file fits.'];
  return [
    notice('info', 'Nothing has changed yet', summary, write),
    dry.warnings.map((warning) =>
      notice('warn', 'Note', noteInOwnWords(warning), readings(warning)),
    ),
    rows.length === 0
      ? notice('warn', 'The file has no rows', `Its columns are ${names.join(', ')}.`)
      : panel('The file’s columns and first rows', resultView({ columns, rows }, signal)),
  ];
}
