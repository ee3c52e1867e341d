// The open transaction that the editor's statements run in, if there is one.

import { get, post } from './api.js';
import { beginForm } from './begin.js';
import { fill, h } from './dom.js';
import { plural } from './format.js';
import { announce, button, failure, loading, notice, statementLink } from './parts.js';
import { review } from './review.js';
import { slot } from './session.js';

/**
 * Only the user takes the editor out of a transaction. If it ends elsewhere, statements are still
 * sent to it and refused, where they would otherwise each commit at once.
 */
export class Transaction {
  #kept = slot('transaction');
  #bar = h('div', {});
  #aside = h('div', {});
  #asideWork = new AbortController();
  #looks = 0;
  #drawn;
  #signal;
  #actions;

  /** Whether one is just beginning or ending, which leaves open where a statement would run. */
  changing = false;
  opener = button('Transaction…', () => this.#offer());
  element = h('div', { class: 'transaction' }, this.#bar, this.#aside);

  /**
   * Of the actions, `onSwitch()` hears that the editor has entered or left one, `watch(id)` shows
   * its end, and `done()` takes the focus back.
   */
  constructor(signal, actions, wanted) {
    this.#signal = signal;
    this.#actions = actions;
    if (wanted) this.#kept.set(wanted);
    this.#draw();
    this.refresh();
  }

  get id() {
    return this.#kept.get();
  }

  async refresh() {
    const look = ++this.#looks;
    if (!this.id) return;
    try {
      const statement = await get(`/v1/statements/${encodeURIComponent(this.id)}`, this.#signal);
      if (look === this.#looks) this.#draw(statement);
    } catch (error) {
      if (look === this.#looks && !this.#signal.aborted) this.#draw(undefined, error.message);
    }
  }

  /** Takes away the form or the review, which a new statement makes stale. */
  closeAside() {
    this.#asideWork.abort();
    this.#asideWork = new AbortController();
    fill(this.#aside);
    return AbortSignal.any([this.#signal, this.#asideWork.signal]);
  }

  #switchTo(id) {
    this.#kept.set(id);
    this.#actions.done();
    this.#actions.onSwitch();
    this.closeAside();
    this.#draw();
    this.refresh();
    announce(id ? 'Statements now run in the transaction' : 'Statements now commit at once');
  }

  #draw(statement, trouble) {
    const { id } = this;
    const now = JSON.stringify([id, statement, trouble]);
    if (now === this.#drawn) return;
    this.#drawn = now;
    this.opener.hidden = Boolean(id);
    if (!id) return fill(this.#bar);
    const leave = (label) => button(label, () => this.#switchTo(null), 'quiet');
    const name = statementLink(id, statement?.name);
    if (statement && statement.state !== 'running') {
      const how = statement.state === 'succeeded' ? 'It was committed.' : 'Nothing of it landed.';
      const text = `${how} Leave it to run statements again.`;
      const title = ['Transaction ', name, ' has ended'];
      return fill(this.#bar, notice('warn', title, text, leave('Leave')));
    }
    const sofar =
      statement &&
      `${plural(statement.statements?.length ?? 0, 'statement')} so far, changing ` +
        `${plural(statement.tables?.length ?? 0, 'table')}. `;
    fill(
      this.#bar,
      notice(
        'info',
        ['In transaction ', name],
        trouble ?? [sofar, 'Nothing lands until you commit.'],
        button('Review and commit…', () => this.#review(), 'primary'),
        button('Roll back…', () => this.#confirmRollback(), 'danger'),
        leave('Leave it open'),
      ),
    );
  }

  #offer() {
    const form = beginForm(this.closeAside(), {
      begin: async (body, key) => {
        const statement = await this.#change('/v1/transactions', body, key);
        this.#switchTo(statement.id);
      },
      join: (id) => this.#switchTo(id),
      cancel: () => {
        this.opener.focus();
        this.closeAside();
      },
    });
    fill(this.#aside, form);
    form.querySelector('input').focus();
  }

  #review() {
    const shown = review(this.id, this.closeAside(), () => this.#end('commit'));
    fill(this.#aside, shown);
    shown.focus();
  }

  #confirmRollback() {
    this.closeAside();
    const keep = button('Keep it', () => {
      this.#actions.done();
      this.closeAside();
    });
    const confirm = button('Roll it back', () => this.#end('rollback'), 'danger');
    fill(this.#aside, notice('warn', 'Roll back?', 'All its changes are dropped.', keep, confirm));
    keep.focus();
  }

  /** Both ways of ending are safe to repeat, so a lost answer needs no key. */
  async #end(how) {
    if (this.changing) return;
    const { id } = this;
    this.closeAside();
    fill(this.#aside, loading(how === 'commit' ? 'Committing' : 'Rolling back'));
    try {
      await this.#change(`/v1/transactions/${encodeURIComponent(id)}/${how}?wait_seconds=20`);
      if (this.id === id) this.#switchTo(null);
      this.#actions.watch(id);
    } catch (error) {
      if (this.#signal.aborted) return;
      fill(
        this.#aside,
        failure(error, () => this.#end(how)),
      );
      this.refresh();
    }
  }

  async #change(path, body, key) {
    this.changing = true;
    try {
      return await post(path, body, this.#signal, key);
    } finally {
      this.changing = false;
    }
  }
}
