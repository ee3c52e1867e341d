// Junction's refusals in the console's words. The API names its fields, and a page has labels.

import { withOptionLabels } from './file-options.js';

const TITLES = new Map([
  ['plan-failed', 'The SQL cannot be read'],
  ['verb-not-allowed', 'Junction does not run this'],
  ['no-tables', 'That is not a table of Junction'],
  ['invalid-request', 'This cannot be done as it is'],
  ['unauthenticated', 'The token is not valid'],
  ['not-readable', 'You may not read this table'],
  ['not-authorized', 'You may not do this'],
  ['no-workspace', 'This needs a workspace’s token'],
  ['cross-workspace', 'That is in another workspace'],
  ['write-not-enabled', 'It is read-only'],
  ['unresolved-table', 'No such table'],
  ['not-found', 'Not found'],
  ['idempotency-conflict', 'Another write has this key'],
  ['undo-conflict', 'It cannot be undone now'],
  ['conflict', 'Something is in the way'],
  ['too-large', 'Too large'],
  ['busy', 'The workspace is busy'],
  ['internal', 'Junction failed'],
  ['unavailable', 'A service is away'],
  ['sql-error', 'The statement failed'],
  ['too-many-rows', 'Over the row cap'],
  ['timeout', 'It ran out of time'],
  ['engine-unavailable', 'The engine was lost'],
  ['cancelled', 'Cancelled'],
  ['abandoned', 'Its writer went away'],
  ['no-answer', 'No answer'],
]);

const FIELDS = new Map([
  ['sql', 'The SQL'],
  ['parameters', 'The list of parameters'],
  ['namespace', 'The namespace'],
  ['time_zone', 'The time zone'],
  ['dry_run', 'A dry run'],
  ['max_affected_rows', 'The row cap'],
  ['max_rows', 'The row limit'],
  ['timeout_seconds', 'The timeout in seconds'],
  ['retention_seconds', 'The retention in seconds'],
  ['window_seconds', 'The window in seconds'],
  ['snapshot_id', 'The snapshot'],
  ['at', 'The time'],
  ['where', 'The condition'],
  ['key', 'The key'],
  ['encoding', 'The encoding'],
  ['search', 'The search'],
  ['outcome', 'The outcome'],
  ['state', 'The state'],
  ['limit', 'The length of a page'],
]);

// Elsewhere in a message, a word in quotes may be a user's column or value, and must stay. So a
// field is replaced only at the start, or as part of one of Junction's own phrases.
const LEADING_FIELD = /^(Statement \d+: )?"([a-z_]+)"/;

const PHRASES = [
  ['"snapshot_id" is a snapshot\'s id.', 'A snapshot’s id is a whole number.'],
  ['Give either "snapshot_id" or "at", and not both.', 'Choose a snapshot or a time.'],
  ['and "max_affected_rows" is', 'and the row cap is'],
  ['Narrow the statement, or send it with a higher cap.', 'Change fewer rows, or raise the cap.'],
  ['and "parameters" lists', 'and the list of parameters has'],
  ['Leave "transaction" out.', 'Commit or roll back the open one first.'],
  ['A transaction\'s "name"', 'A transaction’s name'],
  ['Send the request with "namespace" (--namespace)', 'Fill in the namespace'],
  ['the request\'s "time_zone"', 'the field for it'],
  [
    'send its statements in one request, with "script": true or as BEGIN; …; COMMIT. To keep one open over several requests, use POST /v1/transactions (`junction begin`).',
    'run its statements together, or use the buttons that begin and end one.',
  ],
  ['GET /v1/transactions lists', '“Transaction…” lists'],
  ['Send the file with `junction load`.', 'Use the Import page.'],
  ['Read the rows with `junction table rows --stream`.', 'Run a query, and download its result.'],
  ['use `junction undo`', 'open it in History and undo it'],
  ['In "columns",', 'In the choice of columns,'],
  ['load into it with mode=append or mode=replace', 'choose to add the rows or to replace them'],
  ['with the option columns.', 'in “Columns”, under “How to read the file”.'],
  ['Name one with "table".', 'Choose one.'],
  ['"where" must be one condition.', 'Write one condition, as after WHERE.'],
  [', and pass them as parameters.', ', and write them into it.'],
  ['Name the rows, as in id = :id.', 'Name the rows, as in id = 7.'],
  ['Run `junction maintain`', 'Use “Maintain now”'],
  ['`junction maintain`', '“Maintain now”'],
  ['sets that with `junction table set --retention`', 'sets that on the table’s page'],
  [' with `junction table set --retention`', ' below'],
  [' with `junction table set --maintenance on`', ' below'],
];

export const titleOf = (code) => TITLES.get(code) ?? 'It did not work';

/** What a load says about its file, which may name the options that would read it otherwise. */
export const noteInOwnWords = (message) => withOptionLabels(inOwnWords({ message }));

/** Takes anything with a `message` and perhaps a `code`: a refusal, a statement's error, advice. */
export function inOwnWords({ code, message }) {
  // These quote the user's SQL and values, and name no field.
  if (code === 'sql-error') return message;
  const text = PHRASES.reduce((all, [from, to]) => all.replaceAll(from, to), message ?? '').replace(
    LEADING_FIELD,
    (whole, start = '', name) => (FIELDS.has(name) ? start + FIELDS.get(name) : whole),
  );
  return code === 'invalid-request' ? withOptionLabels(text) : text;
}
