// The editor, on Ace. index.html loads the library, which defines the global `ace`.

import { KEYWORDS, TYPES } from './sql-text.js';

/** Its colours are in editor.css, and follow the console's. */
const THEME = { cssClass: 'ace-junction', padding: 12 };

/** Tab must leave the editor. The others load scripts or write markup, which the policy bars. */
const REMOVED_COMMANDS = [
  'indent',
  'outdent',
  'showSettingsMenu',
  'goToNextError',
  'goToPreviousError',
  'gotoline',
  'openCommandPalette',
];

/** Has the same members as `plainEditor`. All places are indexes into the text. */
export function aceEditor({ text, placeholder, complete, onChange, onSelect }) {
  obeyPolicy();
  // Given an element, Ace would empty it through innerHTML.
  const editor = ace.edit(null);
  const { session, renderer } = editor;
  editor.setTheme(THEME);
  session.setUseWorker(false);
  session.setNewLineMode('unix');
  session.setMode(sqlMode());
  session.setValue(text);
  editor.completers = [completer(complete)];
  editor.setOptions({
    placeholder,
    fontSize: 13,
    minLines: 7,
    maxLines: 20,
    wrap: true,
    tabSize: 2,
    showPrintMargin: false,
    showFoldWidgets: false,
    highlightActiveLine: false,
    behavioursEnabled: false,
    enableBasicAutocompletion: true,
    enableLiveAutocompletion: true,
  });
  renderer.setScrollMargin(10, 10);
  for (const name of REMOVED_COMMANDS) editor.commands.removeCommand(name);
  // In a list that opened unasked nothing is chosen, so Enter still begins a new line.
  editor.commands.on('exec', ({ command }) => {
    if (command.name === 'insertstring' && !editor.completer?.activated)
      ace.require('ace/autocomplete').Autocomplete.for(editor).autoSelect = false;
  });
  // A screen reader gets the text from the input, and would meet it twice.
  renderer.content.setAttribute('aria-hidden', 'true');
  for (const bar of editor.container.querySelectorAll('.ace_scrollbar')) bar.tabIndex = -1;
  editor.navigateFileEnd();
  editor.on('change', onChange);
  editor.on('changeSelection', onSelect);
  // It has no size until the caller has put it on the page.
  queueMicrotask(() => editor.resize(true));

  const indexOf = (position) => session.doc.positionToIndex(position);
  const positionOf = (index) => session.doc.indexToPosition(index);
  return {
    element: editor.container,
    input: editor.textInput.getElement(),
    text: () => editor.getValue(),
    selections: () =>
      editor.selection
        .getAllRanges()
        .map(({ start, end }) => ({ start: indexOf(start), end: indexOf(end) })),
    insert: (more) => editor.insert(more),
    moveTo(index) {
      const { row, column } = positionOf(index);
      editor.gotoLine(row + 1, column, false);
    },
    /** Underlines a part, and gives the way to undo that. Ace's annotations would be markup. */
    mark(start, end) {
      const range = ace.Range.fromPoints(positionOf(start), positionOf(end));
      const marker = session.addMarker(range, 'sql-error', 'text', true);
      session.addGutterDecoration(range.start.row, 'sql-error-line');
      renderer.scrollCursorIntoView(range.start, 0.5);
      return () => {
        session.removeMarker(marker);
        session.removeGutterDecoration(range.start.row, 'sql-error-line');
      };
    },
    closeList: () => editor.completer?.detach(),
    destroy: () => editor.destroy(),
  };
}

/** Ace would add style elements, and empty each line through innerHTML before it draws it. */
function obeyPolicy() {
  ace.config.set('useStrictCSP', true);
  ace.require('ace/lib/dom').removeChildren = (element) => element.replaceChildren();
}

function completer(complete) {
  let latest;
  return {
    identifierRegexps: [/[\p{L}\p{N}_]/u],
    triggerCharacters: ['.'],
    getCompletions(editor, session, position, prefix, done) {
      const start = session.doc.positionToIndex(position) - prefix.length;
      const asked = !editor.completer.autoShown;
      latest = complete({ sql: editor.getValue(), start, prefix, asked });
      // While the catalog loads, Ace asks at each key. The first answer opens its list and the last
      // to come fills it, so each must be that for the latest word.
      latest.then(() => latest).then((found) => done(null, found));
    },
  };
}

/** Ace's own SQL mode knows neither Spark's words nor its escapes in strings. */
function sqlMode() {
  const { Mode } = ace.require('ace/mode/text');
  const { TextHighlightRules } = ace.require('ace/mode/text_highlight_rules');
  const until = (token, end, ...skipped) => [
    ...skipped.map((regex) => ({ token, regex })),
    { token, regex: end, next: 'start' },
    { defaultToken: token },
  ];
  const kindOf = (word) =>
    KEYWORDS.has(word.toLowerCase()) ? 'keyword' : TYPES.has(word.toLowerCase()) ? 'type' : 'text';

  class Rules extends TextHighlightRules {
    $rules = {
      start: [
        { token: 'comment', regex: /--.*$/ },
        { token: 'comment', regex: /\/\*/, next: 'comment' },
        { token: 'string', regex: /[rR]'[^']*'|[rR]"[^"]*"/ },
        { token: 'string', regex: /'/, next: 'single' },
        { token: 'string', regex: /"/, next: 'double' },
        { token: 'text', regex: /`[^`]*`|::/ },
        { token: 'parameter', regex: /\B:[A-Za-z_]\w*|\?/ },
        { token: 'number', regex: /\d+(?:\.\d+)?\b/ },
        { token: kindOf, regex: /\w+/ },
        { token: 'paren.lparen', regex: /[([]/ },
        { token: 'paren.rparen', regex: /[)\]]/ },
      ],
      comment: until('comment', /\*\//),
      single: until('string', /'/, /\\./),
      double: until('string', /"/, /\\./),
    };
  }

  return Object.assign(new Mode(), {
    HighlightRules: Rules,
    lineCommentStart: '--',
    blockComment: { start: '/*', end: '*/' },
  });
}
