// Reads a frame as queens on a board, and says what is happening.

function picture(page) {
  const { n, method, learns } = page.data;
  const board = queensBoard(page, n);
  const { code, state } = queensMethod(page, n, method);
  const lines = [...Array(n).keys()];
  const LEARNED = "an earlier failure";
  const place = ({ row, column }) => `row ${row}, column ${column}`;
  const inRows = (words) => words.replace(/q\[(\d+)\] is (not |at most |at least )?/g, (_, row, how) =>
    `row ${row} has ${how === "not " ? "no queen in " : how ?? ""}column `);
  const squareOf = (step) => ({ row: step.variable, column: Number(step.value) });

  function lineBetween(a, b) {
    if (a.row === b.row) return null;
    if (a.column === b.column) return "column";
    if (a.row - a.column === b.row - b.column) return "falling diagonal";
    return a.row + a.column === b.row + b.column ? "rising diagonal" : null;
  }

  function read({ step, choices, domains, deadEnd, node, position }) {
    const queens = choices.map(squareOf);
    const isSettled = position > node.decided; // as after a jump back to her
    const tried = !isSettled && ["choose", "prune", "fail"].includes(step.kind) ? queens.at(-1) : undefined;
    const taken = (row) => queens.some((queen) => queen.row === row);
    for (const row of method === "global" ? lines : []) {
      if (domains[row].length === 1 && !taken(row)) queens.push({ row, column: Number(domains[row][0]), forced: true });
    }
    const attackers = (square) => queens.filter((queen) => lineBetween(queen, square));
    const isBlocked = (square) => (method === "global"
      ? !domains[square.row].includes(`${square.column}`)
      : attackers(square).some((queen) => queen !== tried));
    const blocked = lines.filter((row) => !taken(row) || (method !== "global" && row === tried?.row))
      .flatMap((row) => lines.map((column) => ({ row, column })))
      .filter((square) => isBlocked(square) && !(tried && place(square) === place(tried)));
    const blamed = queens.filter(({ row }) => step.clash.some(([variable]) => variable === row));
    const suspects = step.clash.length ? blamed : queens;
    const isRule = step.kind === "fail" && step.cause !== LEARNED;
    const victim = isRule && suspects.findLast((queen) => suspects.some((other) => lineBetween(other, queen)));
    const lifted = step.kind === "unchoose" ? squareOf(step) : undefined;
    const stuck = deadEnd ? lines.map((column) => ({ row: choices.length, column })) : [];
    return {
      queens, tried, blocked, lifted, blamed,
      refused: lifted && attackers(lifted).length > 0,
      clashes: victim
        ? attackers(victim).map((queen) => [queen, victim])
        : stuck.flatMap((square) => attackers(square).slice(-1).map((queen) => [queen, square])),
      pruned: step.kind === "prune" ? step.removed.map((column) => ({ row: step.variable, column })) : [],
      stuckRow: deadEnd ? choices.length : undefined,
      solved: step.kind === "solution",
    };
  }

  function conflict({ step }, { clashes, tried, blamed }) {
    const left = step.clash.map(([, text]) => inRows(text)).join("; ");
    if (step.cause === LEARNED) return `What was learned from ${LEARNED} rules this out: ${left}.`;
    if (!clashes.length) return `The rule for the ${step.cause} cannot hold here, where ${left}.`;
    const [[attacker, victim]] = clashes;
    const line = lineBetween(attacker, victim);
    const others = clashes.length - 1;
    const more = others ? ` ${others === 1 ? "So does another" : `So do ${others} more`}.` : "";
    const culprit = blamed.find((queen) => lineBetween(queen, victim)) ?? attacker;
    const who = culprit === attacker ? "That" : `The queen at ${place(culprit)}`;
    const rule = method === "global" ? ` ${who} breaks the rule for the ${step.cause}.` : "";
    return victim === tried
      ? `The queen at ${place(attacker)} attacks this square along her ${line}.${more}${rule}`
      : `Row ${victim.row} has only column ${victim.column} left, and the queen at ${place(attacker)} attacks it along her ${line}.${rule}`;
  }

  function explain(frame) {
    const { step } = frame;
    const scene = read(frame);
    const square = squareOf(step);
    switch (step.kind) {
      case "start":
        return "Put one queen in each row, so that no two share a column or a diagonal. Press Play, or step with the arrow keys.";
      case "choose":
        return `Try a queen at ${place(square)}${method === "bitmask" ? ", the lowest free bit not yet tried" : ""}.`;
      case "prune": {
        const left = frame.domains[step.variable];
        const columns = scene.pruned.map((each) => each.column).join(", ");
        const forced = left.length === 1 ? ` Only column ${left[0]} is left, so its queen is forced.` : "";
        const why = step.cause === LEARNED ? `that follows from ${LEARNED}` : `queens cannot share ${step.cause}`;
        return `Row ${step.variable} loses column ${columns}: ${why}.${forced}`;
      }
      case "explore":
        if (frame.deadEnd) return `With a queen at ${place(square)}, every square of row ${scene.stuckRow} is attacked. No bit is free, so there is nothing to try.`;
        return `No queen attacks ${place(square)}, so she stays. ${scene.queens.length < n ? "On to the next row." : "Every row has its queen."}`;
      case "fail":
        return conflict(frame, scene);
      case "solution":
        return `Solution ${frame.solutions}: every row has a queen, and none attacks another.`;
      case "learn":
        return `From now on, ${step.words.includes(";") ? "these cannot all hold" : "this cannot hold"}: ${inRows(step.words)}.`;
      default:
        return `Lift the queen from ${place(square)}. ${learns ? "The board is as it was before she was tried, but what was learned stays." : "All is exactly as it was before she was tried."}`;
    }
  }

  const key = (look, text) => page.html("span", {}, page.html("i", { class: look }), text);
  page.stage.append(page.html("p", { class: "legend" },
    key("trying", "being tried"), key("placed", "placed"), method === "global" && key("forced", "forced"),
    key("attacked", method === "global" ? "pruned" : "attacked"), key("lifted", "lifted")));
  return {
    code, explain,
    name: (row) => `row ${row}`,
    thumbnail: board.thumbnail,
    draw: (frame) => board.draw(read(frame)),
    state: (frame) => state(frame, read(frame)),
  };
}
