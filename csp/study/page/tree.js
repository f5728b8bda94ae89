// The whole search tree on a canvas. A subtree thinner than a pixel is drawn as one stroke.

function treeView(canvas, timeline, go) {
  const MARGIN = 12;
  const pen = canvas.getContext("2d");
  let width, height, shown;
  const perLeaf = () => (width - 2 * MARGIN) / timeline.leaves;
  const x = (node) => MARGIN + (perLeaf() * (node.left + node.right)) / 2;
  const y = (depth) => MARGIN + ((height - 2 * MARGIN) * depth) / Math.max(1, timeline.depth);

  function edges(position) {
    const lines = new Path2D();
    const deadEnds = [];
    const inked = new Set();
    for (const waiting = [timeline.root]; waiting.length; ) {
      const parent = waiting.pop();
      for (const node of parent.children) {
        if (node.start > position) break;
        if (!node.children.length && perLeaf() < 0.1) continue;
        const thin = (node.right - node.left) * perLeaf() < 1 && node.end <= position;
        if (thin) {
          const pixel = `${Math.round(x(node))} ${node.depth} ${node.deepest}`;
          if (inked.has(pixel)) continue;
          inked.add(pixel);
        }
        lines.moveTo(x(parent), y(parent.depth));
        lines.lineTo(x(node), y(node.depth));
        if (thin) lines.lineTo(x(node), y(node.deepest));
        else waiting.push(node);
        if (node.deadEnd && node.decided <= position) deadEnds.push(node);
      }
    }
    return { lines, deadEnds };
  }

  function draw(frame) {
    shown = frame;
    ({ clientWidth: width, clientHeight: height } = canvas);
    const [across, down] = [width, height].map((length) => Math.round(length * devicePixelRatio));
    if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, width + 1, height + 1);
    pen.lineJoin = "bevel";
    const theme = getComputedStyle(canvas);
    const colour = (name) => theme.getPropertyValue(`--${name}`) || theme.color;
    const stroke = (path, name, lineWidth) => {
      Object.assign(pen, { strokeStyle: colour(name), lineWidth }).stroke(path);
    };

    const { lines, deadEnds } = edges(frame.position);
    stroke(lines, "faint", 1 / devicePixelRatio);
    if (perLeaf() >= 1.5) {
      const crosses = new Path2D();
      const arm = clamp(perLeaf() / 3.5, 1.2, 3.5);
      for (const node of deadEnds) {
        for (const lean of [-arm, arm]) {
          crosses.moveTo(x(node) - lean, y(node.depth) - arm);
          crosses.lineTo(x(node) + lean, y(node.depth) + arm);
        }
      }
      stroke(crosses, "fail", Math.min(1.4, arm / 1.6));
    }
    const branch = new Path2D();
    for (const node of [timeline.root, ...frame.path]) branch.lineTo(x(node), y(node.depth));
    stroke(branch, "explore", 2.2);

    const font = `${timeline.solutions.length > 20 ? 8 : 15}px sans-serif`;
    Object.assign(pen, { font, textAlign: "center", textBaseline: "middle", fillStyle: colour("solution") });
    let last = -Infinity;
    for (const at of timeline.solutions.slice(0, frame.solutions)) {
      const node = timeline.nodes[at];
      if (x(node) - last >= 1) pen.fillText("★", (last = x(node)), y(node.depth));
    }
    const ring = new Path2D();
    ring.arc(x(frame.node), y(frame.node.depth), 6, 0, 2 * Math.PI);
    stroke(ring, frame.deadEnd ? "fail" : frame.step.kind, 2);
  }

  canvas.addEventListener("click", ({ offsetX, offsetY }) => {
    const distance = (node) => Math.hypot(x(node) - offsetX, y(node.depth) - offsetY);
    const nearest = timeline.nodes.reduce((best, node) => (distance(node) < distance(best) ? node : best));
    go(outcome(nearest));
  });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => draw(shown));
  return draw;
}

// The position that shows best what came of a choice.
function outcome(node) {
  return [node.solved, node.decided, node.start].find(Number.isFinite);
}
