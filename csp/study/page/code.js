// The pseudocode. Each line is [text, the kind of step that lights it, and perhaps a condition].

function defaultCode({ learns, goals }) {
  const isStage = ({ node }) => goals.length > 1 && node.depth === 1;
  const atRoot = (frame) => !frame.node.parent || isStage(frame);
  const below = (frame) => !atRoot(frame);
  const after = (...kinds) => (frame) => below(frame) && !isRestart(frame) && kinds.includes(frame.reason);
  const report = goals.length ? "report(); demand_better()" : "report()";
  const stages = goals.length > 1 ? [
    ["for goal in objectives:"],
    ["  aim_at(goal)", "choose", isStage],
    ["  solve()", "explore", isStage],
    ["  keep_its_best()", "unchoose", isStage],
  ] : [];
  if (learns) {
    return [...stages,
      ["def solve():", "start"],
      ["  while True:"],
      ["    ok = propagate()", "prune"],
      ["    if not ok: # conflict", "fail"],
      ["      keep(analyse()) # learn", "learn"],
      ["      jump_back() # un-choose", "unchoose", after("learn", "fail")],
      ["    else: # explore", "explore", below],
      ["      if all variables are fixed:"],
      [`        ${report}`, "solution"],
      ["        back_up() # un-choose", "unchoose", after("solution")],
      ["      else: apply(branch()) # choose", "choose", below],
      ["    if due: restart()", "unchoose", isRestart],
      ["    if told to: give_up_branch()", "unchoose", after("choose", "prune", "explore")],
    ];
  }
  return [...stages,
    ["def solve():", "start"],
    ["  ok = propagate()", "prune", atRoot],
    ["  if not ok: return # conflict", "fail", atRoot],
    ["  search()"],
    ["def search():"],
    ["  if all variables are fixed:"],
    [`    ${report}; return`, "solution"],
    ["  for choice in branch():"],
    ["    apply(choice) # choose", "choose", below],
    ["    ok = propagate()", "prune", below],
    ["    if not ok: pass # conflict", "fail", below],
    ["    else: search() # explore", "explore", below],
    ["    undo(choice) # un-choose", "unchoose", below],
  ];
}

function drawCode(frame, code) {
  byId("code").replaceChildren(...code.map(([line, kind, applies = () => true]) => {
    const [text, comment] = line.split(" # ");
    const lit = !frame.ending && [kind].flat().includes(frame.step.kind) && applies(frame);
    return html("li", { "data-kind": lit ? frame.step.kind : [kind].flat().at(-1), "aria-current": lit && "step" }, text, comment && html("i", {}, `# ${comment}`));
  }));
}
