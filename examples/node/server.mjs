// A SQL editor's backend on Junction's HTTP API: POST /run {"tab", "sql"}.

import http from 'node:http';
import { json } from 'node:stream/consumers';
import { Keys } from './keys.mjs';

const { JUNCTION_URL, JUNCTION_TOKEN, PORT = '3000', KEYS_DIR = '.keys' } = process.env;
if (!JUNCTION_URL || !JUNCTION_TOKEN) {
  console.error(
    'Set JUNCTION_URL and JUNCTION_TOKEN. `junction up` writes both to its local.json.',
  );
  process.exit(2);
}
const keys = new Keys(KEYS_DIR);

async function run(tab, sql) {
  // 1. Make one key for the statement, and store it before sending anything.
  const key = keys.keyFor({ tab, sql });

  // 2. Keep it while the outcome is not known. To send the request again is also how to wait for it.
  const { status, body } = await send(sql, key);
  if (status === 202 || status >= 500) {
    return [503, { detail: 'The outcome is not known yet. Run it again: it cannot land twice.' }];
  }

  // 3. Drop it after success: the same text is then a new statement. A cancelled one keeps its key
  // in Junction, and would only be replayed, so that key goes too.
  if (body.state === 'succeeded' || body.state === 'cancelled') keys.drop({ tab, sql }, key);
  return [status, body];
}

/** No answer is reported as 503, which says as little about the write. */
async function send(sql, key) {
  try {
    const response = await fetch(new URL('/v1/statements', JUNCTION_URL), {
      method: 'POST',
      headers: {
        Authorization: `Bearer ${JUNCTION_TOKEN}`,
        'Content-Type': 'application/json',
        'Idempotency-Key': key,
      },
      body: JSON.stringify({ sql, wait_seconds: 60 }),
      signal: AbortSignal.timeout(90_000),
    });
    return { status: response.status, body: await response.json() };
  } catch (error) {
    console.error(`No answer from Junction: ${error.cause ?? error}`);
    return { status: 503 };
  }
}

async function handle(request) {
  if (request.method !== 'POST' || request.url !== '/run') {
    return [404, { detail: 'The only route is POST /run.' }];
  }
  // Nobody signs in here, so no web page that happens to be open may post.
  if (request.headers.origin) return [403, { detail: 'This example takes no calls from pages.' }];
  const body = await json(request).catch(() => null);
  if (typeof body?.tab !== 'string' || typeof body.sql !== 'string') {
    return [400, { detail: 'The body is JSON with the strings "tab" and "sql".' }];
  }
  return run(body.tab, body.sql);
}

const server = http.createServer(async (request, response) => {
  const [status, body] = await handle(request).catch((error) => {
    console.error(error);
    return [500, { detail: 'The backend failed. Its log says why.' }];
  });
  response.writeHead(status, { 'Content-Type': 'application/json' });
  response.end(`${JSON.stringify(body)}\n`);
});
server.listen(Number(PORT), '127.0.0.1', () =>
  console.log(`Listening on http://127.0.0.1:${server.address().port}`),
);
