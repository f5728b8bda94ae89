// The recording as a tree. A frame depends on its position alone, so every way there agrees.
// Position p is the moment after p steps.

class Timeline {
  constructor({ variables, steps, order, state, truncated }) {
    const distinct = steps.map(([kind, text, variable, value, removed, cause, cells]) => (
      { kind, text, variable, value, removed, cause, state: Object.fromEntries(cells) }
    ));
    this.variables = variables;
    this.truncated = truncated;
    this.steps = [{ kind: "start", variable: null }, ...order.map((index) => distinct[index])];
    this.length = order.length;
    this.learns = distinct.some((step) => step.kind === "learn");
    this.leaves = 0;
    this.root = this.grow(null, 0);
    this.steps[0].state = Object.fromEntries(state);
    this.root.states.push(0);
    this.nodes = [this.root]; // for each position, the choice that its step belongs to
    this.solutions = [];
    this.counts = { choose: [0], unchoose: [0], fail: [0], solution: [0] };
    this.link();
    this.count();
  }

  grow(parent, start) {
    const depth = parent ? parent.depth + 1 : 0;
    return {
      parent, depth, start, end: Infinity, step: this.steps[start], children: [], changes: [],
      decided: Infinity, failed: false, deadEnd: false, solved: Infinity, solutions: 0, size: 0,
      states: [], left: this.leaves, right: 0, deepest: depth,
    };
  }

  link() {
    let node = this.root;
    for (let position = 1; position <= this.length; position++) {
      const { kind, state } = this.steps[position];
      if (kind === "choose") node.children.push((node = this.grow(node, position)));
      this.nodes.push(node);
      if (kind === "choose" || kind === "prune") node.changes.push(position);
      if (Object.keys(state).length) node.states.push(position);
      if (kind === "explore") node.decided = position;
      if (kind === "fail") Object.assign(node, { decided: position, failed: true });
      if (kind === "solution") {
        node.solved = position;
        node.solutions++;
        this.solutions.push(position);
      }
      if (kind === "unchoose") node = this.close(node, position);
    }
    this.root.right = this.leaves ||= 1;
    this.depth = this.root.deepest;
  }

  count() {
    for (let position = 1; position <= this.length; position++) {
      const node = this.nodes[position];
      const kind = node.deadEnd && node.decided === position ? "fail" : this.steps[position].kind;
      for (const [name, sums] of Object.entries(this.counts)) sums.push(sums.at(-1) + (name === kind));
    }
  }

  close(node, position) {
    const { parent } = node;
    node.end = position;
    if (!node.children.length) {
      this.leaves++;
      const cutShort = this.truncated && this.length - position < node.depth;
      node.deadEnd = node.failed || (!node.solutions && !cutShort);
    }
    node.right = this.leaves;
    parent.size += node.size + 1;
    parent.solutions += node.solutions;
    parent.deepest = Math.max(parent.deepest, node.deepest);
    return parent;
  }

  frame(position) {
    const step = this.steps[position];
    const node = this.nodes[position];
    const open = step.kind === "unchoose" ? node.parent : node;
    const path = [];
    for (let each = open; each.parent; each = each.parent) path.push(each);
    path.reverse();

    const changes = [this.root, ...path]
      .flatMap((each) => each.changes.filter((at) => at <= position))
      .map((at) => this.steps[at]);
    const lastState = [this.root, ...path].flatMap((each) => each.states).findLast((at) => at <= position);
    const gone = this.variables.map(() => new Set());
    for (const change of changes) for (const index of change.removed) gone[change.variable].add(index);
    return {
      position, step, node, path, changes, gone,
      choices: path.map((each) => each.step),
      undone: step.kind === "unchoose" ? node.changes.map((at) => this.steps[at]) : [],
      domains: this.variables.map(({ values }, v) => values?.filter((_, i) => !gone[v].has(i)) ?? null),
      state: this.steps[lastState].state,
      deadEnd: step.kind === "explore" && node.deadEnd && !node.failed,
      solutions: this.counts.solution[position],
      finished: position === this.length && !this.truncated,
    };
  }
}
