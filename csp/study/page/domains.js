// The picture of any model: each variable's values, shrinking and coming back.

const MOST_ROWS = 60;
const MOST_CHIPS = 40;

const chip = (text, kind, gone) =>
  html("span", { class: gone ? "chip gone" : "chip", "data-kind": kind }, text);

function domainChips(frame, variable, v) {
  const { step, gone, domains } = frame;
  const mine = (steps) => steps.filter((each) => each.variable === v);
  if (!variable.values) {
    const said = mine(frame.changes).slice(-3);
    return [chip(variable.range), said.map((each) => chip(each.text, each === step && step.kind))];
  }
  const back = new Set(mine(frame.undone).flatMap((each) => each.removed));
  const going = new Set(step.kind === "prune" && step.variable === v ? step.removed : []);
  const active = step.variable === v && ["choose", "fail"].includes(step.kind);
  const fixed = domains[v].length === 1 && (step.kind === "solution" ? "solution" : "explore");
  const kindOf = (i) => {
    if (gone[v].has(i)) return going.has(i) && "fail";
    return back.has(i) ? "unchoose" : active ? step.kind : fixed;
  };
  let shown = [...variable.values.keys()];
  if (shown.length > MOST_CHIPS) shown = shown.filter((i) => !gone[v].has(i));
  const chips = shown.slice(0, MOST_CHIPS).map((i) => chip(variable.values[i], kindOf(i), gone[v].has(i)));
  const partial = chips.length < variable.values.length;
  return [chips, partial && html("span", { class: "note" }, `${domains[v].length} of ${variable.values.length} left`)];
}

function domainTable(frame, variables) {
  const { step } = frame;
  const first = Math.floor((step.variable ?? frame.node.step.variable ?? 0) / MOST_ROWS) * MOST_ROWS;
  const rows = variables.slice(first, first + MOST_ROWS).map((variable, i) => [
    html("b", { "data-kind": step.variable === first + i && step.kind }, variable.name),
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
