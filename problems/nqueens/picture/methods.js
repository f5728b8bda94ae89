// Each method's pseudocode, and a view of what it remembers.

function queensMethod({ html, domains }, n, method) {
  const chip = (text, kind, gone) => html("span", { class: gone ? "chip gone" : "chip", "data-kind": kind }, text);
  const row = (name, hint, chips, layout = "chips") =>
    [html("b", {}, name, hint && html("small", {}, hint)), html("div", { class: layout }, chips)];
  const panel = (rows, note) => html("div", {}, html("div", { class: "rows" }, rows), html("p", { class: "note" }, note));
  const empty = () => html("span", { class: "note" }, "empty");
  const opening = (parameters) => [
    [`def place(${parameters}):`, "start"], ["  if row == n:"], ["    report(); return", "solution"],
  ];

  function scan({ step }, { queens, tried, clashes }) {
    const kindOf = (q) => (q === tried ? "choose" : clashes.some(([from]) => from === q) && "fail");
    const chips = queens.map((q) => chip(q.column, kindOf(q)));
    if (step.kind === "unchoose") chips.push(chip(step.value, "unchoose", true));
    return panel([row("queens", "column by row", chips.length ? chips : empty())],
      "Only the queens themselves. Each new one is compared with every queen above it.");
  }

  function sets({ step, state }, { refused }) {
    const [r, c] = [step.variable, Number(step.value)];
    const moving = ["choose", "fail", "explore", "unchoose"].includes(step.kind);
    const kinds = [["columns", "col", c, `col = ${c}`], ["falling", "row − col", r - c, `${r} − ${c} = ${r - c}`],
      ["rising", "row + col", r + c, `${r} + ${c} = ${r + c}`]];
    const rows = kinds.map(([name, hint, key, sum]) => {
      const members = state[`Sets.${name}`].map(Number);
      const leaving = step.kind === "unchoose" && !refused;
      const chips = [...members, ...(leaving ? [key] : [])].sort((a, b) => a - b).map((member) => {
        const lit = member === key && moving && (leaving || step.kind !== "unchoose");
        return chip(member, lit && step.kind, lit && leaving);
      });
      return row(name, ["choose", "fail", "explore"].includes(step.kind) ? sum : hint, chips.length ? chips : empty(), "chips set");
    });
    return panel(rows, "Along a falling diagonal row − col stays the same, and along a rising one row + col does.");
  }

  function masks({ step, state, ending }, { queens, tried }) {
    const names = ["columns", "falling", "rising"];
    const held = names.map((name) => BigInt(state[`Bitmask.${name}`]));
    const next = queens.length - (tried ? 1 : 0);
    // The loop has cleared the bits below this one, and clears it too as it takes the queen back.
    const cleared = { choose: Number(step.value), unchoose: Number(step.value) + 1 }[step.kind] ?? 0;
    const open = ((1n << BigInt(n)) - (1n << BigInt(cleared))) & ~(held[0] | held[1] | held[2]);
    const free = ending === "all" || ending === "none" ? 0n : open;
    const bits = (mask, kind) => Array.from({ length: n }, (_, c) => {
      const on = (mask >> BigInt(c)) & 1n;
      const taken = kind && step.kind === "choose" && tried.column === c;
      return html("span", { class: on ? "chip on" : "chip off", "data-kind": taken ? "choose" : on ? kind : null }, `${on}`);
    });
    return panel([
      names.map((name, i) => row(name, null, bits(held[i]), "bits")),
      next < n && row("free", null, bits(free, "explore"), "bits"),
    ], `${next < n ? `The masks for row ${next}` : "No row is left"}. Bit 0 is drawn on the left, like column 0, `
      + "so << moves a mask to the right.");
  }

  return {
    scan: { state: scan, code: [...opening("row"),
      ["  for col in range(n):"],
      ["    queens.append(col) # choose", "choose"],
      ["    if not attacked_from_above():", "fail"],
      ["      place(row + 1) # explore", "explore"],
      ["    queens.pop() # un-choose", "unchoose"],
    ] },
    sets: { state: sets, code: [...opening("row"),
      ["  for col in range(n):"],
      ["    queens.append(col) # choose", "choose"], ["    lines = col, row-col, row+col", "choose"],
      ["    if not in_sets(lines):", "fail"],
      ["      add_to_sets(lines) # mark", "explore"], ["      place(row + 1) # explore", "explore"],
      ["      take_from_sets(lines) # unmark", "unchoose", ({ node }) => !node.failed],
      ["    queens.pop() # un-choose", "unchoose"],
    ] },
    bitmask: { state: masks, code: [...opening("row, cols, fall, rise"),
      ["  free = board & ~(cols|fall|rise)", ["start", "explore"], ({ choices }) => choices.length < n],
      ["  while free:", "explore", ({ deadEnd }) => deadEnd],
      ["    bit = free & -free # choose", "choose"],
      ["    place(row + 1, cols|bit, # explore", "explore"],
      ["          (fall|bit) << 1,", "explore"], ["          (rise|bit) >> 1)", "explore"],
      ["    free ^= bit # un-choose", "unchoose"],
    ] },
    global: { state: domains },
  }[method];
}
