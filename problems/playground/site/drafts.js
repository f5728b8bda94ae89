// What a student has typed: a draft for each example and each link, and copies of such drafts.
// Only editing replaces a text. Where anything else would, the text becomes a copy in the list.
//
// A program is an entry of the list: its `group`, its `title`, and its first text as `code`.

import { keep, keys, recall, store, stored } from "./storage.js";

const DRAFT = "draft ";
const COPIES = "Your copies";
const seen = new Map(); // each stored draft as this tab last read or wrote it

const keyOf = (program) => DRAFT + program.title;
const originalTitle = (title) => title.replace(/ \(copy \d+\)$/, "");
const linked = (code, index) => ({ group: "Links", title: `From a link (${index + 1})`, code, isLinked: true });
const titles = () => keys().filter((key) => key.startsWith(DRAFT)).map((key) => key.slice(DRAFT.length));

/** A draft whose example or link is no longer there is listed among the copies. */
export function programs(examples) {
  const originals = [...examples, ...(recall("links") ?? []).map(linked)];
  const find = (title) => originals.find((each) => each.title === title);
  const copies = titles().filter((title) => !find(title));
  copies.sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  return [...originals, ...copies.map((title) => ({ code: "", ...find(originalTitle(title)), group: COPIES, title }))];
}

export function addLink(code) {
  const links = recall("links") ?? [];
  if (links.includes(code)) return linked(code, links.indexOf(code));
  const program = linked(code, links.length);
  // A full storage may have taken the draft of an earlier link, and not that link itself.
  if (setAside(program, recall(keyOf(program)) ?? "")) keep(keyOf(program), null);
  keep("links", [...links, code]);
  return program;
}

/** The title that this tab had before a reload, or else the last that any tab opened. */
export const lastOpened = () => stored("current", "sessionStorage") ?? stored("current");

/** Gives the program's text. */
export function open(program) {
  for (const area of ["sessionStorage", "localStorage"]) store("current", program.title, area);
  const key = keyOf(program);
  if (recall(key) === stored(key)) seen.set(key, stored(key));
  return recall(key) ?? program.code;
}

/** Returns the program that now holds the text: a copy, if another tab has changed this one. */
export function save(program, text) {
  const key = keyOf(program);
  const draft = text === program.code || (program.group === COPIES && !text.trim()) ? null : text;
  if (stored(key) === draft || stored(key) === seen.get(key)) {
    if (keep(key, draft)) seen.set(key, draft);
    return program;
  }
  const copy = setAside(program, text);
  if (copy === null) return program;
  open(copy);
  return copy;
}

/** Returns a copy of the program that holds the text, or null if the text is not worth one. */
export function setAside(program, text) {
  if (text === program.code || !text.trim()) return null;
  for (let number = 1; ; number++) {
    const copy = { ...program, group: COPIES, title: `${originalTitle(program.title)} (copy ${number})` };
    const key = keyOf(copy);
    const isFree = (recall(key) ?? stored(key) ?? text) === text;
    if (isFree && copy.title !== program.title) {
      seen.set(key, keep(key, text) ? text : stored(key));
      return copy;
    }
  }
}
