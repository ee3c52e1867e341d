// Which of a file's columns a new table gets, and under which names.

import { fill, h } from './dom.js';
import { input, table } from './parts.js';

export class ColumnChoices {
  #columns = [];

  element = h('div', { class: 'wide' });

  /** Takes the columns as the file has them. The controls have no names, so the form omits them. */
  offer(columns) {
    if (this.#columns.length > 0) return;
    this.#columns = columns.map(({ name, type }) => ({
      name,
      type,
      kept: h('input', { type: 'checkbox', checked: true, 'aria-label': `Keep ${name}` }),
      renamed: input(null, null, { placeholder: name, 'aria-label': `New name of ${name}` }),
    }));
    fill(
      this.element,
      h(
        'details',
        {},
        h('summary', {}, 'Rename or leave out columns'),
        table(
          'The file’s columns',
          ['Keep', 'In the file', 'New name', 'Type'],
          this.#columns.map(({ name, type, kept, renamed }) => [
            kept,
            h('code', {}, name),
            renamed,
            h('code', { class: 'muted' }, type),
          ]),
        ),
      ),
    );
  }

  clear() {
    this.#columns = [];
    fill(this.element);
  }

  /** The load's `columns`: a line of CSV, with an entry for each column that changes. */
  get value() {
    return this.#columns
      .map(({ name, kept, renamed }) => [name, kept.checked ? renamed.value.trim() : '-'])
      .filter(([, to]) => to)
      .map((entry) => `"${entry.join('=').replaceAll('"', '""')}"`)
      .join(',');
  }
}
