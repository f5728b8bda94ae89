// Shows what a run brought. All of it goes in as text, but for the replay, which is sandboxed.

import { confinedReplay } from "./sandbox.js";

export const $ = (id) => document.getElementById(id);
const VERDICTS = {
  passed: ["Audit passed ✓", "explore"],
  failed: ["Audit failed ✗", "fail"],
  question: ["The audit has a question", "choose"],
  unchecked: ["Not everything was checked", "choose"],
};
let waiting = []; // output that is not yet on the page

export function print(stream, text) {
  if (!waiting.length) setTimeout(flush, 50);
  if (waiting.at(-1)?.stream === stream) waiting.at(-1).text += text;
  else waiting.push({ stream, text });
}

export function flush() {
  for (const { stream, text } of waiting.splice(0)) {
    const textContent = text.replace(/\x1b\[[\d;?]*[A-Za-z]/g, ""); // a terminal's codes for colour
    $("output").append(Object.assign(document.createElement("span"), { className: stream, textContent }));
  }
}

export function clear() {
  waiting = [];
  $("output").textContent = "";
  show({
    audit: { text: "After Run, this says whether every choice was undone." },
    note: "After Run, you can step through the search here.",
  });
}

/** A verdict and its buttons belong to the text that was run. A finding stays, to be mended. */
export function withdraw() {
  for (const button of $("results").querySelectorAll("button")) button.hidden = true;
  if (!$("audit").dataset.kind) return;
  const finding = $("audit").dataset.kind === "fail" ? `Before the edit: ${$("audit-text").textContent}` : "";
  delete $("audit").dataset.kind;
  $("audit-title").textContent = "Audit";
  $("audit-text").textContent = "The program has changed since it was audited. Run it again.";
  Object.assign($("advice"), { hidden: !finding, textContent: finding });
}

function showLine(button, line) {
  Object.assign(button, { hidden: !line, value: line, textContent: `Line ${line}` });
}

export function show({ error, audit, offer, answers = [], log, replay, note }) {
  flush();
  $("error").hidden = !error;
  if (error) {
    $("error-text").textContent = error.text;
    $("traceback").textContent = error.traceback ?? "";
    $("traceback").parentNode.hidden = !error.traceback;
    showLine($("error-line"), error.line);
    Object.assign($("mend"), { hidden: !error.mended, value: error.mended });
  }
  const [title, kind] = VERDICTS[audit.verdict] ?? ["Audit"];
  if (kind) $("audit").dataset.kind = kind;
  else delete $("audit").dataset.kind;
  $("audit-title").textContent = title;
  const [finding, ...advice] = audit.text.split("\n");
  $("audit-text").textContent = finding;
  Object.assign($("advice"), { hidden: !advice.length, textContent: advice.join("\n") });
  showLine($("audit-line"), audit.line);
  Object.assign($("decorate"), { hidden: !offer, value: offer?.source, textContent: offer?.label });
  ["answer-yes", "answer-no"].forEach((id, i) => {
    Object.assign($(id), { hidden: !answers[i], value: answers[i]?.source, textContent: answers[i]?.label });
  });
  $("calls").hidden = !log;
  $("log").textContent = log ?? "";
  $("replay-note").textContent = note ?? "";
  const page = replay ? confinedReplay(replay) : "";
  // A new frame each time, or the Back button would walk through old replays.
  const frame = Object.assign($("replay").cloneNode(), { hidden: !replay, srcdoc: page });
  $("replay").replaceWith(frame);
  $("watch").hidden = $("save").hidden = !replay;
  URL.revokeObjectURL($("save").href);
  // Not as HTML, so that opening it in a tab cannot take it out of its sandbox.
  if (replay) $("save").href = URL.createObjectURL(new Blob([page], { type: "application/octet-stream" }));
}
