// The picture of any model: each variable's values, shrinking and coming back.

const MOST_ROWS = 60;
const MOST_CHIPS = 40;

const chip = (text, kind, gone) =>
  html("span", { class: gone ? "chip gone" : "chip", "data-kind": kind }, text);

function domainChips(frame, variable, v) {
  const { step, gone, domains } = frame;
  const mine = (steps) => steps.filter((each) => each.variable === v);
  const clash = step.clash.find(([each]) => each === v);
  // The prunings need not lead to a solution's value: presolve's own are not recorded.
  const solved = step.kind === "solution" ? step.value[v] : undefined;
  if (solved !== undefined && (domains[v]?.length !== 1 || domains[v][0] !== solved)) return chip(solved, "solution");
  if (!variable.values) {
    if (clash) return chip(clash[1], "fail");
    const said = mine(frame.changes).slice(-3);
    return [chip(variable.range), said.map((each) => chip(each.words, each === step && step.kind))];
  }
  const back = new Set(mine(frame.undone).flatMap((each) => each.removed));
  const going = new Set(step.kind === "prune" && step.variable === v ? step.removed : []);
  const active = step.variable === v && ["choose", "fail"].includes(step.kind);
  const fixed = domains[v].length === 1 && (step.kind === "solution" ? "solution" : "explore");
  const kindOf = (i) => {
    if (gone[v].has(i)) return going.has(i) && "fail";
    if (clash) return "fail";
    return back.has(i) ? "unchoose" : active ? (step.clash.length ? "choose" : step.kind) : fixed;
  };
  let shown = [...variable.values.keys()];
  if (shown.length > MOST_CHIPS) shown = shown.filter((i) => !gone[v].has(i));
  const chips = shown.slice(0, MOST_CHIPS).map((i) => chip(variable.values[i], kindOf(i), gone[v].has(i)));
  const partial = chips.length < variable.values.length;
  return [chips, partial && html("span", { class: "note" }, `${domains[v].length} of ${variable.values.length} left`)];
}

function domainTable(frame, variables) {
  const { step } = frame;
  const first = Math.floor((step.clash[0]?.[0] ?? step.variable ?? frame.node.step.variable ?? 0) / MOST_ROWS) * MOST_ROWS;
  const isNamed = (v) => (step.clash.length ? step.clash.some(([each]) => each === v) : step.variable === v);
  const rows = variables.slice(first, first + MOST_ROWS).map((variable, i) => [
    html("b", { "data-kind": isNamed(first + i) && step.kind }, variable.name),
    html("div", { class: "chips" }, domainChips(frame, variable, first + i)),
  ]);
  const note = `Variables ${first + 1} to ${first + rows.length} of ${grouped(variables.length)}`;
  return html("div", {},
    html("div", { class: "rows" }, rows),
    rows.length < variables.length && html("p", { class: "note" }, note));
}

function drawDomains(stage, frame, variables) {
  const scrolled = stage.querySelector(".rows")?.scrollTop ?? 0;
  stage.replaceChildren(domainTable(frame, variables));
  const rows = stage.querySelector(".rows");
  rows.scrollTop = scrolled;
  const active = rows.querySelector("b[data-kind]")?.getBoundingClientRect();
  const box = rows.getBoundingClientRect();
  if (active && (active.top < box.top || active.bottom > box.bottom)) {
    rows.scrollTop += active.top - box.top - box.height / 2;
  }
}
