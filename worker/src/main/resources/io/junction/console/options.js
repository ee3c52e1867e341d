// The options of a run. They stay in sight, since each changes what a statement does.

import { h } from './dom.js';
import { field, input } from './parts.js';
import { remember, slot } from './session.js';

export function options({ onChange, onPlain }) {
  const kept = slot('options');
  const was = kept.get() ?? {};
  const rows = (name, placeholder, digits) =>
    input(name, was[name], {
      placeholder,
      size: 8,
      inputmode: 'numeric',
      pattern: `[0-9]{1,${digits}}`,
      title: 'A whole number of rows',
    });
  const namespace = input('namespace', was.namespace, { placeholder: 'default', size: 14 });
  const cap = rows('cap', 'default', 15);
  const limit = rows('limit', 'none', 9);
  const zone = input('zone', was.zone, { placeholder: 'UTC', size: 14, list: 'zones' });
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
      field('Row cap for writes', cap),
      field('Row limit for queries', limit),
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
