// What could come next in the editor: columns of the tables that the text names, tables and words.

import { KEYWORDS, TYPES, code, quote, tokens, unquote } from './sql-text.js';

const MAX_PAGES = 4;
const MAX_NAMED_TABLES = 10;
const LONGEST_TEXT = 100_000;
const BEFORE_TABLE = ['from', 'join', 'into', 'update', 'table', 'using', 'overwrite', 'describe'];

const FUNCTIONS =
  `abs array_contains assert_true avg coalesce collect_list concat count count_if current_date
  current_timestamp date_add date_format date_trunc datediff dense_rank explode from_json lag lead
  length lower max max_by min min_by named_struct nullif percentile_approx rank regexp_extract
  regexp_replace round row_number split substring sum to_date to_json to_timestamp trim try_cast
  upper`.split(/\s+/);

const WORDS = [
  ...[...KEYWORDS].map((word) => ({ value: word.toUpperCase(), meta: 'keyword', score: 100 })),
  ...[...TYPES].map((word) => ({ value: word.toUpperCase(), meta: 'type', score: 90 })),
  ...FUNCTIONS.map((word) => ({ value: word, meta: 'function', score: 80 })),
];

/** Gives the choices for the word that begins at `start`. `namespace` gives the option's text. */
export const completion =
  (catalog, namespace) =>
  async ({ sql, start, prefix, asked }) => {
    if (sql.length > LONGEST_TEXT || /^\d/.test(prefix)) return [];
    // With a letter in the word's place, the last token shows what the word is part of.
    const upToWord = tokens(`${sql.slice(0, start)}x`);
    if (upToWord.pop().kind !== 'word') return [];
    const before = upToWord.filter(({ kind }) => kind !== 'comment');
    const qualifier = [];
    while (before.at(-1)?.text === '.' && isName(before.at(-2)))
      qualifier.unshift(lower(before.splice(-2)[0]));
    if (!asked && qualifier.length === 0 && prefix.length < 2) return [];
    const wantsTable = BEFORE_TABLE.includes(before.at(-1)?.text.toLowerCase());
    try {
      const scope = await scopeOf(catalog, namespace(), statementAt(sql, start));
      return await (qualifier.length > 0
        ? within(qualifier, scope, catalog)
        : anywhere(wantsTable, scope, catalog));
    } catch {
      // The tree says why the catalog cannot be read.
      return qualifier.length > 0 ? [] : WORDS;
    }
  };

async function anywhere(wantsTable, { tables, home, named }, catalog) {
  const shortest = (table) => {
    const parts = partsOf(table);
    if (!same(parts.slice(0, 1), home.slice(0, 1))) return parts;
    return parts.slice(same(parts.slice(0, 2), home) ? 2 : 1);
  };
  const names = tables.map((table) => choice(shortest(table), table.type, wantsTable ? 400 : 50));
  return [...(wantsTable ? [] : await columnsOf(named, catalog)), ...names, ...WORDS];
}

/** After a dot: a table's columns, a schema's tables or a catalog's schemas. */
async function within(qualifier, { schemas, tables, home, named }, catalog) {
  const owners = named.filter(
    ({ table, alias }) =>
      same([alias], qualifier) || same(partsOf(table).slice(-qualifier.length), qualifier),
  );
  const inSchema = qualifier.length === 1 ? [home[0], ...qualifier] : qualifier;
  return [
    ...(await columnsOf(owners, catalog)),
    ...tables
      .filter((table) => same([table.catalog, table.schema], inSchema))
      .map((table) => choice([table.table], table.type, 200)),
    ...schemas
      .filter((schema) => same([schema.catalog], qualifier))
      .map((schema) => choice([schema.schema], 'schema', 100)),
  ];
}

async function columnsOf(named, catalog) {
  const lists = await Promise.all(
    named.slice(0, MAX_NAMED_TABLES).map(({ table }) => catalog.columns(table)),
  );
  return lists
    .flatMap((columns) => columns ?? [])
    .map(({ name, type }) => choice([name], type, 300));
}

/** All tables, the schema of short names, and the tables that the statement names, with aliases. */
async function scopeOf(catalog, namespace, statement) {
  const [schemas, { tables }] = await Promise.all([
    catalog.schemas(),
    catalog.tables({}, MAX_PAGES),
  ]);
  const usual = schemas.find((schema) => schema.is_default) ?? schemas[0];
  const given = code(namespace).filter(isName).map(lower);
  const home = given.length === 2 ? given : [usual?.catalog, given[0] ?? usual?.schema];
  const named = [];
  statement.forEach((token, i) => {
    if (token.text !== ',' && !BEFORE_TABLE.includes(token.text.toLowerCase())) return;
    const parts = [];
    let at = i + 1;
    while (isName(statement[at])) {
      parts.push(lower(statement[at++]));
      if (statement[at]?.text !== '.') break;
      at++;
    }
    if (parts.length === 0 || parts.length > 3) return;
    const full = [...home.slice(0, 3 - parts.length), ...parts];
    const table = tables.find((each) => same(partsOf(each), full));
    if (statement[at]?.text.toLowerCase() === 'as') at++;
    if (table) named.push({ table, alias: isName(statement[at]) ? lower(statement[at]) : '' });
  });
  return { schemas, tables, home, named };
}

function statementAt(sql, index) {
  const all = code(sql);
  const from = all.findLastIndex(({ text, end }) => text === ';' && end <= index) + 1;
  const to = all.findIndex(({ text, start }) => text === ';' && start >= index);
  return all.slice(from, to < 0 ? undefined : to);
}

const choice = (parts, meta, score) => ({
  caption: parts.join('.'),
  value: quote(...parts),
  meta: meta.slice(0, 24),
  score,
});

const isName = (token) => token?.kind === 'word' || token?.kind === 'quoted';

const lower = (token) => unquote(token).toLowerCase();

const partsOf = ({ catalog, schema, table }) => [catalog, schema, table];

const same = (some, others) =>
  some.length === others.length &&
  some.every((part, i) => part?.toLowerCase() === others[i]?.toLowerCase());
