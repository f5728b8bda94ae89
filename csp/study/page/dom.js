// Making elements. Strings become text nodes and never markup, whatever a model calls things.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== null && value !== false) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) element.append(child);
  return element;
}

const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS(byId("branch").namespaceURI, tag), attributes, children);

const byId = (id) => document.getElementById(id);
const grouped = new Intl.NumberFormat("en").format;
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const shorten = (text, room) => (text.length > room ? `${text.slice(0, room - 1)}…` : text);
