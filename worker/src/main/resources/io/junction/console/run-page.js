// The working page: the catalog, the editor, and what the last statement did.

import { Catalog } from './catalog.js';
import { catalogPanel } from './catalog-panel.js';
import { completion } from './completion.js';
import { fill, h } from './dom.js';
import { Doubts } from './doubts.js';
import { drafts } from './drafts.js';
import { Editor } from './editor.js';
import { options } from './options.js';
import { parameters } from './parameters.js';
import { button, empty, heading, href, notice, panel } from './parts.js';
import { Runner } from './runner.js';
import { samples } from './sample.js';
import { remember, session, slot } from './session.js';
import { Transaction } from './transaction.js';

const CHANGES_ONLY_ROWS = /^(INSERT|UPDATE|DELETE|MERGE)/;

/** The address may bring `sql`, for a new draft, and the id of a `transaction` to go on in. */
export function runPage(address, signal) {
  if (session.admin) return [heading('Run'), forAdmin()];
  // A reload must not bring them a second time.
  if (address.sql || address.transaction) history.replaceState(null, '', href('run'));
  const last = slot('last statement');
  const unsent = h('div', {});
  const done = () => editor.focus();
  /** The part of the editor's text that the statement in view was made from, if it was. */
  let source;

  const transaction = new Transaction(signal, { onSwitch, watch, done }, address.transaction);
  const catalog = new Catalog(signal, () => transaction.id);
  const doubts = new Doubts(signal, { send, watch, done });
  const runner = new Runner(signal, { keys: doubts.keys, onAnswer, onRefusal: mark });
  const texts = drafts(() => {
    openDraft();
    done();
  });
  const values = parameters(withdraw);
  const settings = options({ onChange: withdraw, onPlain: openDraft });
  const editor = new Editor(signal, {
    complete: completion(catalog, settings.namespace),
    onChange() {
      texts.edit(editor.text);
      follow();
    },
    onSelect: labelRun,
  });
  const sample = samples(signal, { transaction: () => transaction.id, query: texts.open, done });
  const tree = catalogPanel(catalog, signal, {
    insert: (name) => editor.insert(name),
    sample: sample.show,
    done,
  });
  const runButton = button('Run', () => run(false), 'primary');

  function openDraft() {
    editor.open(texts.text(), settings.plain());
    follow();
    labelRun();
  }

  function follow() {
    values.follow(editor.text);
    withdraw();
  }

  function withdraw() {
    doubts.withdraw();
    fill(unsent);
  }

  function labelRun() {
    const label = editor.selections.length > 0 ? 'Run selection' : 'Run';
    if (runButton.textContent !== label) runButton.textContent = label;
  }

  function run(dryRun) {
    if (!form.reportValidity()) return;
    const part = editor.take();
    const given = values.of(editor.text, part);
    const problem =
      (editor.selections.length > 1 && 'Select one part to run, or nothing to run all.') ||
      (!part.sql && 'There is no statement to run.') ||
      (transaction.changing && 'Wait until the transaction has begun or ended.') ||
      given.problem;
    fill(unsent, problem && notice('bad', 'Not sent', problem));
    if (problem) return values.focus(given.blank);
    const request = {
      sql: part.sql,
      script: true,
      parameters: given.values,
      transaction: transaction.id,
      dry_run: dryRun,
      ...settings.fields(),
    };
    doubts.guard(request, () => send(request, part));
  }

  function send(request, part) {
    source = part;
    last.set(null);
    editor.unmark();
    sample.close();
    if (!transaction.changing) transaction.closeAside();
    runner.send(request);
    runner.element.scrollIntoView({ block: 'nearest' });
  }

  function watch(id) {
    source = undefined;
    runner.watch(id);
  }

  function onAnswer({ id, state, verb, outcome, error }) {
    remember(last, id);
    if (state === 'running') return;
    if (error) mark(error);
    else transaction.refresh();
    if (outcome !== null && !CHANGES_ONLY_ROWS.test(verb)) tree.refresh();
  }

  function mark(error) {
    if (source) editor.mark(source, error);
    // The cause may be that the transaction has ended.
    transaction.refresh();
  }

  function onSwitch() {
    withdraw();
    sample.close();
    tree.refresh();
  }

  const form = h(
    'form',
    {
      class: 'panel',
      'aria-label': 'Editor',
      submit: (event) => event.preventDefault(),
      keydown(event) {
        if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
        event.preventDefault();
        if (!event.repeat) run(event.shiftKey);
      },
    },
    texts.element,
    editor.element,
    values.element,
    h(
      'div',
      { class: 'toolbar' },
      runButton,
      button('Dry run', () => run(true)),
      transaction.opener,
      hints(),
    ),
    settings.element,
  );
  // It listens before the editor does, which has a use of its own for these keys.
  addEventListener('keydown', (event) => findOnControlK(event, tree), { capture: true, signal });

  if (address.sql) texts.add(address.sql);
  openDraft();
  if (last.get()) watch(last.get());
  else if (doubts.keys.inDoubt.length === 0) runner.showIdle(nothingYet());
  const work = [transaction.element, form, unsent, doubts.element, sample.element, runner.element];
  return [
    h('h1', { class: 'spoken' }, 'Run'),
    h('div', { class: 'workbench' }, tree.element, h('div', { class: 'stack' }, work)),
  ];
}

function findOnControlK(event, tree) {
  if (event.key !== 'k' || !(event.ctrlKey || event.metaKey) || event.altKey) return;
  event.preventDefault();
  event.stopPropagation();
  tree.focus();
}

function hints() {
  const keys = (...names) => names.map((name) => h('kbd', {}, name));
  return h(
    'span',
    { class: 'muted hint' },
    [keys('Ctrl', 'Enter'), ' runs; add ', keys('Shift'), ' for a dry run. '],
    [keys('Ctrl', 'Space'), ' completes'],
  );
}

const nothingYet = () =>
  panel(
    null,
    empty(
      'Nothing has run yet',
      'A write lands at most once, however often it is sent. Its steps and its proof show here.',
    ),
  );

const forAdmin = () =>
  panel(
    null,
    empty(
      'The admin token runs no statements',
      'It belongs to no workspace. Sign in with a workspace token, or look at ',
      h('a', { href: href('health') }, 'Health'),
      '.',
    ),
  );
