// The picture of any model: each variable's values, shrinking and coming back.

const MOST_ROWS = 60;
const MOST_CHIPS = 40;

const chip = (text, kind, gone) =>
  html("span", { class: gone ? "chip gone" : "chip", "data-kind": kind }, text);

const isWhole = (text) => /^-?\d+$/.test(text);

function runsOf(numbers) {
  const runs = [];
  for (const number of numbers) {
    if (runs.at(-1)?.[1] === number - 1n) runs.at(-1)[1] = number;
    else runs.push([number, number]);
  }
  return runs;
}

// What some steps leave of the integers in a range such as "0..1439", as runs of [first, last].
function runsLeft({ name, range }, steps) {
  let runs = [range.split("..").map(BigInt)];
  const cut = (keep) => (runs = runs.flatMap(keep).filter(([first, last]) => first <= last));
  const below = ([first, last], end) => [first, last < end ? last : end - 1n];
  const above = ([first, last], end) => [first > end ? first : end + 1n, last];
  for (const { text, value } of steps) {
    const [relation] = text.slice(name.length + 1).split(" ");
    for (const number of (value.match(/-?\d+/g) ?? []).map(BigInt)) {
      if (relation === "!=" || relation === "not") cut((run) => [below(run, number), above(run, number)]);
      if (relation === "==" || relation === "<=") cut((run) => [below(run, number + 1n)]);
      if (relation === "==" || relation === ">=") cut((run) => [above(run, number - 1n)]);
    }
  }
  return runs;
}

// For a variable with too many values to show each one.
function wideChips(frame, variable, v, kind) {
  const steps = frame.changes.filter((each) => each.variable === v);
  const note = (text) => html("span", { class: "note" }, text);
  if (!variable.range.split("..").every(isWhole)) {
    const fixing = steps.find(({ text }) => text.startsWith(`${variable.name} == `));
    return fixing ? chip(fixing.value, kind || "explore") : [chip(variable.range, kind), steps.map((each) => chip(each.words))];
  }
  const runs = variable.values ? runsOf(frame.domains[v].map(BigInt)) : runsLeft(variable, steps);
  const size = runs.reduce((sum, [first, last]) => sum + last - first + 1n, 0n);
  if (size === 1n) return chip(`${runs[0][0]}`, kind || "explore");
  return [
    runs.slice(0, MOST_CHIPS).map(([first, last]) => chip(first < last ? `${first}..${last}` : `${first}`, kind)),
    runs.length > MOST_CHIPS && note("…"),
    note(variable.hasGaps ? "with gaps" : `${grouped(size)} left`),
  ];
}

function domainChips(frame, variable, v) {
  const { step, gone, domains } = frame;
  const mine = (steps) => steps.filter((each) => each.variable === v);
  const clash = step.clash.find(([each]) => each === v);
  // The prunings need not lead to a solution's value: presolve's own are not recorded.
  const solved = step.kind === "solution" ? step.value[v] : undefined;
  if (solved !== undefined && (domains[v]?.length !== 1 || domains[v][0] !== solved)) return chip(solved, "solution");
  if (!variable.values || (domains[v].length > MOST_CHIPS && domains[v].every(isWhole))) {
    const isTouched = mine([step, ...frame.undone]).length > 0 && step.kind !== "explore";
    return wideChips(frame, variable, v, clash ? "fail" : step.kind === "solution" || isTouched ? step.kind : undefined);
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
