// The schemas, tables and columns that the caller may see, fetched once until they are cleared.

import { get, withQuery } from './api.js';

const PAGE = 500;
const MAX_NAMESAKES = 10;

export class Catalog {
  #answers = new Map();
  #signal;
  #transaction;

  /** `transaction` gives the id of the open one, whose own tables are then listed too. */
  constructor(signal, transaction) {
    this.#signal = signal;
    this.#transaction = transaction;
  }

  clear() {
    this.#answers = new Map();
  }

  async schemas() {
    return (await this.#get(this.#path('/v1/schemas', {}))).schemas;
  }

  /** So many pages of the tables with this `schema` or `search`, and whether there are more. */
  async tables(filter, pages) {
    let tables = [];
    let next = this.#path('/v1/tables', { ...filter, limit: PAGE });
    for (let page = 0; next && page < pages; page++) {
      const answer = await this.#get(next);
      tables = tables.concat(answer.tables);
      next = answer.next;
    }
    return { tables, more: Boolean(next) };
  }

  /** A listed table's columns, or undefined if the caller may not see them. */
  async columns({ name }) {
    // The search also finds longer names, and the server reads each table that it finds.
    let next = this.#path('/v1/tables', { search: name, columns: true, limit: 1 });
    for (let tried = 0; next && tried < MAX_NAMESAKES; tried++) {
      const answer = await this.#get(next);
      if (answer.tables[0]?.name === name) return answer.tables[0].columns;
      next = answer.next;
    }
    return undefined;
  }

  #path(route, parameters) {
    return withQuery(route, { ...parameters, transaction: this.#transaction() });
  }

  #get(path) {
    const answers = this.#answers;
    if (!answers.has(path)) {
      const answer = get(path, this.#signal);
      answers.set(path, answer);
      answer.catch(() => answers.delete(path));
    }
    return answers.get(path);
  }
}
