// Joins the editor, the drafts, the worker and the results.

import { keep, recall } from "./drafts.js";
import { openEditor } from "./editor.js";
import { linkedText, linkTo } from "./links.js";
import { $, clear, flush, print, show } from "./results.js";

const FROM_LINK = "This code came from a link. Read it first: it runs only when you press Run.";
let settings, editor, worker;
let programs = []; // the examples and the links, each with its title and its first text
let current = null;
let isReady = false;
let job = null; // the run that is under way, or waits for Python

const say = (text) => ($("status").textContent = text);
const notify = (text) => Object.assign($("notice"), { hidden: !text, textContent: text });

function setJob(value) {
  job = value;
  $("run").disabled = job !== null;
  $("stop").disabled = job === null;
}

function startPython(readyText = "Ready. Press Run, or Ctrl+Enter.") {
  worker?.terminate();
  isReady = false;
  $("progress").hidden = false;
  const own = (worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" }));
  const handlers = {
    loading({ share }) {
      if (share === null) $("progress").removeAttribute("value");
      else $("progress").value = share;
      say(share === null ? "Starting Python…" : `Loading Python… ${Math.floor(100 * share)}%`);
    },
    ready() {
      isReady = $("progress").hidden = true;
      if (job) send();
      else say(readyText);
    },
    broken({ text }) {
      own.terminate();
      worker = null;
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
    busy: ({ text }) => say(text),
    output: ({ stream, text }) => print(stream, text),
    done: finish,
  };
  own.onmessage = ({ data }) => own === worker && handlers[data.kind]?.(data);
  own.onerror = (event) => own === worker && handlers.broken({ text: event.message ?? "its worker could not be loaded" });
  own.postMessage({ settings });
}

function run() {
  if (job) return;
  notify("");
  clear();
  editor.unmark();
  setJob({ source: editor.text(), began: null });
  if (isReady) send();
  else if (!worker) startPython();
}

function send() {
  job.began = performance.now();
  say("Running…");
  worker.postMessage({ source: job.source });
}

function finish(report) {
  const isSame = job.source === editor.text();
  show(isSame ? report : { ...report, offer: null });
  const fault = report.error ?? report.audit;
  if (fault.line && isSame) editor.mark(fault.line, fault.text);
  const seconds = ((performance.now() - job.began) / 1000).toFixed(1);
  const ending = report.error ? "Ended with an error" : report.audit.verdict === "failed" ? "Audit failed" : "Finished";
  say(`${ending}${fault.line ? ` at line ${fault.line}` : ""}, after ${seconds} s.`);
  setJob(null);
}

/** Only ending the worker stops every loop, and it needs no special headers from the host. */
function stop() {
  if (isReady) startPython("Stopped. Ready to run again.");
  flush();
  setJob(null);
  say("Stopped.");
}

function choose(title) {
  if (job) stop();
  else if (isReady) say("Ready. Press Run, or Ctrl+Enter.");
  current = programs.find((each) => each.title === title) ?? programs[0];
  keep("current", current.title);
  $("examples").value = current.title;
  editor.open(recall(`draft ${current.title}`) ?? current.code);
  $("reset").disabled = editor.text() === current.code;
  $("link").hidden = true;
  notify(current.isLinked ? FROM_LINK : "");
  clear();
}

function save() {
  const isChanged = editor.text() !== current.code;
  $("reset").disabled = !isChanged;
  $("link").hidden = $("decorate").hidden = true;
  if (!keep(`draft ${current.title}`, isChanged ? editor.text() : null)) {
    notify("This browser does not let the page keep your text. Use Copy link to save it.");
  }
}

/** A link gets a place of its own in the list, so that it replaces nothing the student wrote. */
async function listPrograms() {
  const links = recall("links") ?? [];
  let isDamaged = false;
  const text = await linkedText().catch(() => ((isDamaged = true), null));
  if (text !== null && !links.includes(text)) keep("links", (links.push(text), links));
  const titleOf = (index) => `From a link (${index + 1})`;
  const linked = links.map((code, index) => ({ group: "Links", title: titleOf(index), code, isLinked: true }));
  programs = [...settings.examples, ...linked];
  const groups = new Map();
  for (const { group: label, title } of programs) {
    if (!groups.has(label)) groups.set(label, Object.assign(document.createElement("optgroup"), { label }));
    groups.get(label).append(new Option(title, title));
  }
  $("examples").replaceChildren(...groups.values());
  choose(text === null ? recall("current") : titleOf(links.indexOf(text)));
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
  const here = (address) => new URL(address, import.meta.url).href;
  settings = await (await fetch(here("settings.json"), { cache: "no-cache" })).json();
  editor = await openEditor(here(settings.ace), $("editor"));
  await listPrograms();
  say("Loading Python…");
  startPython();
  editor.onChange(save);
  editor.onRun(run);
  $("run").onclick = run;
  $("stop").onclick = stop;
  $("share").onclick = share;
  $("reset").onclick = () => editor.replace(current.code);
  $("examples").onchange = () => choose($("examples").value);
  $("decorate").onclick = () => (editor.replace($("decorate").value), run());
  for (const id of ["error-line", "audit-line"]) $(id).onclick = () => editor.goTo(Number($(id).value));
  onhashchange = () => location.hash.startsWith("#code=") && listPrograms();
  $("run").disabled = $("share").disabled = false;
} catch (error) {
  $("progress").hidden = true;
  say("Not loaded.");
  notify(`The playground did not start: ${error.message}. Check the network, and reload the page.`);
}
