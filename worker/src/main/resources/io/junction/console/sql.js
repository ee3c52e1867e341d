// SQL in colour. This only paints: what a statement means is for the gate to say.

import { fill, h } from './dom.js';

const LONGEST_PAINTED = 20_000;

const KEYWORDS =
  `add all alter and as asc begin between by case cast column commit create cross delete desc describe
  distinct drop else end except exists explain false from full group having if in inner insert intersect
  into is join left like limit matched merge not null on or order outer over overwrite partition
  partitioned rename replace right schema select set show table then true truncate union update using
  values view when where with`.split(/\s+/);

const TOKEN =
  /(--.*|\/\*[^]*?\*\/)|('(?:\\[^]|[^'\\])*'|"(?:\\[^]|[^"\\])*")|(\b\d[\d.]*)|`[^`]*`|(\w+)/g;

function painted(sql) {
  if (sql.length > LONGEST_PAINTED) return [sql];
  const parts = [];
  let end = 0;
  for (const match of sql.matchAll(TOKEN)) {
    const [text, comment, string, number, word] = match;
    const keyword = KEYWORDS.includes(word?.toLowerCase());
    const kind =
      (comment && 'comment') ||
      (string && 'string') ||
      (number && 'number') ||
      (keyword && 'keyword');
    if (kind) {
      parts.push(sql.slice(end, match.index), h('span', { class: `sql-${kind}` }, text));
      end = match.index + text.length;
    }
  }
  return [parts, sql.slice(end)];
}

export const sqlBlock = (sql) =>
  h('pre', { class: 'sql', tabindex: 0, 'aria-label': 'Its SQL' }, painted(sql));

export const sqlLine = (sql) => h('code', { class: 'line' }, painted(sql.slice(0, 300)));

/** A plain textarea, with clear letters, over a painted copy that also gives it its height. */
export function sqlEditor(textarea) {
  const copy = h('pre', { 'aria-hidden': 'true' });
  const paint = () => fill(copy, painted(`${textarea.value}\n`));
  textarea.addEventListener('input', paint);
  paint();
  return h('div', { class: 'editor' }, h('div', {}, copy, textarea));
}
