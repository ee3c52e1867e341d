// Writes whose end was not seen, and the question before one that might repeat them.

import { fill, h } from './dom.js';
import { clock } from './format.js';
import { Keys } from './keys.js';
import { announce, button, failure, notice } from './parts.js';
import { sqlLine } from './sql.js';
import { entryWith, mayWrite } from './submit.js';

const NOT_FOUND = 'The ledger has no entry for it so far, though it may still be on its way.';

export class Doubts {
  #question = h('div', { class: 'question' });
  #list = h('div', { class: 'doubts' });
  #drawn;
  #signal;
  #actions;

  keys = new Keys(() => this.#draw());
  element = [this.#question, this.#list];

  /** The actions are `send(request)`, `watch(id)`, and `done()`, which takes the focus back. */
  constructor(signal, actions) {
    this.#signal = signal;
    this.#actions = actions;
    this.#draw();
  }

  /** Calls `go` at once, or asks first if the request might apply an earlier write twice. */
  guard(request, go) {
    fill(this.#question);
    const earlier = mayWrite(request) && this.keys.obstacleTo(request);
    if (!earlier) return go();
    const choices =
      earlier.state === 'running'
        ? this.#sentBefore(earlier, request, go)
        : this.#inDoubt(earlier, go);
    choices.setAttribute('role', 'alert');
    fill(this.#question, choices);
    choices.querySelector('button').focus();
  }

  /** A question is about one request, and goes when the text or the transaction changes. */
  withdraw() {
    if (this.#question.firstChild) fill(this.#question);
  }

  #sentBefore(write, request, go) {
    return notice(
      'warn',
      'You started this write before',
      `It was accepted at ${clock(write.at)}, and its end was not shown here. Nothing was sent now.`,
      this.#choice('Show that run', () => this.#actions.watch(write.id)),
      this.#choice('Run as a new write', () => {
        this.keys.forget(write.key);
        this.guard(request, go);
      }),
    );
  }

  #inDoubt(write, go) {
    return notice(
      'warn',
      'An earlier write is in doubt',
      [
        'Nothing was sent now. If this one landed, the new one may apply its change twice:',
        sqlLine(write.excerpt),
      ],
      this.#choice('Check the earlier write', () => this.#check(write)),
      this.#choice('Run anyway', go),
    );
  }

  #choice(label, action) {
    return button(label, () => {
      this.#actions.done();
      fill(this.#question);
      action();
    });
  }

  async #check({ key, failure: failedBefore }) {
    try {
      const entry = await entryWith(key, this.#signal);
      // The key may have served a run that failed before this one was sent.
      if (!entry || entry.id === failedBefore) {
        this.keys.unanswered(key, NOT_FOUND);
        return announce(NOT_FOUND);
      }
      this.keys.answered(key, entry);
      this.#actions.watch(entry.id);
    } catch (error) {
      if (!this.#signal.aborted) fill(this.#question, failure(error));
    }
  }

  #draw() {
    const writes = this.keys.inDoubt;
    const state = JSON.stringify(writes.map(({ key, cause }) => [key, cause]));
    if (state === this.#drawn) return;
    this.#drawn = state;
    fill(
      this.#list,
      writes.map((write) => this.#notice(write)),
    );
  }

  #notice(write) {
    const { key, request, cause = 'It was sent, and no answer came.' } = write;
    return notice(
      'warn',
      'It may or may not have run',
      [`${cause} Its key is kept, so sending it again cannot write twice.`, sqlLine(write.excerpt)],
      this.#choice('Check', () => this.#check(write)),
      request && this.#choice('Send again', () => this.#actions.send(request)),
      this.#choice('Forget it', () => this.keys.forget(key)),
    );
  }
}
