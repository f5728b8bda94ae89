// Joins the editor, the drafts, the worker and the results.

import * as drafts from "./drafts.js";
import { openEditor } from "./editor.js";
import { linkedText, linkTo } from "./links.js";
import { launch } from "./python.js";
import { $, clear, flush, print, show, withdraw } from "./results.js";
import { hasUnsaved } from "./storage.js";

const FROM_LINK = "This code came from a link. Read it first: it runs only when you press Run.";
const READY = "Ready. Press Run, or Ctrl+Enter.";
let settings, editor, python;
let current = null; // the program in the editor
let hasRunLink = false; // in the Python that is running now
let isReady = false;
let isRunWanted = false; // by Ctrl+Enter, before the editor was there
let replayed = null; // the program whose replay is shown
let job = null; // the run that is under way, or waits for Python

const say = (text) => ($("status").textContent = text);
const notify = (text) => Object.assign($("notice"), { hidden: !text, textContent: text });

function setJob(value) {
  job = value;
  $("run").disabled = job !== null;
  $("stop").disabled = job === null;
}

function startPython(readyText = READY, wanted = null) {
  python?.end();
  isReady = hasRunLink = false;
  $("progress").hidden = false;
  const handlers = {
    loading({ share }) {
      if (share === null) $("progress").removeAttribute("value");
      else $("progress").value = share;
      const then = job ? " Your program runs next." : "";
      say((share === null ? "Starting Python…" : `Loading Python… ${Math.floor(100 * share)}%`) + then);
    },
    ready() {
      isReady = $("progress").hidden = true;
      if (job) send();
      else say(readyText);
    },
    broken({ text }) {
      python.end();
      python = null;
      isReady = false;
      $("progress").hidden = true;
      setJob(null);
      say("Python is not loaded.");
      notify(`Python did not start: ${text}. Check the network, and press Run to try again.`);
    },
    crashed({ text }) {
      // A browser's stack can end before Python's limit. Python then prints where it was.
      flush();
      const line = Number($("output").textContent.match(/your_program\.py", line (\d+) in/)?.[1]);
      const why = /call stack|recursion/i.test(text)
        ? "The recursion went too deep for this browser. Does it always reach a base case?"
        : `Python crashed, and is starting again: ${text}`;
      finish({ error: { text: why, line }, audit: { text: "The run did not reach its end." } });
      startPython();
    },
    needs({ name }) {
      // An import cannot wait for a download, so the program starts again in a Python that has it.
      clear();
      startPython(readyText, name);
      say(`Loading ${name}…`);
    },
    busy: ({ text }) => say(text),
    output: ({ stream, text }) => print(stream, text),
    done: finish,
  };
  python = launch(settings, handlers, wanted);
}

function run() {
  if (job) return;
  notify("");
  clear();
  editor.unmark();
  setJob({ source: editor.text(), began: null });
  if (isReady) send();
  else if (!python) startPython();
}

function send() {
  job.began = performance.now();
  say("Running…");
  hasRunLink ||= current.isLinked;
  python.run(job.source);
}

function finish(report) {
  const isSame = job.source === editor.text();
  show(report);
  replayed = job.source;
  if (job.isForGraph && report.replay) $("replay").onload = watch;
  const fault = report.error ?? (report.audit.verdict === "failed" ? report.audit : {});
  if (fault.line && isSame) editor.mark(fault.line, fault.text);
  const seconds = ((performance.now() - job.began) / 1000).toFixed(1);
  const ending = report.error ? "Ended with an error" : report.audit.verdict === "failed" ? "Audit failed" : "Finished";
  say(`${ending}${fault.line ? ` at line ${fault.line}` : ""}, after ${seconds} s.`);
  setJob(null);
  if (!isSame) noteEdit();
}

function noteEdit() {
  $("link").hidden = true;
  withdraw();
  if (isReady && !job) say(READY);
}

/** Wherever the focus is, and ahead of the editor's own keys. */
function runOnShortcut(event) {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  event.stopPropagation();
  if (current) run();
  else isRunWanted = true;
}

/** A replay asks for the library that lays out its graph, and the program runs again with it. */
function loadForGraph({ source, data }) {
  const frame = $("replay");
  const isClicked = source === frame.contentWindow && navigator.userActivation.isActive;
  if (!isClicked || data?.needs !== "networkx" || job) return;
  frame.name = "graph"; // later replays open on their graphs
  startPython(READY, data.needs);
  if (replayed !== editor.text()) return void ($("replay-note").textContent = "Press Run to draw the graph.");
  run();
  job.isForGraph = true;
  $("replay-note").textContent = "Loading networkx, which lays out the graph. Your program then runs again.";
}

function watch(event) {
  event.preventDefault();
  $("replay").contentWindow.focus(); // so that the arrow keys step
  $("replay").scrollIntoView();
}

/** Only ending the worker stops every loop, and it needs no special headers from the host. */
function stop() {
  if (isReady) startPython("Stopped. Ready to run again.");
  flush();
  setJob(null);
  say("Stopped.");
}

/** Shows the list as it is now, since other tabs add to it too. */
function listPrograms() {
  const programs = drafts.programs(settings.examples);
  if (!programs.some((each) => each.title === current.title)) programs.push(current);
  const groups = new Map();
  for (const { group: label, title } of programs) {
    if (!groups.has(label)) groups.set(label, Object.assign(document.createElement("optgroup"), { label }));
    groups.get(label).append(new Option(title, title));
  }
  $("examples").replaceChildren(...groups.values());
  $("examples").value = current.title;
  $("unsaved").hidden = !hasUnsaved();
}

function choose(title) {
  if (job) stop();
  else if (hasRunLink) startPython(); // or what the link's code left in Python could see this text
  else if (isReady) say(READY);
  const programs = drafts.programs(settings.examples);
  current = programs.find((each) => each.title === title) ?? programs[0];
  editor.open(drafts.open(current));
  $("reset").disabled = editor.text() === current.code;
  $("link").hidden = true;
  notify(current.isLinked ? FROM_LINK : "");
  listPrograms();
  clear();
}

function save() {
  $("reset").disabled = editor.text() === current.code;
  const place = drafts.save(current, editor.text());
  $("unsaved").hidden = !hasUnsaved();
  if (place === current) return;
  notify(`Another tab changed “${current.title}”. Both texts are kept, and this one is now “${place.title}”.`);
  current = place;
  listPrograms();
}

/** Another tab may have written over the text that this one shows. */
function followOtherTabs() {
  if (editor.text() !== current.code) save();
  listPrograms();
}

function reset() {
  const text = editor.text();
  editor.replace(current.code); // first, since that makes room for the copy in a full storage
  const copy = drafts.setAside(current, text);
  if (copy) notify(`Your text is kept in the list, as “${copy.title}”. Ctrl+Z also brings it back.`);
  listPrograms();
}

/** A link gets a place of its own in the list, so that it replaces nothing the student wrote. */
async function followLink() {
  let isDamaged = false;
  const text = await linkedText().catch(() => ((isDamaged = true), null));
  if (text !== null) choose(drafts.addLink(text).title);
  else if (current === null) choose(drafts.lastOpened());
  if (isDamaged) notify("This link is damaged or was cut short, so its code cannot be shown.");
}

async function share() {
  Object.assign($("link"), { value: await linkTo(editor.text()), hidden: false }).select();
  try {
    await navigator.clipboard.writeText($("link").value);
    say("The link is copied.");
  } catch {
    say("Copy the link from the box above the code."); // there is no clipboard over plain http
  }
}

try {
  clear();
  addEventListener("keydown", runOnShortcut, { capture: true });
  settings = await (await fetch(new URL("settings.json", import.meta.url), { cache: "no-cache" })).json();
  editor = await openEditor(settings.ace, $("editor"));
  await followLink();
  say("Loading Python…");
  startPython();
  editor.onChange(save);
  editor.onChange(noteEdit);
  $("watch").onclick = watch;
  $("mend").onclick = () => (editor.replace($("mend").value), run());
  $("run").onclick = run;
  $("stop").onclick = stop;
  $("share").onclick = share;
  $("reset").onclick = reset;
  $("examples").onchange = () => choose($("examples").value);
  for (const id of ["decorate", "answer-yes", "answer-no"]) $(id).onclick = () => (editor.replace($(id).value), run());
  for (const id of ["error-line", "audit-line"]) $(id).onclick = () => editor.goTo(Number($(id).value));
  onhashchange = () => location.hash.startsWith("#code=") && followLink();
  onmessage = loadForGraph;
  onstorage = onpageshow = followOtherTabs;
  onbeforeunload = (event) => {
    if (hasUnsaved()) event.preventDefault(); // the browser then asks before it leaves the page
  };
  $("run").disabled = $("share").disabled = false;
  if (isRunWanted && !current.isLinked) run(); // nobody has had the chance to read a link's code
} catch (error) {
  $("progress").hidden = true;
  say("Not loaded.");
  notify(`The playground did not start: ${error.message}. Check the network, and reload the page.`);
}
