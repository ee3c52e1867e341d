// The tables and views of the catalog, as far as the viewer may see them.

import { get, withQuery } from './api.js';
import { h } from './dom.js';
import {
  awaited,
  empty,
  field,
  heading,
  href,
  input,
  linkButton,
  paged,
  panel,
  queryHref,
  searchForm,
  select,
  table,
} from './parts.js';
import { session } from './session.js';
import { tablePage } from './table-page.js';

export function tablesPage(address, signal) {
  const name = address.name?.trim();
  if (name) return tablePage({ ...address, name }, signal);
  if (session.admin) return [heading('Tables'), panel(null, adminFinder())];
  return [
    heading('Tables', linkButton('Import a file', href('import'))),
    panel(null, catalog(address, signal)),
  ];
}

/** The admin sees every ledger entry and no table. */
const adminFinder = () => [
  searchForm(
    'tables',
    field('Workspace', input('workspace', null, { required: true })),
    field('Table', input('name', null, { required: true })),
    h('button', { class: 'primary' }, 'Open'),
  ),
  empty('The admin token sees no catalog', 'Name a table to see the writes to it.'),
];

function catalog({ schema, search, limit }, signal) {
  const filtered = Boolean(schema || search);
  const schemas = select('schema', [['', 'all'], schema && [schema, schema]], schema);
  // The list below reports a failure, and works without the names of the other schemas.
  get('/v1/schemas', signal).then(
    (answer) =>
      schemas.append(
        ...answer.schemas
          .filter(({ name }) => name !== schema)
          .map(({ name }) => h('option', { value: name }, name)),
      ),
    () => {},
  );
  const nothing = filtered
    ? empty('No table matches', 'You see the tables that you own or have a grant on.')
    : empty('No tables yet', 'Import a file, or run CREATE TABLE. Others’ tables need a grant.');
  const path = withQuery('/v1/tables', { schema, search, limit });
  return [
    searchForm(
      'tables',
      field('Name', input('search', search, { type: 'search' })),
      field('Schema', schemas),
      h('button', { class: 'primary' }, 'Filter'),
      filtered && h('a', { href: href('tables') }, 'Clear'),
    ),
    awaited(signal, () => paged(path, signal, { of: 'tables', more: 'Show more', draw, nothing })),
  ];
}

const draw = (tables) =>
  table(
    'Tables and views',
    ['Name', 'Schema', 'Kind', h('span', { class: 'spoken' }, 'Actions')],
    tables.map((found) => [
      h('a', { href: href('tables', { name: found.name }) }, found.table),
      `${found.catalog}.${found.schema}`,
      found.type,
      h('a', { href: queryHref(found.name), 'aria-label': `Query ${found.name}` }, 'Query'),
    ]),
  );
