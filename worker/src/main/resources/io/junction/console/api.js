// The HTTP API. Paths are taken relative to the page, so the console also works under a prefix.

import { session } from './session.js';

const PATIENCE_MILLIS = 45_000;

/** A refusal, or with status 0 the lack of an answer. */
export class ApiError extends Error {
  constructor(status, code, detail) {
    super(detail);
    this.status = status;
    this.code = code;
  }

  /** Whether the request may have been accepted all the same. */
  get inDoubt() {
    return this.status === 0 || this.status >= 500;
  }
}

export const get = (path, signal) => call('GET', path, {}, signal);

export const post = (path, body, signal, key) => call('POST', path, { body, key }, signal);

/** The path with those of the parameters that have a value. */
export function withQuery(path, parameters) {
  const query = String(
    new URLSearchParams(Object.entries(parameters).filter(([, value]) => value)),
  );
  return query ? `${path}?${query}` : path;
}

/** Waits, and throws if the signal has ended the page's work meanwhile. */
export async function pause(millis, signal) {
  await new Promise((resolve) => setTimeout(resolve, millis));
  signal.throwIfAborted();
}

async function call(method, path, { body, key }, signal) {
  const headers = { Authorization: `Bearer ${session.token}` };
  if (body) headers['Content-Type'] = 'application/json';
  if (key) headers['Idempotency-Key'] = key;
  let response;
  let answer;
  try {
    response = await fetch(`.${path}`, {
      method,
      headers,
      body: body && JSON.stringify(body),
      signal: AbortSignal.any([signal, AbortSignal.timeout(PATIENCE_MILLIS)]),
    });
    answer = await response.json();
  } catch {
    signal.throwIfAborted();
    // A gateway's own page proves nothing about the request, whatever its status.
    const detail = response
      ? `The answer had status ${response.status} and was not Junction's JSON.`
      : 'Junction did not answer. Check that the worker runs.';
    throw new ApiError(0, 'no-answer', detail);
  }
  if (response.ok) return answer;
  const error = new ApiError(response.status, answer.code, answer.detail);
  if (response.status === 401) dispatchEvent(new CustomEvent('unauthenticated', { detail: error }));
  throw error;
}
