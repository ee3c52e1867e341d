// A value and a type for each marker in the editor's text. Values go as text, so no digit is lost.

import { fill, h } from './dom.js';
import { input } from './parts.js';
import { remember, slot } from './session.js';
import { markers } from './sql-text.js';

const MAX_SHOWN = 100;

/** Each type with an example of its values. The last two are values by themselves. */
const TYPES = {
  STRING: 'text',
  INT: '42',
  BIGINT: '9007199254740993',
  DECIMAL: '12.50',
  DOUBLE: '1.5e3',
  BOOLEAN: 'true',
  DATE: '2026-01-31',
  TIMESTAMP: '2026-01-31T09:30:00Z',
  TIMESTAMP_NTZ: '2026-01-31T09:30:00',
  BINARY: 'Base64',
  NULL: '',
  'empty string': '',
};

export function parameters(onChange) {
  const kept = slot('parameters');
  const values = new Map(kept.get());
  const element = h('div', { class: 'parameters', role: 'group', 'aria-label': 'Parameters' });
  const valueOf = (name) => values.get(name) ?? { type: 'STRING', text: '', list: false };
  let drawn;

  function row(name) {
    const was = valueOf(name);
    const text = input(name, was.text, { 'aria-label': `Value of ${name}` });
    const type = h(
      'select',
      { name: `${name} type`, 'aria-label': `Type of ${name}` },
      Object.keys(TYPES).map((each) => h('option', { selected: each === was.type }, each)),
    );
    const list = h('input', {
      type: 'checkbox',
      name: `${name} list`,
      'aria-label': `List in ${name}`,
      checked: was.list,
    });
    const adjust = () => {
      text.disabled = list.disabled = !TYPES[type.value];
      text.placeholder = list.checked ? 'a, b, "c, with a comma"' : TYPES[type.value];
    };
    const change = () => {
      adjust();
      values.set(name, { type: type.value, text: text.value, list: list.checked });
      remember(kept, [...values]);
      onChange();
    };
    adjust();
    return h(
      'div',
      { input: change },
      h('code', { title: name }, name),
      text,
      type,
      h('label', {}, list, 'List'),
    );
  }

  return {
    element,
    follow(sql) {
      const names = [...new Set(markers(sql).map(({ name }) => name))].slice(0, MAX_SHOWN);
      if (names.join() !== drawn) fill(element, names.map(row));
      drawn = names.join();
    },
    /** The request's parameters for a part of the text, or the reason why it can have none. */
    of(text, { sql, offset }) {
      const names = markers(text)
        .filter(({ start, end }) => start >= offset && end <= offset + sql.length)
        .map(({ name }) => name);
      const named = names.filter((name) => name.startsWith(':'));
      if (names.length === 0) return {};
      if (named.length > 0 && named.length < names.length)
        return { problem: 'Use either :name or ? as markers, not both.' };
      const blank = names.find((name) => isBlank(valueOf(name)));
      if (blank)
        return { blank, problem: `Give ${blank} a value, or choose NULL or empty string.` };
      const unclear = names.find((name) => hasUnclearItem(valueOf(name)));
      if (unclear)
        return {
          blank: unclear,
          problem: `An item of ${unclear} is empty, or begins or ends with a quote. Items need no quotes. Put one in double quotes if it is empty, or has a comma or a quote.`,
        };
      const json = (name) => toJson(valueOf(name));
      return {
        values:
          named.length > 0
            ? Object.fromEntries(named.map((name) => [name.slice(1), json(name)]))
            : names.map(json),
      };
    },
    focus(name) {
      [...element.querySelectorAll('input')].find((each) => each.name === name)?.focus();
    },
  };
}

/** A forgotten value must not go as an empty string or list: NOT IN of that selects every row. */
const isBlank = ({ type, text, list }) => TYPES[type] && !(list ? text.trim() : text);

/** Nor must a stray comma add an empty string, or a stray quote or those of SQL change an item. */
const hasUnclearItem = ({ type, text, list }) => TYPES[type] && list && items(text).includes(null);

function toJson({ type, text, list }) {
  if (type === 'NULL') return null;
  if (type === 'empty string') return '';
  const typed = (value) => ({ type, value: type === 'STRING' ? value : value.trim() });
  return list ? items(text).map(typed) : typed(text);
}

/**
 * The items between commas, with null for one that is unclear. One in double quotes is taken as it
 * is, with "" for a quote.
 */
function items(text) {
  const parts = `${text},`.matchAll(/\s*"((?:[^"]|"")*)"\s*,|([^,]*),/g);
  return Array.from(parts, ([, quoted, bare]) => {
    if (quoted !== undefined) return quoted.replaceAll('""', '"');
    return /^$|^["']|["']$/.test(bare.trim()) ? null : bare.trim();
  });
}
