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

const TAP = 6; // a press that moves by more pixels is a drag or a scroll

// Follows a tap on anything that has a `data-position`. Not "click": while playing, that element is
// redrawn between the press and the release.
function onTap(element, go) {
  let press;
  element.addEventListener("pointerdown", ({ target, button, screenX, screenY }) => {
    const position = button ? undefined : target.closest("[data-position]")?.dataset.position;
    press = position && { position, screenX, screenY };
  });
  element.addEventListener("pointercancel", () => (press = undefined));
  element.addEventListener("pointerup", ({ screenX, screenY }) => {
    if (press && Math.hypot(screenX - press.screenX, screenY - press.screenY) <= TAP) go(Number(press.position));
    press = undefined;
  });
}
