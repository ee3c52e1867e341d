// Builds the page. Strings only ever become text nodes, so no value can turn into markup.

/** An element. An attribute that is a function listens to that event; null and false are left out. */
export function h(tag, attributes, ...children) {
  return build(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes, ...children) {
  return build(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

/** Replaces the children. If one had the focus, its successor gets it, or else the parent. */
export function fill(parent, ...children) {
  const focused = parent.contains(document.activeElement) ? document.activeElement : null;
  parent.replaceChildren(...present(children));
  if (focused && !focused.isConnected) {
    const successor = [...parent.querySelectorAll(focused.localName)].find(
      (element) => nameOf(element) === nameOf(focused),
    );
    if (!successor) parent.tabIndex = -1;
    (successor ?? parent).focus({ preventScroll: true });
  }
  return parent;
}

const nameOf = (element) =>
  element.getAttribute('href') || element.name || element.ariaLabel || element.textContent;

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element.addEventListener(name, value);
    else if (value != null && value !== false)
      element.setAttribute(name, value === true ? '' : value);
  }
  element.append(...present(children));
  return element;
}
