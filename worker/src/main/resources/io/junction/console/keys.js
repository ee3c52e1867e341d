// The rule for keys: make one for a statement, keep it until the statement succeeds, then drop it.

import { slot } from './session.js';

/** The request's key. It is stored before it is ever sent, so a reload cannot lose it. */
export function keyFor(request) {
  const kept = slotOf(request);
  if (!kept.get()) {
    const bytes = crypto.getRandomValues(new Uint8Array(16));
    kept.set(`console-${Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('')}`);
  }
  return kept.get();
}

/** A cancelled write holds its key for good, so running it anew needs another key too. */
export function dropKeyIfSpent(request, statement) {
  const kept = slotOf(request);
  const spent = statement.state === 'succeeded' || statement.state === 'cancelled';
  if (spent && !statement.dry_run && (statement.outcome === null || statement.key === kept.get())) {
    kept.set(null);
  }
}

// The row cap is left out: with another cap it is still the same write, and must not land twice.
// Should two statements ever share a hash, the second does not run until it is sent again.
function slotOf({ path, body }) {
  const text = JSON.stringify([path, body.sql, body.namespace]);
  let hash = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return slot(`key ${text.length} ${hash}`);
}
