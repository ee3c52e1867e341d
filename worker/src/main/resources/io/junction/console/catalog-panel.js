// The catalog beside the editor: schemas, their tables and views, and the columns of those.

import { h } from './dom.js';
import { button, input } from './parts.js';
import { remember, slot } from './session.js';
import { quote } from './sql-text.js';
import { Tree, note } from './tree.js';

const SEARCH_AFTER_MILLIS = 200;

/** The actions are `insert(text)`, `sample(table)`, and `done()`, which takes the focus back. */
export function catalogPanel(catalog, signal, actions) {
  const kept = slot('tree');
  let openDefault = kept.get() === null;
  const open = new Set(kept.get());
  const tree = new Tree('Schemas and tables', open, signal);
  const pages = new Map();
  // Shift+Enter puts any name into the editor.
  const orInsert = (name, usual) => (event) => (event.shiftKey ? actions.insert(name) : usual?.());

  const schemas = {
    id: 'schemas',
    async children() {
      const all = await catalog.schemas();
      const nodes = all.map(schemaNode);
      const usual = nodes[all.findIndex((schema) => schema.is_default)] ?? nodes[0];
      if (openDefault && usual) open.add(usual.id);
      openDefault = false;
      return nodes.length > 0 ? nodes : [note(schemas, 'You may see no schema')];
    },
  };

  function schemaNode(schema) {
    const node = {
      id: `schema ${schema.name}`,
      kind: 'schema',
      label: schema.name,
      activate: orInsert(quote(schema.catalog, schema.schema)),
      children: () => tableNodes(node, { schema: schema.name }, 'No tables yet'),
    };
    return node;
  }

  function found(search) {
    const root = {
      id: `search ${search}`,
      children: () => tableNodes(root, { search }, 'No table matches'),
    };
    return root;
  }

  async function tableNodes(branch, filter, whenNone) {
    const shown = pages.get(branch.id) ?? 1;
    const { tables, more } = await catalog.tables(filter, shown);
    const nodes = tables.map((table) => tableNode(table, filter.search ? table.name : table.table));
    const showMore = () => {
      pages.set(branch.id, shown + 1);
      tree.show();
    };
    if (more) nodes.push({ ...note(branch, 'Show more'), activate: showMore });
    return nodes.length > 0 ? nodes : [note(branch, whenNone)];
  }

  function tableNode(table, label) {
    const node = {
      id: `table ${table.name}`,
      kind: 'table',
      label,
      detail: table.type === 'view' && 'view',
      activate: orInsert(quote(table.catalog, table.schema, table.table), () => {
        if (open.has(node.id)) actions.sample(table);
      }),
      children: async () =>
        (await catalog.columns(table))?.map(({ name, type }) => ({
          id: `${node.id} column ${name}`,
          kind: 'column',
          label: name,
          detail: type,
          activate: () => actions.insert(quote(name)),
        })) ?? [note(node, 'Its columns cannot be shown')],
    };
    return node;
  }

  let timer;
  const search = input('find', null, {
    type: 'search',
    'aria-label': 'Find a table',
    'aria-keyshortcuts': 'Control+K',
    placeholder: 'Find a table (Ctrl+K)',
    input() {
      clearTimeout(timer);
      timer = setTimeout(find, SEARCH_AFTER_MILLIS);
    },
    keydown(event) {
      if (event.key !== 'ArrowDown' && event.key !== 'Enter') return;
      event.preventDefault();
      find();
      tree.focus();
    },
  });

  function find() {
    clearTimeout(timer);
    const text = search.value.trim();
    tree.show(text ? found(text) : schemas);
  }

  function refresh() {
    catalog.clear();
    tree.show();
  }

  const element = h(
    'details',
    {
      class: 'panel catalog',
      open: !matchMedia('(max-width: 820px)').matches,
      keydown: (event) => event.key === 'Escape' && actions.done(),
    },
    h('summary', {}, 'Catalog'),
    h('div', { class: 'find' }, search, button('Refresh', refresh, 'quiet')),
    tree.element,
  );
  const leave = () => {
    clearTimeout(timer);
    if (!openDefault) remember(kept, [...open]);
  };
  addEventListener('pagehide', leave, { signal });
  signal.addEventListener('abort', leave);
  tree.show(schemas);
  return {
    element,
    refresh,
    focus() {
      element.open = true;
      search.focus();
      search.select();
    },
  };
}
