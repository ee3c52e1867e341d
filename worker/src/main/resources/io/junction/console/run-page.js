// The editor. Its text and its last request outlive a reload.

import { h } from './dom.js';
import { button, empty, field, heading, href, input, panel } from './parts.js';
import { Runner } from './runner.js';
import { session, slot } from './session.js';
import { sqlEditor } from './sql.js';

export function runPage(parameters, signal) {
  if (session.admin) {
    return [
      heading('Run'),
      panel(
        null,
        empty(
          'The admin token runs no statements',
          'It belongs to no workspace. Sign in with a workspace token, or look at ',
          h('a', { href: href('health') }, 'Health'),
          '.',
        ),
      ),
    ];
  }
  const draft = slot('draft');
  const last = slot('last');
  const kept = draft.get() ?? {};
  const sql = h(
    'textarea',
    {
      name: 'sql',
      'aria-label': 'SQL',
      required: true,
      autofocus: true,
      spellcheck: 'false',
      autocapitalize: 'off',
      placeholder: 'CREATE TABLE accounts (id INT, owner STRING, balance DECIMAL(12, 2))',
    },
    kept.sql,
  );
  const namespace = input('namespace', kept.namespace, { placeholder: 'default', size: 16 });
  const cap = input('cap', kept.cap, {
    placeholder: 'default',
    size: 10,
    inputmode: 'numeric',
    pattern: '[0-9]{1,15}',
    title: 'A whole number of rows',
  });
  let request = last.get()?.request;
  const runner = new Runner(signal, {
    onAnswer: ({ id }) => remember(last, { request, id }),
    onRefusal: () => last.set(null),
  });

  function run(dryRun) {
    if (!form.reportValidity()) return;
    request = {
      path: '/v1/statements',
      body: {
        sql: sql.value.trim(),
        script: true,
        namespace: namespace.value.trim() || null,
        max_affected_rows: cap.value ? Number(cap.value) : null,
        dry_run: dryRun,
      },
    };
    remember(last, { request });
    runner.send(request);
  }

  const form = h(
    'form',
    {
      class: 'panel',
      input: () => remember(draft, { sql: sql.value, namespace: namespace.value, cap: cap.value }),
      keydown(event) {
        if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
        event.preventDefault();
        if (!event.repeat) run(event.shiftKey);
      },
    },
    sqlEditor(sql),
    h(
      'div',
      { class: 'toolbar' },
      button('Run', () => run(false), 'primary'),
      button('Dry run', () => run(true)),
      h(
        'span',
        { class: 'muted hint' },
        h('kbd', {}, 'Ctrl'),
        h('kbd', {}, 'Enter'),
        ' runs; add ',
        h('kbd', {}, 'Shift'),
        ' for a dry run',
      ),
      field('Row cap', cap),
      field('Namespace', namespace),
    ),
  );

  if (last.get()?.id) runner.watch(last.get().id, request);
  else if (request) runner.showDoubt(request, 'The last statement was sent, and no answer came.');
  else {
    runner.showIdle(
      panel(
        null,
        empty(
          'Nothing has run yet',
          'A write lands at most once, however often it is sent. Its steps and its proof show here.',
        ),
      ),
    );
  }
  return [heading('Run'), form, runner.element];
}

/** A text too large for the browser's storage still runs. Its key is kept apart, and is small. */
function remember(where, value) {
  try {
    where.set(value);
  } catch {
    where.set(null);
  }
}
