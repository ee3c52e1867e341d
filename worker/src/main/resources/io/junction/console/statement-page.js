// One operation, by its id.

import { empty, heading, panel } from './parts.js';
import { Runner } from './runner.js';

export function statementPage({ id }, signal) {
  if (!id)
    return [
      heading('Operation'),
      panel(null, empty('No operation is named', 'Choose one in History.')),
    ];
  const runner = new Runner(signal, { withSql: true });
  runner.watch(id);
  return [heading('Operation'), runner.element];
}
