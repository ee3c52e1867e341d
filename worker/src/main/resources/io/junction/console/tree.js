// A tree whose branches load when they open. It is one stop for Tab, and the arrow keys move in it.

import { h } from './dom.js';

/**
 * A node is `{id, kind, label, detail}`, and may have `children()`, which gives a promise of nodes,
 * and `activate(event)`, for Enter and a click. The root has only `id` and `children`.
 */
export class Tree {
  #children = new Map();
  #asked = new Set();
  #rows = [];
  #current;
  #root;
  #open;
  #signal;

  /** `open` is the set of the open nodes' ids. The tree changes it, and so may the caller. */
  constructor(label, open, signal) {
    this.#open = open;
    this.#signal = signal;
    this.element = h('ul', {
      class: 'tree',
      role: 'tree',
      'aria-label': label,
      keydown: (event) => this.#press(event),
    });
  }

  /** Loads what is open anew. The old rows stay until then, so that nothing jumps. */
  show(root = this.#root) {
    this.#root = root;
    this.#asked = new Set();
    this.#draw();
  }

  focus() {
    this.#moveTo(this.#rows.find(({ node }) => node.id === this.#current) ?? this.#rows[0]);
  }

  #draw() {
    const focused = this.element.contains(document.activeElement);
    const was = this.#rows.findIndex(({ node }) => node.id === this.#current);
    this.#rows = this.#rowsUnder(this.#root, undefined, 1);
    const current =
      this.#rows.find(({ node }) => node.id === this.#current) ?? this.#rows[was] ?? this.#rows[0];
    this.#current = current?.node.id;
    this.element.replaceChildren(...this.#rows.map((row) => this.#item(row)));
    if (focused) current?.item.focus({ preventScroll: true });
  }

  #rowsUnder(branch, parent, level) {
    if (!this.#asked.has(branch.id)) this.#load(branch);
    const nodes = this.#children.get(branch.id) ?? [note(branch, 'Loading…')];
    return nodes.flatMap((node, i) => {
      const open = Boolean(node.children) && this.#open.has(node.id);
      const row = { node, parent, level, open, position: i + 1, size: nodes.length };
      return open ? [row, ...this.#rowsUnder(node, row, level + 1)] : [row];
    });
  }

  async #load(branch) {
    const asked = this.#asked.add(branch.id);
    const nodes = await branch
      .children()
      .catch((error) => [
        { ...note(branch, `${error.message} Try again.`), activate: () => this.show() },
      ]);
    if (this.#signal.aborted || asked !== this.#asked) return;
    this.#children.set(branch.id, nodes);
    this.#draw();
  }

  #item(row) {
    const { node, level, open, position, size } = row;
    row.item = h(
      'li',
      {
        class: node.kind,
        role: 'treeitem',
        tabindex: node.id === this.#current ? 0 : -1,
        title: [node.label, node.detail].filter(Boolean).join(' '),
        'aria-level': level,
        'aria-posinset': position,
        'aria-setsize': size,
        'aria-expanded': node.children && String(open),
        click: (event) => this.#activate(row, event),
      },
      h('span', {}, node.label),
      node.detail && [' ', h('small', {}, node.detail)],
    );
    return row.item;
  }

  #press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const at = this.#rows.findIndex(({ item }) => item === event.target);
    const row = this.#rows[at];
    if (!row) return;
    const [previous, next] = [this.#rows[at - 1], this.#rows[at + 1]];
    const action = {
      ArrowDown: () => this.#moveTo(next),
      ArrowUp: () => this.#moveTo(previous),
      Home: () => this.#moveTo(this.#rows[0]),
      End: () => this.#moveTo(this.#rows.at(-1)),
      ArrowRight: () => (row.open ? this.#moveTo(next) : this.#setOpen(row, true)),
      ArrowLeft: () => (row.open ? this.#setOpen(row, false) : this.#moveTo(row.parent)),
      Enter: () => this.#activate(row, event),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }

  #activate(row, event) {
    this.#moveTo(row);
    if (!event.shiftKey) this.#setOpen(row, event.type !== 'click' || !row.open);
    row.node.activate?.(event);
  }

  #setOpen({ node }, open) {
    if (!node.children) return;
    if (open) this.#open.add(node.id);
    else this.#open.delete(node.id);
    this.#draw();
  }

  #moveTo(row) {
    if (!row) return;
    this.#current = row.node.id;
    for (const { item } of this.#rows) item.tabIndex = item === row.item ? 0 : -1;
    row.item.focus();
  }
}

/** A row that only says something about its branch. */
export const note = (branch, label) => ({ id: `${branch.id} note`, kind: 'note', label });
