// SQL in colour, outside the editor.

import { h } from './dom.js';
import { KEYWORDS, tokens } from './sql-text.js';

const LONGEST_PAINTED = 20_000;
const PAINTED = ['comment', 'string', 'number'];

function painted(sql) {
  if (sql.length > LONGEST_PAINTED) return [sql];
  const parts = [];
  let done = 0;
  for (const { kind, text, start, end } of tokens(sql)) {
    const keyword = KEYWORDS.has(text.toLowerCase());
    if (keyword || PAINTED.includes(kind)) {
      const colour = `sql-${keyword ? 'keyword' : kind}`;
      parts.push(sql.slice(done, start), h('span', { class: colour }, text));
      done = end;
    }
  }
  return [parts, sql.slice(done)];
}

export const sqlBlock = (sql) =>
  h('pre', { class: 'sql', tabindex: 0, 'aria-label': 'Its SQL' }, painted(sql));

export const sqlLine = (sql) => h('code', { class: 'line' }, painted(sql.slice(0, 300)));
