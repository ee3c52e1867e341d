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
          ['Keep', 'In the file', 'Type', 'New name'],
          this.#columns.map(({ name, type, kept, renamed }) => [
            kept,
            h('code', {}, name),
            h('code', { class: 'muted' }, type),
            renamed,
          ]),
        ),
      ),
    );
  }

  clear() {
    this.#columns = [];
    fill(this.element);
  }

  /** The load's `columns`: a line of CSV. It goes by position, since a header can hold anything. */
  get value() {
    return this.#columns
      .map(({ kept, renamed }, i) => [i + 1, kept.checked ? renamed.value.trim() : '-'])
      .filter(([, name]) => name)
      .map(([position, name]) => `"#${position}=${name.replaceAll('"', '""')}"`)
      .join(',');
  }
}
