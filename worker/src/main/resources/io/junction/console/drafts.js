// The editor's texts, of which one is shown. They outlive a reload.

import { fill, h } from './dom.js';
import { button } from './parts.js';
import { remember, slot } from './session.js';

const LONGEST_TITLE = 24;

/** `onSwitch` hears that another text is the current one. */
export function drafts(onSwitch) {
  const kept = slot('drafts');
  let { texts, current } = kept.get() ?? { texts: [''], current: 0 };
  let closed;
  let titles;
  const tabs = h('div', {});
  const tools = h('div', {});
  const unsaved = h(
    'span',
    { class: 'muted', hidden: true },
    'Too long to keep: a reload loses these texts',
  );

  function save() {
    unsaved.hidden = remember(kept, { texts, current });
    const now = JSON.stringify([texts.map(titleOf), current]);
    if (now !== titles) draw();
    titles = now;
  }

  function show(index) {
    current = index;
    titles = undefined;
    save();
    onSwitch();
  }

  /** Makes this the current text, beside the others. */
  function add(text) {
    if (!texts[current].trim() && text) texts[current] = text;
    else if (text && texts.includes(text)) current = texts.indexOf(text);
    else current = texts.push(text) - 1;
    save();
  }

  function open(text) {
    add(text);
    show(current);
  }

  function close() {
    closed = texts.splice(current, 1)[0].trim() || closed;
    if (texts.length === 0) texts = [''];
    show(Math.min(current, texts.length - 1));
  }

  function reopen() {
    const text = closed;
    closed = undefined;
    open(text);
  }

  function draw() {
    fill(
      tabs,
      texts.map((text, i) =>
        h(
          'button',
          { type: 'button', 'aria-current': i === current && 'true', click: () => show(i) },
          titleOf(text),
        ),
      ),
    );
    fill(
      tools,
      closed && button('Reopen', reopen, 'quiet'),
      button('New draft', () => open(''), 'quiet'),
      texts.length > 1 && button('Close draft', close, 'quiet'),
    );
  }

  draw();
  const group = { class: 'drafts', role: 'group', 'aria-label': 'Drafts' };
  const element = h('div', group, tabs, unsaved, tools);
  return {
    element,
    text: () => texts[current],
    add,
    open,
    edit(text) {
      texts[current] = text;
      save();
    },
  };
}

function titleOf(text) {
  const start = [...text.slice(0, 200).replace(/\s+/g, ' ').trim()];
  const cut = start.length > LONGEST_TITLE ? '…' : '';
  return start.slice(0, LONGEST_TITLE).join('') + cut || 'Empty draft';
}
