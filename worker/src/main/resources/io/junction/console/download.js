// Saves a whole result. A plain link could not carry the token.

import { getFile } from './api.js';
import { fill, h } from './dom.js';
import { announce, button, failure, loading } from './parts.js';

const FORMATS = { csv: 'CSV', jsonl: 'JSON Lines', parquet: 'Parquet' };

/** A button for each format. The progress, or what went wrong, shows in `aside`. */
export function downloads({ id, result }, aside, signal) {
  let busy = false;

  async function save(format) {
    if (busy) return;
    busy = true;
    fill(aside, loading('Downloading'));
    try {
      const file = await getFile(`/v1/statements/${id}/result?format=${format}`, signal);
      const name = `result-${id}${result.truncated ? '-truncated' : ''}.${format}`;
      const address = URL.createObjectURL(file);
      h('a', { href: address, download: name }).click();
      // Nothing tells when the browser has taken the file over.
      setTimeout(() => URL.revokeObjectURL(address), 60_000);
      fill(aside);
      announce(`Downloaded ${name}`);
    } catch (error) {
      if (signal.aborted) return;
      fill(
        aside,
        failure(error, () => save(format)),
      );
    }
    busy = false;
  }

  return h(
    'div',
    { class: 'downloads', role: 'group', 'aria-label': 'Download' },
    'Download',
    Object.entries(FORMATS).map(([format, label]) => button(label, () => save(format), 'quiet')),
  );
}
