// Erases rows for good. The condition names the values, so it never gets into the address or the
// tab's storage.

import { get } from './api.js';
import { h } from './dom.js';
import { plural } from './format.js';
import { Operation } from './operation.js';
import { field, form, input, notice, panel, prose, tablePath } from './parts.js';
import { receiptView } from './reports.js';

export function eraseTab({ name }, signal) {
  const path = tablePath(name, 'erase');
  const operation = new Operation(path, signal, { onSuccess: () => controls.reset() });

  const preview = ({ where }) =>
    operation.preview({ path, options: { where } }, async (statement, looking) => {
      const { rows } = statement.receipt;
      const { max_affected_rows: workspaceCap } = await get('/v1/workspace', looking);
      // The cap holds the erasure to what its preview showed.
      const options = {
        where,
        apply: true,
        max_affected_rows: Math.min(rows, workspaceCap ?? Infinity),
      };
      return [
        panel('What would go', receiptView(statement)),
        notice(
          'warn',
          'This cannot be undone',
          `It deletes ${plural(rows, 'row')}, and the table loses its whole past. If more rows match by then, it stops and asks.`,
          confirmation(name.split('.').at(-1), () => operation.run({ path, options })),
        ),
      ];
    });

  const condition = input('where', null, {
    required: true,
    class: 'mono',
    placeholder: "email = 'ana@example.com'",
  });
  const controls = form(
    preview,
    field('The rows where', condition),
    h('button', { class: 'primary' }, 'Preview'),
  );
  controls.addEventListener('input', () => operation.discardPreview());
  return [
    panel(
      'Erase',
      prose(
        'A DELETE leaves its rows in old snapshots. An erasure also removes every earlier snapshot, tag and branch of the table, and the text of every statement on it. It takes an owner.',
      ),
      controls,
    ),
    operation.element,
  ];
}

function confirmation(table, erase) {
  const typed = input('confirm', null, { required: true });
  const check = () =>
    typed.setCustomValidity(typed.value.trim() === table ? '' : `Type ${table} to go on.`);
  typed.addEventListener('input', check);
  return form(
    erase,
    field(['Type ', h('code', {}, table), ' to confirm'], typed),
    h('button', { class: 'danger' }, 'Erase for good'),
  );
}
