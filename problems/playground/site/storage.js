// The browser's storage, with this tab's memory behind it for when that is full or blocked.

const PREFIX = `unchoose ${new URL(".", import.meta.url).pathname} `;
const unsaved = new Map();

/** Whether closing this tab would lose something. */
export const hasUnsaved = () => [...unsaved.values()].some((value) => value !== null);

/** What is stored, as other tabs see it. */
export function stored(key, area = "localStorage") {
  try {
    return JSON.parse(window[area].getItem(PREFIX + key));
  } catch {
    return null;
  }
}

/** Returns whether the browser took it. Null forgets. */
export function store(key, value, area = "localStorage") {
  try {
    if (value === null) window[area].removeItem(PREFIX + key);
    else window[area].setItem(PREFIX + key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

export const recall = (key) => (unsaved.has(key) ? unsaved.get(key) : stored(key));

/** Like `store`, but what the browser does not take can be recalled while this tab is open. */
export function keep(key, value) {
  const isStored = store(key, value);
  if (isStored) unsaved.delete(key);
  else unsaved.set(key, value);
  return isStored;
}

/** Everything that can be recalled. */
export function keys() {
  let all = [];
  try {
    all = Object.keys(localStorage);
  } catch {
    // The storage is blocked, so all that there is lies in `unsaved`.
  }
  const ours = all.filter((key) => key.startsWith(PREFIX)).map((key) => key.slice(PREFIX.length));
  return [...new Set([...ours, ...unsaved.keys()])].filter((key) => recall(key) !== null);
}
