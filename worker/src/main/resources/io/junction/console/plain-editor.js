// The editor as the browser's own text box. A screen reader gets all of it, and of Ace only a line.

import { h } from './dom.js';

/** Has the same members as `aceEditor`. */
export function plainEditor({ text, placeholder, onChange, onSelect }) {
  const box = h(
    'textarea',
    {
      class: 'plain-editor',
      rows: 10,
      placeholder,
      spellcheck: 'false',
      autocapitalize: 'off',
      input: onChange,
      selectionchange: onSelect,
    },
    text,
  );
  return {
    element: box,
    input: box,
    text: () => box.value,
    selections: () => [{ start: box.selectionStart, end: box.selectionEnd }],
    insert(more) {
      box.setRangeText(more, box.selectionStart, box.selectionEnd, 'end');
      onChange();
    },
    moveTo: (index) => box.setSelectionRange(index, index),
    // A text box has no marks and no list, and holds nothing that must be let go.
    mark: () => () => {},
    closeList() {},
    destroy() {},
  };
}
