// A write that a page offers, such as an undo or an import: its preview, and then its run.

import { get, pause, post, upload, withQuery } from './api.js';
import { card } from './card.js';
import { fill, h } from './dom.js';
import { newKey } from './keys.js';
import {
  announce,
  button,
  failure,
  field,
  form,
  input,
  loading,
  notice,
  rowsInWords,
  statusOf,
} from './parts.js';
import { slot } from './session.js';
import { inOwnWords } from './words.js';

/**
 * A request is `{path, options}`, and a load also has a `file`. Writes of one `kind` share a key
 * until one is seen to end. So after a lost answer, no change to the form can write twice unasked.
 */
export class Operation {
  #preview = h('div', { class: 'preview stack' });
  #outcome = h('div', { class: 'outcome stack' });
  #previewing = new AbortController();
  #running = new AbortController();
  #unsettled = false;
  #page;
  #key;
  #hooks;

  element = h('div', { class: 'operation' }, this.#preview, this.#outcome);

  /** `onSuccess` hears of a write that worked. `remedies` gives buttons for an error. */
  constructor(kind, pageSignal, hooks = {}) {
    this.#page = pageSignal;
    this.#key = slot(`operation ${kind}`);
    this.#hooks = hooks;
  }

  /** Takes the preview away with its button, since it is no longer what the form says. */
  discardPreview() {
    this.#previewing.abort();
    fill(this.#preview);
  }

  /** Shows what `look` gives. It takes a signal, and may throw a refusal. */
  async show(look) {
    this.#previewing.abort();
    this.#previewing = new AbortController();
    const signal = AbortSignal.any([this.#page, this.#previewing.signal]);
    if (!this.#unsettled) fill(this.#outcome);
    fill(this.#preview, loading('Making the preview'));
    announce('Making the preview');
    try {
      const content = await look(signal);
      signal.throwIfAborted();
      fill(this.#preview, content);
      announce(`Preview: ${this.#preview.querySelector('.notice > div')?.innerText ?? 'ready'}`);
    } catch (error) {
      if (signal.aborted) return;
      fill(this.#preview, this.#failure(error, error.inDoubt && (() => this.show(look))));
      announce('There is no preview');
    }
    this.#preview.scrollIntoView({ block: 'nearest' });
  }

  /** Sends a request that changes nothing, and shows what `draw` makes of its statement. */
  preview(request, draw) {
    return this.show(async (signal) => {
      const first = await send(request, signal);
      const ended = await follow(first, signal, () => {});
      if (ended.error) throw ended.error;
      // A file's rows are not stored, so only the first answer has them.
      return draw({ ...ended, result: first.result }, signal);
    });
  }

  async run(request, { resend } = {}) {
    this.#running.abort();
    this.#running = new AbortController();
    const signal = AbortSignal.any([this.#page, this.#running.signal]);
    this.#unsettled = true;
    // Before the button that has the focus goes.
    fill(this.#outcome, loading('Sending')).tabIndex = -1;
    this.#outcome.focus();
    this.discardPreview();
    announce('Sending');
    let first;
    try {
      first = await sendOnce(request, this.#keptKey(), signal);
      // The answer is of a write that was sent earlier, and maybe not what is wanted now.
      const earlier = first.ofAnotherRequest || (first.replayed && !resend);
      const ended = await follow(first, signal, (now) => this.#draw(now, signal));
      this.#key.set(null);
      this.#unsettled = false;
      if (earlier) this.#outcome.prepend(this.#sentBefore(request));
      else if (ended.error?.code === 'too-many-rows') this.#offerCap(request, ended);
      else if (ended.state === 'succeeded') this.#hooks.onSuccess?.(ended);
    } catch (error) {
      if (signal.aborted) return;
      // A refusal says nothing about an earlier send, or about a write that was accepted.
      this.#unsettled = Boolean(error.inDoubt || first || resend);
      fill(this.#outcome, this.#unsettled ? this.#doubt(request, error) : this.#failure(error));
      announce(this.#unsettled ? 'It may or may not have run' : 'Refused');
    }
    this.#outcome.scrollIntoView({ block: 'nearest' });
  }

  /** It is stored before it is ever sent, so a reload cannot lose it. */
  #keptKey() {
    if (!this.#key.get()) this.#key.set(newKey());
    return this.#key.get();
  }

  #draw(statement, signal) {
    const cancel = () =>
      post(`/v1/statements/${statement.id}/cancel?wait_seconds=0`, null, signal).catch(
        (error) => signal.aborted || this.#outcome.append(failure(error)),
      );
    const actions = statement.state === 'running' && button('Cancel', cancel, 'danger');
    fill(this.#outcome, card(statement, { actions, signal }));
    const rows = statement.outcome === 'committed' && rowsInWords(statement);
    announce([`${statement.verb}: ${statusOf(statement).text}`, rows].filter(Boolean).join(', '));
  }

  #failure(error, retry) {
    return failure(error, retry, this.#hooks.remedies?.(error));
  }

  #doubt(request, error) {
    return notice(
      'warn',
      'It may or may not have run',
      `${inOwnWords(error)} Its key is kept, so sending it again cannot write twice.`,
      button('Send again', () => this.run(request, { resend: true }), 'primary'),
    );
  }

  #sentBefore(request) {
    announce('Nothing new was sent. An earlier request had arrived, and this is its result.');
    return notice(
      'warn',
      'An earlier request had arrived',
      'This tab never saw it end. Its result is below, and nothing new has run.',
      button('Run this one too', () => this.run(request), 'danger'),
    );
  }

  #offerCap(request, { affected_rows: rows }) {
    const needed = rows ? rows.inserted + rows.updated + rows.deleted : null;
    const again = ({ cap }) =>
      this.run({ ...request, options: { ...request.options, max_affected_rows: cap } });
    const cap = input('cap', needed, {
      required: true,
      inputmode: 'numeric',
      pattern: ' *[0-9]{1,18} *',
      title: 'A whole number',
    });
    this.#outcome.prepend(
      notice(
        'warn',
        'Raise the cap for this write?',
        'It is sent again with this cap. The workspace’s own cap stays as it is.',
        form(again, field('Row cap', cap), h('button', { class: 'danger' }, 'Run with this cap')),
      ),
    );
  }
}

function send({ path, options, file }, signal, key) {
  return file
    ? upload(withQuery(path, { ...options, wait_seconds: '0' }), file, signal, key)
    : post(path, { ...options, wait_seconds: 0 }, signal, key);
}

/** If another request holds the key, the answer is that one's statement. */
async function sendOnce(request, key, signal) {
  try {
    return await send(request, signal, key);
  } catch (error) {
    if (error.code !== 'idempotency-conflict') throw error;
    const { statements } = await get(withQuery('/v1/statements', { key, limit: 1 }), signal);
    if (statements.length === 0) throw error;
    return { ...statements[0], replayed: true, ofAnotherRequest: true };
  }
}

/** Gives `draw` each new state of a statement, and answers with the last. */
async function follow(first, signal, draw) {
  let statement = first;
  draw(statement);
  while (statement.state === 'running') {
    await pause(100, signal);
    const now = await get(`/v1/statements/${first.id}?wait_seconds=1`, signal);
    if (JSON.stringify(now) !== JSON.stringify(statement))
      draw({ ...now, replayed: first.replayed });
    statement = now;
  }
  return statement;
}
