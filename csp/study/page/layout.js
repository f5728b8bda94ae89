// Where the tree's nodes go on the canvas, at any zoom, and which of them there is room to draw.

class Layout {
  static MARGIN = 12;
  static STAR = 11; // the room that a star needs, in pixels
  static NODE = 4; // and a node
  static LEVEL = 34; // the most that zooming puts between two levels

  constructor(timeline) {
    this.timeline = timeline;
    // The leaves that are solutions get half of the width at least, so that their stars keep apart.
    const stars = timeline.solutions.map((at) => timeline.nodes[at]).filter((node) => !node.children.length);
    this.starWidth = Math.max(1, (timeline.leaves - stars.length) / (stars.length || 1));
    const wide = new Set(stars.length > 2 ? stars.map((node) => node.left) : []);
    if (!wide.size) this.starWidth = 1;
    this.before = [0]; // for each leaf, the width of those to its left
    for (let leaf = 0; leaf < timeline.leaves; leaf++) {
      this.before.push(this.before[leaf] + (wide.has(leaf) ? this.starWidth : 1));
    }
    Object.assign(this, { zoom: 1, left: 0, top: 0, width: 0, height: 0 });
  }

  // Keeps the zoom and the scrolling within what there is to see.
  fit(width = this.width, height = this.height) {
    const { MARGIN, STAR, LEVEL } = Layout;
    const depth = Math.max(1, this.timeline.depth);
    const across = Math.max(1, width - 2 * MARGIN) / this.before.at(-1);
    const lanes = (zoom) => clamp(Math.ceil(STAR / (across * zoom * this.starWidth)), 1, 8);
    const foot = this.timeline.solutions.length > 2 ? (lanes(1) - 1) * STAR : 0;
    const down = Math.max(1, height - 2 * MARGIN - foot) / depth;
    this.closest = Math.max(1, 90 / across, LEVEL / down);
    this.zoom = clamp(this.zoom, 1, this.closest);
    this.unit = across * this.zoom;
    this.pitch = Math.min(down * this.zoom, Math.max(down, LEVEL));
    this.lanes = foot ? lanes(this.zoom) : 1;
    this.left = clamp(this.left, 0, (this.unit - across) * this.before.at(-1));
    this.top = clamp(this.top, 0, (this.pitch - down) * depth);
    Object.assign(this, { width, height });
  }

  edge(leaf) { return Layout.MARGIN + this.unit * this.before[leaf] - this.left; }
  room(node) { return this.edge(node.right) - this.edge(node.left); }
  x(node) { return (this.edge(node.left) + this.edge(node.right)) / 2; }
  y(depth) { return Layout.MARGIN + this.pitch * depth - this.top; }

  pan(right, down) {
    this.left -= right;
    this.top -= down;
    this.fit();
  }

  // What is at (x, y) stays there.
  magnify(factor, x, y) {
    const [across, down] = [(x - this.edge(0)) / this.unit, (y - this.y(0)) / this.pitch];
    this.zoom *= factor;
    this.fit();
    this.pan(x - this.edge(0) - across * this.unit, y - this.y(0) - down * this.pitch);
  }

  reveal(node) {
    const off = (at, length) => (at < 6 || at > length - 6 ? length / 2 - at : 0);
    this.pan(off(this.x(node), this.width), off(this.y(node.depth), this.height));
  }

  // The nodes so far that are in view. One whose children would be a blur is folded, and only the
  // ways to its solutions are drawn.
  visible(position) {
    const [nodes, folded, threads] = [[], [], []];
    for (const waiting = [[this.timeline.root, false]]; waiting.length; ) {
      const [parent, isHidden] = waiting.pop();
      const { children } = parent;
      const isTight = parent.parent && children.length > 1 && this.room(parent) < Layout.NODE * children.length;
      if (isTight && !isHidden && children[0].start <= position) folded.push(parent);
      let last = -Infinity;
      for (const node of children) {
        if (node.start > position) break;
        const isOutside = this.edge(node.right) < 0 || this.edge(node.left) > this.width;
        const hide = isHidden || isTight || (this.room(node) < Layout.NODE && this.x(node) - last < Layout.NODE);
        if (!hide) {
          nodes.push(node);
          last = this.x(node);
        } else if (node.firstSolved <= position) threads.push(node);
        else continue;
        if (!isOutside) waiting.push([node, hide]);
      }
    }
    return { nodes, folded, threads };
  }

  // Crowded stars hang at different heights below their nodes. One that would still cover
  // another waits for a closer look.
  stars(count) {
    const lastIn = [];
    return this.timeline.solutions.slice(0, count).flatMap((position, i) => {
      const node = this.timeline.nodes[position];
      const [x, lane] = [this.x(node), i % this.lanes];
      if (x < -9 || x > this.width + 9 || Math.abs(x - lastIn[lane]) < Layout.STAR / 2) return [];
      lastIn[lane] = x;
      return { node, position, x, y: this.y(node.depth) + lane * Layout.STAR };
    });
  }
}
