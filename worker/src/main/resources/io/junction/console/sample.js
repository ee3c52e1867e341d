// A few rows of the table that was chosen in the catalog. The last statement's result stays.

import { get, post } from './api.js';
import { fill, h } from './dom.js';
import { announce, awaited, button, failure, href } from './parts.js';
import { resultView } from './result.js';
import { quote } from './sql-text.js';

const ROWS = 20;

/** The actions are `transaction()`, `query(sql)`, and `done()`, which takes the focus back. */
export function samples(pageSignal, actions) {
  const element = h('div', {});
  let work = new AbortController();

  function close() {
    work.abort();
    fill(element);
  }

  function show(table) {
    close();
    work = new AbortController();
    const signal = AbortSignal.any([pageSignal, work.signal]);
    const all = `SELECT * FROM ${quote(table.catalog, table.schema, table.table)}`;
    const leave = () => {
      actions.done();
      close();
    };
    fill(
      element,
      h(
        'section',
        { class: 'panel card sample', 'aria-label': 'Sample rows' },
        h(
          'header',
          {},
          h('h2', {}, 'Some rows of ', table.name),
          h(
            'span',
            { class: 'actions' },
            table.type === 'table' &&
              h('a', { href: href('tables', { name: table.name }) }, 'Open the table'),
            button('Query it', () => actions.query(`${all} LIMIT 100`), 'quiet'),
            button('Close', leave, 'quiet'),
          ),
        ),
        awaited(signal, async () => {
          const { error, result } = await run(`${all} LIMIT ${ROWS}`, signal);
          if (error) return failure(error);
          announce(`Some rows of ${table.name} are below the editor`);
          return resultView(result, signal);
        }),
      ),
    );
    element.scrollIntoView({ block: 'nearest' });
  }

  async function run(sql, signal) {
    // A view can take long, and nobody is left to cancel it once the sample is closed.
    const body = { sql, transaction: actions.transaction(), timeout_seconds: 60, wait_seconds: 20 };
    let statement = await post('/v1/statements', body, signal);
    while (statement.state === 'running')
      statement = await get(`/v1/statements/${statement.id}?wait_seconds=20`, signal);
    return statement;
  }

  return { element, show, close };
}
