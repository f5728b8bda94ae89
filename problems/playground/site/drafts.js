// What a student has typed, kept in the browser: one draft for each example and each link.

const PREFIX = `unchoose ${new URL(".", import.meta.url).pathname} `;
const unsaved = new Map(); // for a browser that stores nothing, or is full

export function recall(key) {
  try {
    return unsaved.has(key) ? unsaved.get(key) : JSON.parse(localStorage.getItem(PREFIX + key));
  } catch {
    return null;
  }
}

/** Returns whether it will outlast a reload. Null forgets. */
export function keep(key, value) {
  try {
    if (value === null) localStorage.removeItem(PREFIX + key);
    else localStorage.setItem(PREFIX + key, JSON.stringify(value));
    unsaved.delete(key);
    return true;
  } catch {
    unsaved.set(key, value);
    return false;
  }
}
