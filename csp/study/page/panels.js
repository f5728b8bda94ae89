// The caption, the counters, the pseudocode, the cells and the list of solutions.

const VERBS = {
  start: "Start", choose: "↓ Choose", prune: "− Prune", explore: "✓ Explore",
  fail: "× Conflict", learn: "! Learn", solution: "★ Solution", unchoose: "↑ Un-choose",
};

const CODE = [
  ["def search():", "start"],
  ["  if all variables are fixed:"],
  ["    report(); return", "solution"],
  ["  for choice in branch():"],
  ["    apply(choice) # choose", "choose"],
  ["    ok = propagate()", "prune"],
  ["    if ok:", "fail"],
  ["      search() # explore", "explore"],
  ["    undo(choice) # un-choose", "unchoose"],
];

const LEARNING_CODE = [
  ["while True:", "start"],
  ["  if not propagate():", "prune"],
  ["    nogood = analyse(conflict)", "fail"],
  ["    keep(nogood) # learn", "learn"],
  ["    jump_back(nogood) # un-choose", "unchoose"],
  ["  elif all variables are fixed:"],
  ["    report(); back_up()", "solution"],
  ["  else:"],
  ["    choice = branch() # explore", "explore"],
  ["    apply(choice) # choose", "choose"],
];

function explain({ step, undone, solutions, finished }) {
  const restored = undone.reduce((sum, each) => sum + each.removed.length, 0);
  const back = restored === 1 ? ": 1 value comes back" : restored ? `: ${restored} values come back` : "";
  return {
    start: finished
      ? "The constraints contradict each other before any choice is made."
      : "Nothing is chosen yet. Press Play, or step with the arrow keys.",
    choose: `Try ${step.text}.`,
    prune: `${step.text}, because of ${step.cause}.`,
    explore: `Nothing contradicts ${step.text} so far, so the search goes on from here.`,
    fail: `${step.text} cannot hold, because of ${step.cause}.`,
    learn: `A conflict has shown: ${step.text}. The search keeps that, and jumps back.`,
    solution: `Solution ${grouped(solutions)}: every variable has a value, and every constraint holds.`,
    unchoose: `Take back ${step.text} and all that followed from it${back}.`,
  }[step.kind];
}

function drawCaption(frame, words) {
  const kind = frame.deadEnd ? "fail" : frame.step.kind;
  const ending = frame.finished ? " · the search is over" : "";
  byId("caption").dataset.kind = kind;
  byId("verb").textContent = (frame.deadEnd ? "× Dead end" : VERBS[kind]) + ending;
  byId("reason").textContent = words ?? explain(frame);
}

function drawCounters({ position }, { counts }) {
  const names = { choose: "chosen", unchoose: "un-chosen", fail: "dead ends", solution: "solutions" };
  byId("counters").replaceChildren(...Object.entries(names).map(([kind, name]) =>
    html("div", { "data-kind": kind }, html("dt", {}, name), html("dd", {}, grouped(counts[kind][position])))));
}

function drawCode(frame, code) {
  byId("code").replaceChildren(...code.map(([line, kind, applies = () => true]) => {
    const [text, comment] = line.split(" # ");
    const lit = kind === frame.step.kind && applies(frame);
    return html("li", { "data-kind": kind, "aria-current": lit && "step" }, text, comment && html("i", {}, `# ${comment}`));
  }));
}

// The choices in force, and the reversible cells of the model's own propagators.
function memory({ state, choices }) {
  const recent = choices.slice(-30).map((choice) => choice.text);
  const rows = [["choices", choices.length > 30 ? ["…", ...recent] : recent], ...Object.entries(state)];
  return html("div", { class: "rows" }, rows.map(([name, held]) => [
    html("b", {}, name),
    html("div", { class: "chips" },
      held.length ? [held].flat().map((each) => chip(each)) : html("span", { class: "note" }, "none")),
  ]));
}

function solutionsView(strip, timeline, thumbnail, go) {
  const PAGE = 100; // each page overlaps its neighbours by one, which leads on to them
  const all = timeline.solutions;
  let page, current;
  return ({ position, solutions }) => {
    const wanted = Math.floor(Math.max(0, solutions - 1) / PAGE);
    const first = Math.max(0, wanted * PAGE - 1);
    if (page !== wanted) {
      page = wanted;
      strip.replaceChildren(...all.slice(first, (page + 1) * PAGE + 1).map((at, i) => {
        const number = grouped(first + i + 1);
        const button = html("button", { "aria-label": `Solution ${number}` },
          thumbnail?.(timeline.steps[at].value), number);
        button.addEventListener("click", () => go(at));
        return button;
      }));
    }
    [...strip.children].forEach((button, i) => {
      button.className = first + i < solutions ? "reached" : "";
      button.ariaCurrent = all[first + i] === position ? "true" : null;
    });
    const latest = strip.children[solutions - 1 - first];
    if (latest !== current) {
      current = latest;
      const left = latest?.offsetLeft ?? 0;
      const hidden = left < strip.scrollLeft || left > strip.scrollLeft + strip.clientWidth - 70;
      if (hidden) strip.scrollLeft = left - strip.clientWidth / 2;
    }
    byId("tally").textContent = all.length
      ? `${grouped(solutions)} of ${grouped(all.length)} so far · click to jump`
      : `none ${timeline.truncated ? "was recorded" : "is found"}`;
  };
}
