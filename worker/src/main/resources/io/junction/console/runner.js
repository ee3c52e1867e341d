// Sends a request, and shows its statement until it ends.

import { get, pause, post } from './api.js';
import { card } from './card.js';
import { fill, h } from './dom.js';
import { plural } from './format.js';
import { Keys } from './keys.js';
import { button, failure, loading, notice, panel, rowsInWords, statusOf } from './parts.js';
import { reversalButton } from './reversal.js';
import { mayWrite, submit } from './submit.js';

/** Starting on another statement stops watching the last, not running it. */
export class Runner {
  #shown = h('div', {});
  #aside = h('div', {});
  #spoken = h('p', { class: 'spoken', role: 'status' });
  #current = new AbortController();
  #page;
  #keys;
  #options;

  element = h('div', { class: 'runner' }, this.#shown, this.#aside, this.#spoken);

  /** `onAnswer` hears each new state of the statement, and `onRefusal` why there is none. */
  constructor(pageSignal, options = {}) {
    this.#page = pageSignal;
    this.#keys = options.keys ?? new Keys();
    this.#options = options;
  }

  /** The request is the body of POST /v1/statements. */
  async send(request) {
    const signal = this.#begin('Sending');
    let statement;
    try {
      // The next statement does not cut this call short, which would leave a write in doubt.
      statement = await submit(request, this.#keys, this.#page);
    } catch (error) {
      if (!signal.aborted) this.#showUnsent(request, error);
      return;
    }
    if (!signal.aborted) await this.#show(statement.id, async () => statement, signal);
  }

  async watch(id) {
    const signal = this.#begin('Loading');
    await this.#show(id, () => get(`/v1/statements/${encodeURIComponent(id)}`, signal), signal);
  }

  showIdle(placeholder) {
    fill(this.#shown, placeholder);
  }

  #begin(text) {
    this.#current.abort();
    this.#current = new AbortController();
    fill(this.#shown, panel(null, loading(text)));
    fill(this.#aside);
    this.#say(text);
    return AbortSignal.any([this.#page, this.#current.signal]);
  }

  #showUnsent(request, error) {
    if (error.inDoubt && mayWrite(request)) {
      // The keys have it now, and their notice stays until it is settled.
      fill(this.#shown);
      return this.#say('No answer. The write may or may not have run.');
    }
    const passing = error.inDoubt || error.status === 429;
    fill(this.#shown, failure(error, passing && (() => this.send(request))));
    this.#say(error.inDoubt ? 'No answer' : 'Refused');
    this.#options.onRefusal?.(error);
  }

  async #show(id, first, signal) {
    try {
      await this.#follow(await first(), signal);
    } catch (error) {
      if (signal.aborted) return;
      const passing = error.inDoubt || error.status === 429;
      fill(this.#shown, failure(error, passing && (() => this.watch(id))));
      this.#say('The statement cannot be shown');
    }
  }

  async #follow(first, signal) {
    let statement = first;
    let drawn;
    let outOfTouch = false;
    for (let looks = 0; ; looks++) {
      signal.throwIfAborted();
      const key = this.#keys.keyOf(statement.id);
      if (!outOfTouch && JSON.stringify(statement) !== drawn) {
        drawn = JSON.stringify(statement);
        if (key) this.#keys.answered(key, statement);
        this.#draw(statement, signal);
      }
      if (statement.state !== 'running') break;
      // Junction holds a wait until the end, so the early steps show only to quick looks.
      await pause(looks < 10 ? 150 : 50, signal);
      const path = `/v1/statements/${statement.id}?wait_seconds=${looks < 10 ? 0 : 1}`;
      try {
        statement = { ...(await get(path, signal)), replayed: first.replayed };
        if (outOfTouch) fill(this.#aside);
        outOfTouch = false;
      } catch (error) {
        if (!error.inDoubt) throw error;
        if (key) this.#keys.unanswered(key, 'It was accepted, and then no answer came.');
        fill(this.#aside, notice('warn', 'Out of touch', `${error.message} Still trying.`));
        this.#say('Out of touch. Still trying.');
        outOfTouch = true;
        drawn = undefined;
        await pause(2000, signal);
      }
    }
    fill(this.#aside);
  }

  #draw(statement, signal) {
    this.#drawCard(statement, signal);
    this.#say(inWords(statement));
    this.#options.onAnswer?.(statement);
  }

  #drawCard(statement, signal) {
    const redraw = (undone) => {
      this.#drawCard(undone, signal);
      this.#say(`${undone.verb}: undone`);
      this.#options.onAnswer?.(undone);
    };
    const actions =
      statement.state === 'running'
        ? button('Cancel', () => this.#cancel(statement.id, signal), 'danger')
        : reversalButton(statement, this.#aside, signal, redraw);
    fill(this.#shown, card(statement, { actions, withSql: this.#options.withSql, signal }));
  }

  #say(text) {
    if (this.#spoken.textContent !== text) this.#spoken.textContent = text;
  }

  async #cancel(id, signal) {
    fill(
      this.#aside,
      notice('info', 'Cancelling', 'If its commit got there first, it still ends as committed.'),
    );
    this.#say('Cancelling');
    try {
      await post(`/v1/statements/${id}/cancel?wait_seconds=0`, null, signal);
    } catch (error) {
      if (!signal.aborted) fill(this.#aside, failure(error));
    }
  }
}

/** What the card's header shows. The steps are left out: they pass faster than they can be read. */
function inWords(statement) {
  const { verb, state, waiting, result } = statement;
  if (state === 'running') return `${verb}: ${waiting ? 'waiting' : 'running'}`;
  const parts = [
    statusOf(statement).text,
    statement.affected_rows && rowsInWords(statement),
    result && plural(result.total_rows ?? result.rows.length, 'row'),
  ];
  return `${verb}: ${parts.filter(Boolean).join(', ')}`;
}
