// The keys of the statements that have not succeeded yet: a file each, so that they outlive a crash.

import { createHash, randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';

/** The calls are synchronous, so two requests for one statement cannot make two keys. */
export class Keys {
  constructor(directory) {
    this.directory = directory;
    fs.mkdirSync(directory, { recursive: true });
  }

  /** The key that this statement already has, or else a new one, on disk before it is returned. */
  keyFor(statement) {
    const file = this.#fileOf(statement);
    if (!fs.existsSync(file)) {
      fs.writeFileSync(`${file}.new`, randomUUID(), { flush: true });
      fs.renameSync(`${file}.new`, file);
    }
    return fs.readFileSync(file, 'utf8');
  }

  /** A late answer must not drop the key of a newer run of the same statement. */
  drop(statement, key) {
    const file = this.#fileOf(statement);
    if (fs.existsSync(file) && fs.readFileSync(file, 'utf8') === key) fs.rmSync(file);
  }

  #fileOf(statement) {
    const name = createHash('sha256').update(JSON.stringify(statement)).digest('hex');
    return path.join(this.directory, name);
  }
}
