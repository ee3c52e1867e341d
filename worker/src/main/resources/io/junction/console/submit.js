// Sends a statement under its key, and again if no answer comes.

import { ApiError, get, pause, post, withQuery } from './api.js';
import { newKey } from './keys.js';
import { onlyReads } from './sql-text.js';

const RESEND_AFTER_MILLIS = [300, 1000];

/** These come before the key is looked up, so they say nothing of an earlier copy. */
const TURNED_AWAY = [401, 403, 429];

/** Whether a request, which is the body of POST /v1/statements, may change anything. */
export const mayWrite = (request) => !request.dry_run && !onlyReads(request.sql);

/** Gives the statement as it was accepted, and tells the keys what became of a write. */
export async function submit(request, keys, signal) {
  if (!mayWrite(request)) return send(request, request.dry_run ? null : newKey(), signal);
  const taken = keys.take(request);
  try {
    const statement = await send(request, taken.key, signal);
    keys.answered(taken.key, statement);
    return statement;
  } catch (error) {
    if (error.inDoubt) keys.unanswered(taken.key, error.message);
    // The refusal may be of an option that the earlier copy did not have.
    else if (taken.sentBefore) keys.unanswered(taken.key, 'Its first copy got no answer.');
    else if (error instanceof ApiError) keys.refused(taken.key);
    throw error;
  }
}

/** The latest ledger entry with this key, if there is one. */
export async function entryWith(key, signal) {
  const { statements } = await get(withQuery('/v1/statements', { key, limit: 1 }), signal);
  return statements[0];
}

async function send(request, key, signal) {
  for (let resent = 0; ; resent++) {
    try {
      return await post('/v1/statements', { ...request, wait_seconds: 0 }, signal, key);
    } catch (error) {
      if (error.code === 'idempotency-conflict') return holderOf(key, signal);
      if (resent > 0 && TURNED_AWAY.includes(error.status))
        throw new ApiError(0, error.code, error.message);
      if (!error.inDoubt || resent === RESEND_AFTER_MILLIS.length) throw error;
      await pause(RESEND_AFTER_MILLIS[resent], signal);
    }
  }
}

/** The same statement went out before with other options, and was accepted. */
async function holderOf(key, signal) {
  const holder = await entryWith(key, signal).catch(() => undefined);
  // A failure frees its key, so a failed entry is not the one that holds it.
  if (holder && holder.state !== 'failed') return { ...holder, replayed: true };
  throw new ApiError(0, 'no-answer', 'It was accepted before, and its entry cannot be read yet.');
}
