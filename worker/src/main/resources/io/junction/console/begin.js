// Begins a transaction, or goes on with one that is open.

import { get } from './api.js';
import { fill, h } from './dom.js';
import { newKey } from './keys.js';
import { awaited, button, failure, field, input, statementLink, table, time } from './parts.js';

const TIMEOUTS = { '1 hour': 3600, '8 hours': 28_800, '1 day': 86_400, '7 days': 604_800 };

/** `begin(body, key)` gives a promise, and `join` takes an id. */
export function beginForm(signal, { begin, join, cancel }) {
  const name = input('transaction', null, { placeholder: 'optional', maxlength: 128 });
  const timeout = h(
    'select',
    { name: 'timeout' },
    Object.entries(TIMEOUTS).map(([label, value]) => h('option', { value }, label)),
  );
  const trouble = h('div', {});
  // The same request has the same key, so that asking twice opens one transaction.
  const keys = new Map();

  async function submit(event) {
    event.preventDefault();
    const body = { name: name.value.trim() || null, timeout_seconds: Number(timeout.value) };
    const text = JSON.stringify(body);
    if (!keys.has(text)) keys.set(text, newKey());
    fill(trouble);
    try {
      await begin(body, keys.get(text));
    } catch (error) {
      if (!signal.aborted) fill(trouble, failure(error));
    }
  }

  async function openOnes() {
    const { statements } = await get('/v1/transactions', signal);
    return (
      statements.length > 0 &&
      table(
        'Open transactions',
        ['Open now', 'By', 'Since', 'Action'],
        statements.map((each) => [
          statementLink(each.id, each.name),
          each.principal,
          time(each.created_at),
          button('Continue in it', () => join(each.id)),
        ]),
      )
    );
  }

  return h(
    'form',
    { class: 'panel', 'aria-label': 'Begin a transaction', submit },
    h(
      'div',
      { class: 'filters' },
      field('Name of a new transaction', name),
      field('Rolled back after', timeout),
      h('button', { class: 'primary' }, 'Begin'),
      button('Not now', cancel, 'quiet'),
    ),
    trouble,
    awaited(signal, openOnes),
  );
}
