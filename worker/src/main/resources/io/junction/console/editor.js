// Where SQL is written: either kind of editor, its name for screen readers, and its error.

import { aceEditor } from './ace-editor.js';
import { fill, h } from './dom.js';
import { button } from './parts.js';
import { plainEditor } from './plain-editor.js';
import { indexAt, placeOf, tokens } from './sql-text.js';
import { inOwnWords } from './words.js';

const PLACEHOLDER = 'CREATE TABLE accounts (id INT, owner STRING, balance DECIMAL(12, 2))';

/** As in [DIVIDE_BY_ZERO]. It would fill a narrow line, and the result below has it. */
const ERROR_CLASS = /\[[A-Z_.]+\] /;

export class Editor {
  #box = h('div', {});
  #problem = h('div', { class: 'problem' });
  #inner;
  #unmark;
  #options;

  element = h(
    'div',
    { class: 'editor' },
    h('span', { id: 'sql-name', hidden: true }, 'SQL'),
    h(
      'span',
      { id: 'sql-help', hidden: true },
      'Control Enter runs it. The option Plain text box, further on, suits screen readers best.',
    ),
    this.#box,
    this.#problem,
  );

  /** The options are `complete`, `onChange` and `onSelect`. Nothing shows until `open`. */
  constructor(signal, options) {
    this.#options = options;
    signal.addEventListener('abort', () => this.#inner?.destroy());
  }

  /** Shows another text, which undo cannot turn back into the last. */
  open(text, plain) {
    this.unmark();
    this.#inner?.destroy();
    this.#inner = (plain ? plainEditor : aceEditor)({
      ...this.#options,
      text,
      placeholder: PLACEHOLDER,
      onChange: () => {
        this.unmark();
        this.#options.onChange();
      },
    });
    const { input, element } = this.#inner;
    input.name = 'sql';
    input.autofocus = true;
    input.setAttribute('aria-labelledby', 'sql-name');
    input.setAttribute('aria-describedby', plain ? 'sql-problem' : 'sql-problem sql-help');
    fill(this.#box, element);
  }

  get text() {
    return this.#inner.text();
  }

  /** The selected parts. With several cursors there can be more than one. */
  get selections() {
    return this.#inner.selections().filter(({ start, end }) => start < end);
  }

  /** What a run sends, with its place in the text: the selection, or else all. */
  take() {
    this.#inner.closeList();
    const { text } = this;
    const { start, end } = this.selections[0] ?? { start: 0 };
    const part = text.slice(start, end);
    return { sql: part.trim(), offset: start + part.length - part.trimStart().length };
  }

  focus() {
    this.#inner.input.focus();
  }

  insert(text) {
    this.focus();
    this.#inner.insert(text);
  }

  /** Marks where an error says that it is, unless what was taken has been edited since. */
  mark({ sql, offset }, error) {
    const { line, column } = error;
    this.unmark();
    const { text } = this;
    if (!line || !text.startsWith(sql, offset)) return;
    const at = indexAt(sql, line, column ?? 1);
    // An error at the very end belongs to the last token.
    const all = tokens(sql);
    const token = all.find(({ end }) => end > at) ?? all.at(-1);
    if (!token) return;
    const start = offset + (at < token.end ? Math.max(at, token.start) : token.start);
    const place = placeOf(text, start);
    this.#unmark = this.#inner.mark(start, offset + token.end);
    this.#inner.input.setAttribute('aria-invalid', 'true');
    const go = () => {
      this.focus();
      this.#inner.moveTo(start);
    };
    fill(
      this.#problem,
      h(
        'p',
        { id: 'sql-problem' },
        h('strong', {}, `Line ${place.line}, column ${place.column}`),
        ` ${inOwnWords(error).replace(ERROR_CLASS, '').trim().split('\n')[0]}`,
      ),
      button('Go to it', go, 'quiet'),
    );
  }

  unmark() {
    if (!this.#unmark) return;
    this.#unmark();
    this.#unmark = undefined;
    this.#inner.input.removeAttribute('aria-invalid');
    fill(this.#problem);
  }
}
