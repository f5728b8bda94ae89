// The model as its constraint graph: the domains on the nodes, and the acting rule lit.

const MOST_ON_NODE = 12; // values; a larger domain is summed up
const MOST_LABELLED = 7; // squares
const NODE_GAP = 7;

function nodeChips(frame, variable, v) {
  const summed = (first, last, note) => [chip(`${first}..${last}`), html("span", { class: "note" }, note)];
  const isSolved = frame.step.kind === "solution";
  if (!variable.values && !isSolved && variable.range.split("..").every(isWhole)) {
    const runs = runsLeft(variable, frame.changes.filter((each) => each.variable === v));
    if (runs.length > 1) return summed(runs[0][0], runs.at(-1)[1], "with gaps");
  }
  if (!variable.values || variable.values.length <= MOST_ON_NODE) return domainChips(frame, variable, v);
  const left = isSolved ? [frame.step.value[v]] : frame.domains[v];
  if (left.length <= 2) return left.map((value) => chip(value, left.length === 1 && "explore"));
  return summed(left[0], left.at(-1), `${left.length} left`);
}

// Stretches places in the unit square to the width. A box that would cover another moves down.
function fitted(places, sizes, width) {
  const room = sizes.reduce((sum, { w, h }) => sum + (w + NODE_GAP) * (h + NODE_GAP), 0);
  const height = Math.max(Math.min(1.2 * width, 75 * sizes.length, 400), (2.1 * room) / width);
  const [widest, tallest] = ["w", "h"].map((side) => Math.max(...sizes.map((size) => size[side])));
  const boxes = places.map(([x, y], i) => (
    { ...sizes[i], x: widest / 2 + x * (width - widest), y: tallest / 2 + y * (height - tallest) }
  ));
  const settled = [];
  for (const box of boxes.toSorted((a, b) => a.y - b.y)) {
    for (const other of settled.toSorted((a, b) => a.y - a.h / 2 - (b.y - b.h / 2))) {
      const [across, down] = [(box.w + other.w) / 2 + NODE_GAP, (box.h + other.h) / 2 + NODE_GAP];
      if (Math.abs(box.x - other.x) < across && Math.abs(box.y - other.y) < down) box.y = other.y + down;
    }
    settled.push(box);
  }
  return boxes;
}

// Returns `draw(frame)`, which draws into `sheet`.
function graphView(sheet, { rules, parts: listed, places }, timeline) {
  const { variables } = timeline;
  const squareCount = places.length - variables.length;
  const nodes = variables.map(({ name, values }) =>
    html("div", { class: values?.length <= MOST_ON_NODE ? "node" : "node summed", title: name },
      html("b", {}, name), html("div", { class: "chips" })));

  const parts = listed.map(([scope, members], p) => {
    const kinds = new Set(members.map((r) => rules[r][1]));
    const kind = ["hard", "soft", "objective"].find((each) => kinds.has(each));
    const title = shorten(members.map((r) => rules[r][0]).join("\n"), 600);
    const ends = scope.length > 2 ? scope.map((v) => [v, variables.length + p]) : scope.length === 2 ? [scope] : [];
    const lines = svg("path", { class: kind }, svg("title", {}, title));
    const label = scope.length > 2 && squareCount <= MOST_LABELLED && html("small", {}, shorten(title, 14));
    const square = scope.length !== 2 && html("div", { class: `square ${kind}`, title }, html("i"), label);
    if (scope.length === 1) nodes[scope[0]].append(square);
    return { scope, members, kind, ends, lines, square };
  });
  const boxes = [...nodes, ...parts.slice(0, squareCount).map((part) => part.square)];
  const litLines = svg("svg");
  const area = html("div", { class: "area" }, svg("svg", {}, parts.map((part) => part.lines)), litLines, boxes);
  const key = [
    parts.some((part) => part.scope.length === 2) && "A line between two variables is a rule on both.",
    parts.some((part) => part.square) && "A square is a rule on the variables that it is joined to.",
    parts.some((part) => part.kind === "soft") && "Soft rules are dashed.",
    parts.some((part) => part.kind === "objective") && "An objective is dotted.",
  ];
  sheet.replaceChildren(area, html("p", { class: "note" }, key.filter(Boolean).join(" ")));

  function fillNodes(frame) {
    nodes.forEach((node, v) => node.children[1].replaceWith(html("div", { class: "chips" }, nodeChips(frame, variables[v], v))));
  }

  // Each node keeps the size that it has at the start, so that nothing moves during the search.
  function arrange(width) {
    fillNodes(timeline.frame(0));
    for (const box of boxes) box.removeAttribute("style");
    const sizes = boxes.map((box) => ({ w: box.offsetWidth + 1, h: box.offsetHeight }));
    const at = fitted(places, sizes, width);
    at.forEach(({ x, y, w, h }, i) => {
      boxes[i].style.cssText = `left: ${x - w / 2}px; top: ${y - h / 2}px; width: ${w}px; height: ${h}px`;
    });
    // A square's lines meet at the square, which stands above its label.
    const point = (i) => `${at[i].x} ${i < nodes.length ? at[i].y : at[i].y - at[i].h / 2 + 6}`;
    for (const { ends, lines } of parts) lines.setAttribute("d", ends.map(([a, b]) => `M${point(a)}L${point(b)}`).join(""));
    area.style.height = `${Math.max(...at.map(({ y, h }) => y + h / 2))}px`;
  }

  let width;
  return (frame) => {
    if (width !== area.clientWidth) arrange((width = area.clientWidth));
    fillNodes(frame);
    const { step } = frame;
    const acting = parts.filter((part) => step.rules?.some((rule) => part.members.includes(rule)));
    const named = step.clash.length ? step.clash.map(([v]) => v) : [step.variable];
    nodes.forEach((node, v) => {
      node.dataset.lit = named.includes(v) ? step.kind : acting.some((part) => part.scope.includes(v)) ? "read" : "";
    });
    for (const part of parts) if (part.square) part.square.dataset.lit = acting.includes(part) ? step.kind : "";
    litLines.dataset.lit = step.kind;
    litLines.replaceChildren(...acting.map((part) => part.lines.cloneNode(true)));
  };
}

// The switch between the table and the graph. Returns `draw(frame)`, for whichever is on.
function sceneSwitch({ graph, opensOnGraph }, timeline, drawTable) {
  if (!graph) return drawTable;
  const sheet = byId("graph");
  const drawGraph = graph.refusal ? null : graphView(sheet, graph, timeline);
  if (graph.refusal) sheet.append(html("p", { class: "refusal" }, graph.refusal));

  function turn(isGraph) {
    byId("as-table").ariaPressed = String(!isGraph);
    byId("as-graph").ariaPressed = String(isGraph);
    sheet.hidden = !isGraph;
    byId("stage").hidden = document.body.classList.toggle("graph", isGraph && drawGraph !== null);
  }
  for (const [id, isGraph] of [["as-table", false], ["as-graph", true]]) {
    byId(id).addEventListener("click", () => {
      turn(isGraph);
      dispatchEvent(new Event("resize")); // the cards change their widths, so all are drawn again
      if (isGraph && graph.needs) parent.postMessage({ needs: graph.needs }, "*"); // for the playground
    });
  }
  byId("switch").hidden = false;
  turn(opensOnGraph || window.name === "graph"); // the playground gives its frame that name
  return (frame) => (byId("stage").hidden ? drawGraph : drawTable)(frame);
}
