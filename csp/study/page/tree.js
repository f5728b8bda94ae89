// The whole search tree on a canvas, which zooms and pans. Only what is drawn can be clicked.

function treeView(canvas, timeline, nameOf, go) {
  const REACH = 14; // of a click, in pixels
  const pen = canvas.getContext("2d");
  const layout = new Layout(timeline);
  const x = (node) => layout.x(node);
  const y = (node) => layout.y(node.depth);
  let shown;
  let targets = [];

  // Ways to write a choice, the longest first.
  function labels(step, room) {
    const value = valueLabel(step, timeline);
    if (value === step.words) return [shorten(value, Math.max(room, 9))];
    return [`${nameOf(step.variable)}${/^[≠≤≥]/.test(value) ? " " : ": "}${value}`, value];
  }

  function paint(frame = shown) {
    const { width, height } = layout;
    const [across, down] = [width, height].map((length) => Math.round(length * devicePixelRatio));
    if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, width + 1, height + 1);
    Object.assign(pen, { lineJoin: "bevel", textAlign: "center", textBaseline: "middle" });
    const theme = getComputedStyle(canvas);
    const colour = (name) => theme.getPropertyValue(`--${name}`) || theme.color;
    const stroke = (lines, name, lineWidth) => {
      pen.beginPath();
      for (const line of lines) line.forEach((point, i) => (i ? pen.lineTo(...point) : pen.moveTo(...point)));
      Object.assign(pen, { strokeStyle: colour(name), lineWidth }).stroke();
    };
    const at = (node) => [x(node), y(node)];
    const edge = (node) => [at(node.parent), at(node)];

    const { position } = frame;
    const { nodes, folded, threads } = layout.visible(position);
    const stars = layout.stars(frame.solutions);
    const isFruitful = (node) => node.firstSolved <= position;
    stroke(nodes.filter((node) => !isFruitful(node)).map(edge), "faint", 1);
    pen.globalAlpha = 0.6;
    stroke([...nodes.filter(isFruitful), ...threads].map(edge), "solution", 0.8);
    stroke(stars.map((star) => [at(star.node), [star.x, star.y]]), "solution", 0.5);
    pen.globalAlpha = 1;
    const arm = (node) => clamp(layout.room(node) / 3.5, 1.2, 3.5);
    const cross = (node) => [-arm(node), arm(node)].map((lean) =>
      [[x(node) - lean, y(node) - arm(node)], [x(node) + lean, y(node) + arm(node)]]);
    stroke(nodes.filter((node) => node.deadEnd && node.decided <= position).flatMap(cross), "fail", 1.1);
    const wedge = (node) => [[0, 0], [-arm(node), 6], [arm(node), 6], [0, 0]].map(([a, b]) => [x(node) + a, y(node) + b]);
    stroke(folded.map(wedge), "muted", 0.7);
    stroke([[timeline.root, ...frame.path].map(at)], "explore", 2.2);

    pen.font = `11px ${theme.getPropertyValue("--mono")}`;
    for (const node of layout.pitch >= 24 ? nodes : []) {
      const room = Math.floor((layout.room(node) - 3) / 6.7);
      const text = labels(node.step, room).find((each) => each.length <= room);
      if (!text) continue;
      Object.assign(pen, { strokeStyle: colour("well"), lineWidth: 4 }).strokeText(text, x(node), y(node) - 12);
      Object.assign(pen, { fillStyle: colour("ink") }).fillText(text, x(node), y(node) - 12);
    }
    Object.assign(pen, { font: `${layout.lanes > 1 ? 11 : 14}px sans-serif`, fillStyle: colour("solution") });
    for (const star of stars) pen.fillText("★", star.x, star.y);
    pen.beginPath();
    pen.arc(...at(frame.node), 6, 0, 2 * Math.PI);
    Object.assign(pen, { strokeStyle: colour(frame.deadEnd ? "fail" : frame.step.kind), lineWidth: 2 }).stroke();

    const plain = [timeline.root, ...nodes, ...frame.path].map((node) =>
      ({ x: x(node), y: y(node), position: outcome(node, position), node }));
    targets = [stars, plain];
    canvas.classList.toggle("zoomed", layout.zoom > 1);
    byId("wider").disabled = byId("whole").disabled = layout.zoom === 1;
    byId("closer").disabled = layout.zoom === layout.closest;
  }

  function pointedAt([px, py]) {
    const distance = (target) => Math.hypot(target.x - px, target.y - py);
    const nearest = (all, reach) =>
      all.filter((each) => distance(each) <= reach).sort((a, b) => distance(a) - distance(b))[0];
    return nearest(targets[0], Layout.STAR / 2) ?? nearest(targets.flat(), REACH); // stars lie on top
  }

  function magnify(factor, [px, py] = [x(shown.node), y(shown.node)]) {
    layout.magnify(factor, clamp(px, 0, layout.width), clamp(py, 0, layout.height));
    paint();
  }

  const fingers = new Map();
  let travel = 0; // since the press, to tell a drag from a click
  const place = ({ clientX, clientY }) => {
    const { left, top } = canvas.getBoundingClientRect();
    return [clientX - left, clientY - top];
  };
  const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    travel = fingers.size ? Infinity : 0;
    fingers.set(event.pointerId, place(event));
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    const [from, to] = [fingers.get(event.pointerId), place(event)];
    if (!from) {
      const target = pointedAt(to);
      canvas.style.cursor = target ? "pointer" : "";
      canvas.title = target?.node.parent ? labels(target.node.step, Infinity)[0] : "";
      return;
    }
    const other = [...fingers.values()].find((each) => each !== from);
    fingers.set(event.pointerId, to);
    travel += apart(from, to);
    if (other) magnify(apart(to, other) / (apart(from, other) || 1), other);
    else if (travel > TAP) {
      layout.pan(to[0] - from[0], to[1] - from[1]);
      paint();
    }
  });
  canvas.addEventListener("pointerup", (event) => {
    const target = fingers.delete(event.pointerId) && travel <= TAP && pointedAt(place(event));
    if (target) go(target.position);
  });
  canvas.addEventListener("pointercancel", (event) => fingers.delete(event.pointerId));
  canvas.addEventListener("wheel", (event) => {
    const { zoom, left } = layout;
    if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) layout.pan(-event.deltaX, 0);
    else layout.magnify(2 ** clamp(-event.deltaY / (event.deltaMode ? 5 : 200), -1, 1), ...place(event));
    if (zoom !== layout.zoom || left !== layout.left) event.preventDefault(); // or else the page scrolls
    paint();
  }, { passive: false });
  for (const [id, factor] of [["closer", 2], ["wider", 0.5], ["whole", 0]]) {
    byId(id).addEventListener("click", () => magnify(factor));
  }
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => paint());

  return (frame) => {
    const isResized = canvas.clientWidth !== layout.width || canvas.clientHeight !== layout.height;
    layout.fit(canvas.clientWidth, canvas.clientHeight);
    if (isResized || frame.position !== shown?.position) layout.reveal(frame.node);
    paint((shown = frame));
  };
}

// The position that shows best what has come of a choice by now.
function outcome(node, position) {
  return [node.solved, node.decided].find((at) => at <= position) ?? node.start;
}

// A choice without its variable's name, such as "≠3".
function valueLabel(step, { variables }) {
  const name = variables[step.variable]?.name;
  if (!name || !step.text.startsWith(`${name} `)) return step.words;
  const sign = { "==": "", "!=": "≠", "<=": "≤", ">=": "≥" }[step.text.substr(name.length + 1, 2)];
  const isTruth = ["True", "False"].includes(step.value);
  return sign === undefined || isTruth ? step.words.slice(name.length + 1).replace(/^is /, "") : sign + step.value;
}
