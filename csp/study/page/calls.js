// The picture of a plain function's calls: its boards, its variables, its source and its stack.
// The page's own cards speak of choices and constraints, so this brings cards of its own.

function picture({ stage, data, html }) {
  const { queens } = data;
  const MOST_CALLS = 12;
  const MOST_BOARDS = 2;
  const shown = data.shown.map(([name, text, grid, numbers, ignored, passed]) => (
    { name, text, grid, numbers, ignored, passed }
  ));
  const scenes = data.scenes.map(([kind, heading, words, line, state, call]) => (
    { kind, heading, words: data.words[words], call: data.words[call], line, state: state.map((i) => shown[i]) }
  ));
  const start = { ...scenes[0], kind: "start", heading: "Start", words: "Press Play, or step with the arrow keys" };
  const hasQueen = (grid) => grid?.some((row) => row.includes("Q"));
  const isSquare = (grid) => grid?.length > 0 && grid.length === grid[0].length;
  const isOfQueens = (grid) => isSquare(grid) && new Set(["Q", ...grid.flat()]).size <= 2;
  const withQueens = new Set(shown.filter(({ grid }) => hasQueen(grid) && isOfQueens(grid)).map(({ name }) => name));
  // A list of results or of moves is a table only now and then; a board keeps its shape.
  const shapes = new Map();
  for (const { name, grid } of shown) {
    const shape = grid && grid.length > 1 && grid[0].length > 1 ? `${grid.length} ${grid[0].length}` : null;
    shapes.set(name, shapes.has(name) && shapes.get(name) !== shape ? null : shape);
  }

  const [source, stack] = [html("div", { id: "source" }), html("ol", { id: "stack" })];
  const variables = html("div", { class: "rows", id: "variables" });
  const card = (title, body) => html("section", { class: "card calls" }, html("h2", {}, title), body);
  const stateCard = card("Its state", variables);
  document.getElementById("method").append(card("Your function", source), stateCard);
  const search = document.getElementById("search");
  search.querySelector("h2").firstChild.replaceWith("The tree of calls");
  search.querySelector("h2").classList.add("calls");
  const legend = "★ a call that returns or yields a result, or adds to a list of results or a count";
  search.append(html("p", { class: "note calls" }, legend), html("h2", { class: "calls" }, "Open calls"), stack);
  stack.className = "calls";
  for (const id of ["previous", "next"]) {
    const button = document.getElementById(id);
    for (const name of ["title", "aria-label"]) button.setAttribute(name, button.getAttribute(name).replace("solution", "result"));
  }
  // It outlasts each step, or a screen reader would not announce its changes.
  const said = html("div", { id: "said", role: "status" });
  const below = html("div");
  stage.append(said, below);

  const listings = data.sources.map(({ name, first, lines }) => (lines.length
    ? html("ol", {}, lines.map((text, i) => html("li", { "data-line": first + i }, text)))
    : html("p", { class: "note" }, `Python has not kept the source of ${name}. Run it from a file or a notebook to see it here.`)));
  source.append(...listings);

  function table(rows, kind, before) {
    const box = Math.sqrt(rows.length);
    const hasBoxes = kind === "cells" && isSquare(rows) && box === 3;
    const cells = rows.flatMap((row, r) => row.map((cell, c) => html("span", {
      class: [
        kind === "chess" && (r + c) % 2 && "dark", cell === "Q" && "queen",
        before?.[r]?.[c] !== undefined && before[r][c] !== cell && "changed",
        kind === "cells" && ["0", "."].includes(cell) && "blank",
        hasBoxes && c && c % box === 0 && "left", hasBoxes && r && r % box === 0 && "top",
      ].filter(Boolean).join(" "),
      "data-square": `${r},${c}`,
    }, kind === "chess" ? cell === "Q" && "♛" : cell)));
    const letters = kind === "chess" ? 1 : Math.max(...rows.flat().map((cell) => cell.length));
    return html("div", { class: `squares ${kind}`, style: `--across: ${rows[0].length}; --letters: ${letters}` }, cells);
  }

  function rowsOf(each) {
    if (each && each.name === queens?.name) {
      const all = [...Array(queens.size).keys()];
      return all.map((r) => all.map((c) => (each.numbers[r] === c + queens.first ? "Q" : ".")));
    }
    return each && (shapes.get(each.name) || (withQueens.has(each.name) && isOfQueens(each.grid) && !each.ignored)) && each.grid;
  }

  function boards(scene, earlier) {
    const isChess = (each) => each.name === queens?.name || (withQueens.has(each.name) && isOfQueens(each.grid));
    const drawn = scene.state.filter(rowsOf).sort((a, b) => isChess(b) - isChess(a)).slice(0, MOST_BOARDS);
    return drawn.map((each) => html("figure", { "data-name": each.name },
      table(rowsOf(each), isChess(each) ? "chess" : "cells", rowsOf(earlier.get(each.name))),
      html("figcaption", {}, each.name === queens?.name ? `${each.name}, read as the column of each row's queen` : each.name)));
  }

  function light({ line, kind }) {
    source.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const lit = line && listings[line[0]].querySelector(`[data-line="${line[1]}"]`);
    source.dataset.kind = kind;
    if (!lit) return;
    lit.setAttribute("aria-current", "step");
    source.scrollTop = lit.offsetTop - source.clientHeight / 2;
  }

  function draw({ step, choices }) {
    const at = step.kind === "start" ? -1 : Number(step.value);
    const scene = scenes[at] ?? start;
    const earlier = new Map(scenes[at - 1]?.state.map((each) => [each.name, each]));
    const isFault = scene.kind === "fail";
    const ending = at === scenes.length - 1 && data.ending;
    const isLit = scene.line && data.sources[scene.line[0]].lines.length > 0;
    const where = (isLit && { choose: " from the lit line", unchoose: ", and leaves at the lit line" }[scene.kind]) || "";
    const drawn = boards(scene, earlier);
    const rows = scene.state.map((each) => {
      const { name, ignored, passed } = each;
      const differs = earlier.has(name) && earlier.get(name) !== each;
      const text = each.grid && drawn.some(({ dataset }) => dataset.name === name) ? "as drawn" : each.text;
      // The function may have given the name another value since.
      const note = ignored ? "ignored" : passed && "argument";
      const isFaulty = isFault && data.faulty.includes(name);
      return [
        html("b", { "data-kind": isFaulty && "fail" }, name, note && html("small", {}, note)),
        html("code", { "data-kind": isFaulty ? "fail" : differs && !isFault && "choose" }, text),
      ];
    });
    variables.replaceChildren(...rows.flat());
    // With no board to draw, the variables are the picture.
    stateCard.hidden = !drawn.length;
    if (drawn.length) stateCard.append(variables);
    said.dataset.kind = scene.kind;
    said.ariaLive = document.getElementById("caption").ariaLive; // off while it plays
    said.replaceChildren(html("b", {}, scene.heading), html("p", {}, `${scene.words}${where}${isFault ? "" : "."}`));
    if (ending) said.append(html("div", { id: "ending" }, html("b", {}, ending[0]), html("p", {}, ending[1])));
    below.replaceChildren(html("div", {},
      drawn.length ? drawn : variables,
      isFault && data.advice.map((text) => html("p", { class: "note" }, text))));
    light(scene);

    const open = choices.map(({ value }) => scenes[value].call);
    const hidden = Math.max(0, open.length - MOST_CALLS);
    stack.replaceChildren(...[...(hidden ? [`… ${hidden} more`] : []), ...open.slice(hidden)]
      .map((text, depth) => html("li", { style: `padding-left: ${depth}ch` }, text)));
    if (!open.length) stack.append(html("li", { class: "note" }, "none"));
  }

  return { draw };
}
