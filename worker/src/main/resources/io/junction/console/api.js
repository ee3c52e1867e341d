// The HTTP API. Paths are taken relative to the page, so the console also works under a prefix.

import { session } from './session.js';

const TIMEOUT_MILLIS = 45_000;

/** A refusal, or with status 0 the lack of an answer. One of SQL may say where the fault is. */
export class ApiError extends Error {
  constructor(status, code, detail, { line, column } = {}) {
    super(detail);
    this.status = status;
    this.code = code;
    this.line = line;
    this.column = column;
  }

  /** Whether the request may have been accepted all the same. */
  get inDoubt() {
    return this.status === 0 || this.status >= 500;
  }
}

export const get = (path, signal) => call('GET', path, {}, signal);

export const post = (path, body, signal, key) => call('POST', path, { body, key }, signal);

export const patch = (path, body, signal) => call('PATCH', path, { body }, signal);

/** Posts a file as it is. A large one takes long, so only the signal ends the wait. */
export const upload = (path, file, signal, key) => call('POST', path, { file, key }, signal);

/** The answer as a Blob, however long it takes. One that breaks off midway throws. */
export const getFile = (path, signal) => call('GET', path, { asFile: true }, signal);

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

async function call(method, path, { body, file, key, asFile }, signal) {
  const headers = { Authorization: `Bearer ${session.token}` };
  if (body) headers['Content-Type'] = 'application/json';
  if (file) headers['Content-Type'] = 'application/octet-stream';
  if (key) headers['Idempotency-Key'] = key;
  let response;
  let answer;
  try {
    response = await fetch(`.${path}`, {
      method,
      headers,
      body: file ?? (body && JSON.stringify(body)),
      signal:
        file || asFile ? signal : AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MILLIS)]),
    });
    answer = await (asFile && response.ok ? response.blob() : response.json());
  } catch {
    signal.throwIfAborted();
    throw new ApiError(0, 'no-answer', whyNoAnswer(response, asFile));
  }
  if (response.ok) return answer;
  const error = new ApiError(response.status, answer.code, answer.detail, answer);
  if (response.status === 401) dispatchEvent(new CustomEvent('unauthenticated', { detail: error }));
  throw error;
}

function whyNoAnswer(response, asFile) {
  if (!response) return 'Junction did not answer. Check that the worker runs.';
  if (asFile && response.ok) return 'The download broke off, and nothing was saved.';
  // A gateway's own page proves nothing about the request, whatever its status.
  return `The answer had status ${response.status} and was not Junction's JSON.`;
}
