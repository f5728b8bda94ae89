// The tree close up: each choice on the current branch, among the alternatives tried so far.

function branchView(drawing, timeline, nameOf, go) {
  const LEVELS = clamp(timeline.depth, 1, 9);
  const PITCH = LEVELS > 6 ? 36 : 44;
  const LETTER = 7.3;
  const longest = timeline.variables.reduce((most, _, v) => Math.max(most, nameOf(v).length), 1);
  const gutter = Math.min(longest, 11) * LETTER + 8;
  drawing.setAttribute("height", LEVELS * PITCH);

  function look(node, frame) {
    const mark = node.solutions ? "★" : node.deadEnd ? "×" : "▲";
    if (node === frame.node) {
      const known = frame.deadEnd || ["fail", "solution", "unchoose"].includes(frame.step.kind)
        || (frame.step.kind === "learn" && node.failed);
      return [frame.deadEnd ? "fail" : frame.step.kind, frame.step.kind === "fail" ? "×" : known ? mark : ""];
    }
    if (frame.path.includes(node)) return ["explore", ""];
    return [node.solutions ? "solution" : node.deadEnd ? "fail" : "start", mark];
  }

  function draw(frame) {
    const room = Math.max(60, drawing.clientWidth - gutter); // a hidden page has no width
    const most = Math.max(2, Math.floor(room / 30));
    const branch = frame.step.kind === "unchoose" ? [...frame.path, frame.node] : frame.path;
    const edges = [];
    const pills = [];
    let above = gutter + room / 2;
    branch.slice(-LEVELS).forEach((current, level) => {
      // After a backjump or a restart, a node's later choices may be about another variable.
      const all = current.parent.children.filter((node) => node.step.variable === current.step.variable);
      const first = Math.max(0, all.indexOf(current) + 1 - most);
      const slot = room / Math.min(all.length, most);
      const y = (level + 1) * PITCH - 12;
      const from = above;
      const { variable } = current.step;
      if (variable !== null) pills.push(svg("text", { class: "name", x: 0, y }, shorten(nameOf(variable), 11)));
      all.slice(first, all.indexOf(current) + 1).forEach((node, i) => {
        const x = gutter + (i + 0.5) * slot;
        const [kind, mark] = look(node, frame);
        const open = node === current ? "open" : "";
        const text = shorten(valueLabel(node.step, timeline), Math.max(2, Math.floor((slot - 6) / LETTER) - mark.length)) + mark;
        const width = Math.min(slot - 3, Math.max(28, text.length * LETTER + 12));
        const [top, bottom] = [level ? y - PITCH + 10 : 4, y - 10];
        const middle = (top + bottom) / 2;
        const d = `M${from} ${top}C${from} ${middle} ${x} ${middle} ${x} ${bottom}`;
        edges.push(svg("path", { class: `edge ${open}`, d }));
        pills.push(svg("g", { class: open, "data-kind": kind, "data-position": outcome(node, frame.position) },
          svg("title", {}, `${node.step.words}: ${grouped(node.size)} choices below it`),
          svg("rect", { x: x - width / 2, y: y - 10, width, height: 20, rx: 7 }),
          svg("text", { x, y }, text)));
        above = x;
      });
    });
    if (branch.length) pills.push(svg("circle", { cx: gutter + room / 2, cy: 4, r: 4 }));
    else pills.push(svg("text", { x: "50%", y: 24 }, "No choice is open."));
    drawing.replaceChildren(...edges, ...pills);
  }

  onTap(drawing, go);
  return draw;
}
