// One operation by its id, with the rows that it changed.

import { get, withQuery } from './api.js';
import { fill, h } from './dom.js';
import {
  awaited,
  button,
  byTable,
  changesRows,
  empty,
  heading,
  href,
  linkButton,
  panel,
} from './parts.js';
import { resultView } from './result.js';
import { Runner } from './runner.js';
import { session } from './session.js';

/** The text of a write that was not sent as SQL. */
const DESCRIPTION = /^((UNDO|UNDROP|RESTORE|MAINTAIN|ERASE|PREVIEW) |-- \w+ a file into )/;

/** The link carries the text in its address. */
const LONGEST_LINKED_SQL = 10_000;

export function statementPage({ id }, signal) {
  if (!id)
    return [
      heading('Operation'),
      panel(null, empty('No operation is named', 'Choose one in History.')),
    ];
  const actions = h('div', { class: 'contents' });
  const changes = h('div', { class: 'stack' });
  const onAnswer = (statement) => {
    if (session.admin) return;
    fill(actions, editorLink(statement));
    if (!changes.hasChildNodes()) fill(changes, changesPanels(statement, signal));
  };
  const runner = new Runner(signal, { withSql: true, onAnswer });
  runner.watch(id.trim());
  return [heading('Operation', actions), runner.element, changes];
}

function editorLink({ id, verb, state, sql, principal }) {
  const mine = principal === session.viewer.principal;
  if (verb === 'TRANSACTION' && sql === 'BEGIN')
    return (
      mine &&
      state === 'running' &&
      linkButton('Continue in the editor', href('run', { transaction: id }))
    );
  if (!sql || DESCRIPTION.test(sql)) return null;
  return sql.length <= LONGEST_LINKED_SQL && linkButton('Open in the editor', href('run', { sql }));
}

/** Comparing rows reads files, so it waits until it is asked for. */
function changesPanels(statement, signal) {
  if (statement.outcome !== 'committed' || statement.transaction) return null;
  return byTable(statement)
    .filter((write) => write.snapshot_id && changesRows(write))
    .map(({ table }) => {
      const path = withQuery(`/v1/statements/${statement.id}/changes`, {
        table: statement.tables && table,
      });
      const rows = h('div', {});
      const show = () =>
        fill(
          rows,
          awaited(signal, async () => resultView(await get(path, signal), signal)),
        );
      fill(rows, h('div', { class: 'buttons' }, button('Show the changed rows', show)));
      return panel(`Changed rows of ${table}`, rows);
    });
}
