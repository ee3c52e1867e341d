// Sends a request under its key, and shows the statement until it ends.

import { ApiError, get, pause, post, withQuery } from './api.js';
import { card } from './card.js';
import { fill, h } from './dom.js';
import { dropKeyIfSpent, keyFor } from './keys.js';
import { button, byTable, failure, loading, notice, panel } from './parts.js';
import { session } from './session.js';
import { sqlBlock } from './sql.js';

const RESEND_AFTER_MILLIS = [300, 1000];

/** A request is `{path, body}`. Starting on another one stops watching the last, not running it. */
export class Runner {
  #shown = h('div', {});
  #aside = h('div', {});
  #spoken = h('p', { class: 'spoken', role: 'status' });
  #current = new AbortController();
  #page;
  #options;

  element = h('div', { class: 'runner' }, this.#shown, this.#aside, this.#spoken);

  /** `onAnswer` hears each new state of the statement, and `onRefusal` that there is none. */
  constructor(pageSignal, options = {}) {
    this.#page = pageSignal;
    this.#options = options;
  }

  async send(request) {
    const signal = this.#begin('Sending');
    try {
      await this.#follow(await submit(request, signal), request, signal);
    } catch (error) {
      if (signal.aborted) return;
      if (error.inDoubt) return this.showDoubt(request, error.message);
      fill(this.#shown, failure(error, error.status === 429 && (() => this.send(request))));
      this.#options.onRefusal?.();
    }
  }

  /** Shows a statement by its id. With the request that began it, its key is dropped when spent. */
  async watch(id, request) {
    const signal = this.#begin('Loading');
    try {
      await this.#follow(
        await get(`/v1/statements/${encodeURIComponent(id)}`, signal),
        request,
        signal,
      );
    } catch (error) {
      if (!signal.aborted)
        fill(this.#shown, failure(error, error.inDoubt && (() => this.watch(id, request))));
    }
  }

  showIdle(placeholder) {
    fill(this.#shown, placeholder);
  }

  showDoubt(request, cause) {
    fill(
      this.#shown,
      notice(
        'warn',
        'It may or may not have run',
        `${cause} Its key is kept, so sending it again cannot write twice.`,
        button('Send again', () => this.send(request), 'primary'),
      ),
      request.body.sql && sqlBlock(request.body.sql),
    );
  }

  #begin(text) {
    this.#current.abort();
    this.#current = new AbortController();
    fill(this.#shown, panel(null, loading(text)));
    fill(this.#aside);
    return AbortSignal.any([this.#page, this.#current.signal]);
  }

  async #follow(first, request, signal) {
    let statement = first;
    let drawn;
    let outOfTouch = false;
    for (let looks = 0; ; looks++) {
      if (JSON.stringify(statement) !== drawn) {
        drawn = JSON.stringify(statement);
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
        fill(this.#aside, notice('warn', 'Out of touch', `${error.message} Still trying.`));
        outOfTouch = true;
        await pause(2000, signal);
      }
    }
    if (request) dropKeyIfSpent(request, statement);
    fill(this.#aside);
  }

  #draw(statement, signal) {
    const actions = this.#actions(statement, signal);
    fill(this.#shown, card(statement, { actions, withSql: this.#options.withSql, signal }));
    fill(
      this.#spoken,
      `${statement.verb}: ${statement.state === 'running' ? statement.step : statement.state}`,
    );
    this.#options.onAnswer?.(statement);
  }

  #actions(statement, signal) {
    const { id, outcome, verb, table } = statement;
    if (statement.state === 'running')
      return button('Cancel', () => this.#cancel(id, signal), 'danger');
    if (session.admin || outcome !== 'committed' || statement.transaction) return null;
    if (verb === 'DROP TABLE') {
      const path = `/v1/tables/${encodeURIComponent(table)}/undrop`;
      const explanation = `Brings back the table last dropped as ${table}.`;
      return button('Undrop…', () => this.#offer('Undrop', explanation, path, signal));
    }
    const hasSnapshot = byTable(statement).some((write) => write.snapshot_id);
    const reversible = (hasSnapshot && verb !== 'VOID') || verb === 'TRANSACTION';
    return (
      reversible &&
      !statement.undone_by &&
      button('Undo…', () =>
        this.#offer(
          'Undo',
          'A new write reverses this one. Junction refuses if later writes stand in the way.',
          `/v1/statements/${id}/undo`,
          signal,
          { writesRows: verb !== 'ALTER TABLE' },
        ),
      )
    );
  }

  async #cancel(id, signal) {
    fill(
      this.#aside,
      notice('info', 'Cancelling', 'If its commit got there first, it still ends as committed.'),
    );
    try {
      await post(`/v1/statements/${id}/cancel?wait_seconds=0`, null, signal);
    } catch (error) {
      if (!signal.aborted) fill(this.#aside, failure(error));
    }
  }

  /** Asks before a reversal. One that writes rows has a dry run, and that gets the focus. */
  #offer(label, explanation, path, signal, { writesRows } = {}) {
    const reveal = () => this.#aside.scrollIntoView({ block: 'nearest' });
    const reversal = new Runner(signal, { onAnswer: reveal, onRefusal: reveal });
    const dryRun =
      writesRows && button('Dry run', () => reversal.send({ path, body: { dry_run: true } }));
    const confirm = button(`${label} it`, () => reversal.send({ path, body: {} }), 'danger');
    fill(
      this.#aside,
      notice('warn', `${label} this?`, explanation, dryRun, confirm),
      reversal.element,
    );
    dryRun?.focus();
    reveal();
  }
}

async function submit(request, signal) {
  const key = request.body.dry_run ? null : keyFor(request);
  for (let resent = 0; ; resent++) {
    try {
      return await post(request.path, { ...request.body, wait_seconds: 0 }, signal, key);
    } catch (error) {
      if (error.code === 'idempotency-conflict') return holderOf(key, error, signal);
      // An earlier send may have been accepted, whatever this one is told.
      if (resent > 0 && error.status === 429) throw new ApiError(0, error.code, error.message);
      if (!error.inDoubt || resent === RESEND_AFTER_MILLIS.length) throw error;
      await pause(RESEND_AFTER_MILLIS[resent], signal);
    }
  }
}

/** The same statement went out before with another row cap, and was accepted. */
async function holderOf(key, conflict, signal) {
  const { statements } = await get(withQuery('/v1/statements', { key, limit: 1 }), signal);
  if (statements.length === 0) throw conflict;
  return { ...statements[0], replayed: true };
}
