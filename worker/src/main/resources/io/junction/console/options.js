// The options of a run. They stay in sight, since each changes what a statement does.

import { h } from './dom.js';
import { field, input } from './parts.js';
import { remember, slot } from './session.js';

export function options({ onChange, onPlain }) {
  const kept = slot('options');
  const was = kept.get() ?? {};
  const rows = (name, placeholder, digits, title) =>
    input(name, was[name], {
      placeholder,
      size: 7,
      inputmode: 'numeric',
      pattern: `[0-9]{1,${digits}}`,
      title,
    });
  const namespace = input('namespace', was.namespace, { placeholder: 'default', size: 12 });
  const cap = rows('cap', 'default', 15, 'A write fails if it would change more rows than this');
  const limit = rows('limit', 'none', 9, 'A query’s result is cut at this many rows');
  const zone = input('zone', was.zone, { placeholder: 'UTC', size: 12, list: 'zones' });
  const plain = h('input', {
    type: 'checkbox',
    name: 'plain',
    checked: was.plain,
    change: onPlain,
  });

  function save() {
    const texts = [namespace, cap, limit, zone].map(({ name, value }) => [name, value]);
    remember(kept, { ...Object.fromEntries(texts), plain: plain.checked });
    onChange();
  }

  const number = ({ value }) => (value ? Number(value) : null);
  return {
    element: h(
      'div',
      { class: 'toolbar run-options', role: 'group', 'aria-label': 'Options', input: save },
      field('Namespace', namespace),
      field('Row cap', cap),
      field('Row limit', limit),
      field('Time zone', zone),
      h(
        'datalist',
        { id: 'zones' },
        Intl.supportedValuesOf('timeZone').map((value) => h('option', { value })),
      ),
      h('label', {}, plain, 'Plain text box'),
    ),
    plain: () => plain.checked,
    namespace: () => namespace.value.trim(),
    /** As fields of a request. */
    fields: () => ({
      namespace: namespace.value.trim() || null,
      max_affected_rows: number(cap),
      max_rows: number(limit),
      time_zone: zone.value.trim() || null,
    }),
  };
}
