// The rule for keys: make one for a write, and keep it until the write is seen to end.

import { slot } from './session.js';
import { gist } from './sql-text.js';

const MAX_ANSWERED = 50;
const MAX_KEPT_LENGTH = 100_000;

export function newKey() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return `console-${Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('')}`;
}

/**
 * The editor's writes whose keys this tab keeps. Each has one of three states:
 *
 * - `unanswered`: it was sent, and may or may not have run.
 * - `running`: it was accepted under its `id`, and its end was not seen.
 * - `free`: it failed or was refused. A late copy may yet arrive, so the next run has the same key.
 */
export class Keys {
  #kept = slot('keys');
  #sending = new Set();
  #onChange;

  constructor(onChange = () => {}) {
    this.#onChange = onChange;
  }

  /** The writes in doubt, without those whose answer is still awaited. */
  get inDoubt() {
    return this.#all.filter(({ state, key }) => state === 'unanswered' && !this.#sending.has(key));
  }

  /** An earlier write that this request might apply a second time, under another key. */
  obstacleTo(request) {
    const text = hashOf(request, request.sql);
    const all = this.#all;
    if (all.some((write) => write.state === 'unanswered' && write.text === text)) return undefined;
    const alike = hashOf(request, gist(request.sql));
    return (
      all.findLast((write) => write.state === 'running' && write.gist === alike) ??
      all.findLast((write) => write.state === 'unanswered')
    );
  }

  /** The request's key. It is stored before it is ever sent, so a reload cannot lose it. */
  take(request) {
    const text = hashOf(request, request.sql);
    const earlier = this.#all.find((write) => write.text === text);
    const key = earlier?.key ?? newKey();
    this.#sending.add(key);
    this.#put(key, {
      key,
      text,
      gist: hashOf(request, gist(request.sql)),
      state: 'unanswered',
      at: new Date().toISOString(),
      failure: earlier?.failure,
      excerpt: request.sql.slice(0, 300),
      request: JSON.stringify(request).length <= MAX_KEPT_LENGTH ? request : undefined,
    });
    return { key, sentBefore: earlier !== undefined && earlier.state !== 'free' };
  }

  /** A cancelled write holds its key for good, so running it anew needs another key too. */
  answered(key, { id, state }) {
    if (state === 'running') this.#change(key, { state: 'running', id });
    else if (state === 'failed') this.#free(key, { failure: id });
    else this.forget(key);
  }

  refused(key) {
    this.#free(key, {});
  }

  unanswered(key, cause) {
    this.#change(key, { state: 'unanswered', cause });
  }

  /** The key of the write that was accepted under this id, if it is kept. */
  keyOf(id) {
    return this.#all.find((write) => write.id === id)?.key;
  }

  forget(key) {
    this.#sending.delete(key);
    this.#put(key, null);
  }

  get #all() {
    return this.#kept.get() ?? [];
  }

  #free(key, more) {
    this.#change(key, { state: 'free', id: undefined, request: undefined, ...more });
  }

  #change(key, change) {
    this.#sending.delete(key);
    const write = this.#all.find((each) => each.key === key);
    if (write) this.#put(key, { ...write, ...change });
  }

  #put(key, write) {
    const all = this.#all.filter((each) => each.key !== key).concat(write ?? []);
    const old = all.filter(({ state }) => state !== 'unanswered').slice(0, -MAX_ANSWERED);
    this.#kept.set(all.filter((each) => !old.includes(each)));
    this.#onChange();
  }
}

// The cap, limit and zone are left out: with others it is the same write, and must not land twice.
// Should two statements ever share a hash, the second does not run until it is sent again.
function hashOf({ namespace, parameters, transaction }, sql) {
  const text = JSON.stringify([sql, namespace, parameters, transaction]);
  let hash = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return `${text.length} ${hash}`;
}
