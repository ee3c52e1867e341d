// A query's rows. Junction's pages are fetched as they are needed, and shown in smaller parts.

import { get } from './api.js';
import { fill, h } from './dom.js';
import { downloads } from './download.js';
import { count, plural } from './format.js';
import { empty, failure, table } from './parts.js';

const SHOWN = 100;
const NUMERIC = /^(tinyint|smallint|int|bigint|float|double|decimal)\b/i;

/** With the statement that it belongs to, the whole result can also be downloaded. */
export function resultView(result, signal, statement) {
  const { columns, total_rows: total, truncated } = result;
  const grid = h('div', {});
  const place = h('span', { role: 'status' });
  const turns = h('div', { class: 'turns' });
  const trouble = h('div', {});
  const files = statement && downloads(statement, trouble, signal);
  const heads = columns.map(({ name, type }) =>
    h('span', { class: NUMERIC.test(type) && 'numeric' }, name, h('small', {}, type)),
  );
  let { rows, next } = result;
  let fetching = false;

  async function turnTo(start) {
    if (fetching) return;
    fetching = true;
    try {
      // A page of wide rows can be shorter than a part.
      while (next && rows.length < start + SHOWN) {
        const page = await get(next, signal);
        rows = rows.concat(page.rows);
        next = page.next;
      }
      draw(start);
    } catch (error) {
      if (signal.aborted) return;
      fill(
        trouble,
        failure(error, () => turnTo(start)),
      );
    }
    fetching = false;
  }

  function draw(start) {
    const part = rows.slice(start, start + SHOWN);
    const end = start + part.length;
    const more = next || end < rows.length;
    // A disabled button would drop the keyboard's focus.
    const turn = (label, possible, to) =>
      h(
        'button',
        {
          type: 'button',
          'aria-disabled': !possible && 'true',
          click: () => possible && turnTo(to),
        },
        label,
      );
    fill(trouble);
    fill(
      grid,
      table(
        'Result',
        heads,
        part.map((row) => row.map((value, i) => cell(value, columns[i]))),
      ),
      rows.length === 0 && !truncated && empty('No rows', 'It worked, and nothing matched.'),
    );
    const all = `${total == null && next ? 'more than ' : ''}${count(total ?? rows.length)}`;
    fill(
      place,
      start === 0 && !more
        ? plural(end, 'row')
        : `Rows ${count(start + 1)} to ${count(end)} of ${all}`,
      truncated && '. The query has more: the row limit cut it, also in a download.',
    );
    fill(
      turns,
      (start > 0 || more) && [
        turn('Previous', start > 0, start - SHOWN),
        turn('Next', more, start + SHOWN),
      ],
    );
  }

  turnTo(0);
  const foot = h('div', { class: 'foot' }, place, files, turns);
  return h('div', { class: 'result' }, grid, foot, trouble);
}

function cell(value, { name, type }) {
  if (name === '_change' && (value === 'insert' || value === 'delete'))
    return h('span', { class: `change-${value}` }, value);
  const numeric = NUMERIC.test(type) ? 'numeric' : '';
  if (value === null) return h('span', { class: `null ${numeric}` }, 'NULL');
  return h(
    'span',
    { class: numeric },
    typeof value === 'object' ? JSON.stringify(value) : String(value),
  );
}
