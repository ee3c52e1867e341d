// What the console reads from SQL text, to help the writer. What it means is for the gate to say.

const words = (text) => new Set(text.split(/\s+/));

export const KEYWORDS = words(
  `add all alter and anti as asc atomic begin between by call case cast column columns comment commit
  create cross delete desc describe distinct drop else end except exists explain false field from
  full group having if ilike in inner insert intersect interval into is join lateral left like limit
  matched merge not null of offset on or order outer over overwrite partition partitioned rename
  replace right rlike schema schemas select semi set show table tables tblproperties temporary then
  to true truncate union update use using values view views when where window with`,
);

export const TYPES = words(
  `array bigint binary boolean date decimal double float int map smallint string struct timestamp
  timestamp_ntz tinyint varchar variant`,
);

const READS = words('select with values table from show describe desc explain');
const WRITES = words('insert update delete merge create alter drop truncate call');

// A comment, string or quoted name that is still open runs to the end.
const TOKEN = new RegExp(
  Object.entries({
    comment: /--.*|\/\*[^]*?(?:\*\/|$)/,
    string: /[rR]'[^']*'?|[rR]"[^"]*"?|'(?:[^'\\]+|\\[^])*'?|"(?:[^"\\]+|\\[^])*"?/,
    quoted: /`(?:[^`]+|``)*`?/,
    // A colon after a name or bracket is a cast, a field's type or a path into a variant.
    marker: /(?<![\w:`)\]]):[A-Za-z_]\w*|\?/,
    number: /\d+(?:\.\d*)?(?![\w])/,
    word: /\w+/,
    sign: /\S/,
  })
    .map(([kind, pattern]) => `(?<${kind}>${pattern.source})`)
    .join('|'),
  'g',
);

/** Each token as `{kind, text, start, end}`, where the kind is one of the pattern's groups. */
export const tokens = (sql) =>
  Array.from(sql.matchAll(TOKEN), ({ 0: text, index, groups }) => ({
    kind: Object.keys(groups).find((kind) => groups[kind] !== undefined),
    text,
    start: index,
    end: index + text.length,
  }));

export const code = (sql) => tokens(sql).filter(({ kind }) => kind !== 'comment');

/** The parameters' markers, each with its `name`. A `?` is named by its number, as in `?1`. */
export function markers(sql) {
  let number = 0;
  return tokens(sql)
    .filter(({ kind }) => kind === 'marker')
    .map(({ text, start, end }) => ({ name: text === '?' ? `?${++number}` : text, start, end }));
}

/** True only if the text cannot write. In doubt it is false. */
export function onlyReads(sql) {
  const all = code(sql).map(({ text }) => text.toLowerCase());
  return all.every(
    (text, i) =>
      !WRITES.has(text) && (READS.has(text) || text === ';' || (i > 0 && all[i - 1] !== ';')),
  );
}

/** The same for texts that differ only in spacing, comments, semicolons and the case of words. */
export const gist = (sql) =>
  code(sql)
    .filter(({ text }) => text !== ';')
    .map(({ kind, text }) => (kind === 'word' ? text.toLowerCase() : text))
    .join(' ');

/** A name as SQL needs it written. */
export const quote = (...parts) =>
  parts
    .map((part) =>
      /^[A-Za-z_]\w*$/.test(part) && !KEYWORDS.has(part.toLowerCase())
        ? part
        : `\`${part.replaceAll('`', '``')}\``,
    )
    .join('.');

export const unquote = ({ kind, text }) =>
  kind === 'quoted' ? text.replace(/^`|`$/g, '').replaceAll('``', '`') : text;

/** The index of an error's place. Junction counts from 1, and in code points. */
export function indexAt(sql, line, column) {
  const lines = sql.split('\n');
  const before = lines.slice(0, line - 1).reduce((sum, each) => sum + each.length + 1, 0);
  const within = [...(lines[line - 1] ?? '')].slice(0, column - 1).join('').length;
  return Math.min(before + within, sql.length);
}

/** The line and column of an index, counted as Junction does. */
export function placeOf(sql, index) {
  const lines = sql.slice(0, index).split('\n');
  return { line: lines.length, column: [...lines.at(-1)].length + 1 };
}
