// The recording as a tree. A frame depends on its position alone, so every way there agrees.
// Position p is the moment after p steps. One more tells how the search ended, if that is known.

class Timeline {
  constructor({ variables, steps, order, state, truncated, ending, goals, bounds }) {
    const distinct = steps.map(([kind, text, variable, value, removed, cause, cells, words, clash, score, rules, why]) => (
      { kind, text, variable, value, removed, cause, words, clash, score, rules, why, state: Object.fromEntries(cells) }
    ));
    Object.assign(this, { variables, truncated, ending, goals });
    this.steps = [{ kind: "start", variable: null, clash: [], score: [] }, ...order.map((index) => distinct[index])];
    this.events = order.length;
    this.length = order.length + Boolean(ending);
    this.bounds = bounds;
    this.closing = order.length; // the un-choices after this one only leave a search that was stopped
    while ((truncated || ending === "stopped") && this.steps[this.closing].kind === "unchoose") this.closing--;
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
      decided: Infinity, failed: false, deadEnd: false, solved: Infinity, firstSolved: Infinity, solutions: 0, size: 0,
      states: [], left: this.leaves, right: 0, deepest: depth,
    };
  }

  link() {
    let node = this.root;
    for (let position = 1; position <= this.events; position++) {
      const { kind, state } = this.steps[position];
      if (kind === "choose") node.children.push((node = this.grow(node, position)));
      this.nodes.push(node);
      if (kind === "choose" || kind === "prune") node.changes.push(position);
      if (Object.keys(state).length) node.states.push(position);
      if (kind === "explore") node.decided = position;
      // After a backjump, a choice that has been explored can still fail.
      if (kind === "fail" && !node.children.length) Object.assign(node, { decided: position, failed: true });
      if (kind === "solution") {
        node.solved = position;
        node.solutions++;
        for (let up = node; up?.firstSolved === Infinity; up = up.parent) up.firstSolved = position;
        this.solutions.push(position);
      }
      if (kind === "unchoose") node = this.close(node, position);
    }
    while (node.parent) node = this.close(node, Infinity); // the search is still under way
    this.root.right = this.leaves ||= 1;
    this.depth = this.root.deepest;
  }

  count() {
    for (let position = 1; position <= this.events; position++) {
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
      // Where the search restarts, it also leaves choices that are no dead ends.
      const isLeft = position > this.closing || this.learns || this.goals.length > 0;
      node.deadEnd = node.failed || (!node.solutions && !isLeft);
    }
    node.right = this.leaves;
    parent.size += node.size + 1;
    parent.solutions += node.solutions;
    parent.deepest = Math.max(parent.deepest, node.deepest);
    return parent;
  }

  // The last frame shows the answer again: the best or last solution, or the conflict that ended it.
  // No one of several solutions is the answer, so then it shows the start.
  lastFrame() {
    const { ending, events } = this;
    const refuted = ending === "none" && this.steps.findLastIndex(({ kind }) => kind === "fail");
    const isFinal = refuted > 0 && this.nodes[refuted].depth <= (this.goals.length > 1 ? 1 : 0);
    const shown = isFinal ? refuted : ending === "all" && this.solutions.length > 1 ? 0 : this.solutions.at(-1) ?? 0;
    const { solutions, best } = this.frame(events);
    return { ...this.frame(shown), position: this.length, solutions, best, ending, finished: !this.truncated };
  }

  frame(position) {
    if (position > this.events) return this.lastFrame();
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
    let lead = position;
    while (this.steps[lead].kind === "unchoose") lead--;
    const solutions = this.counts.solution[position];
    const best = this.steps[this.solutions[solutions - 1]]?.score;
    return {
      position, step, node, path, changes, gone,
      choices: path.map((each) => each.step),
      undone: step.kind === "unchoose" ? node.changes.map((at) => this.steps[at]) : [],
      domains: this.variables.map(({ values }, v) => values?.filter((_, i) => !gone[v].has(i)) ?? null),
      state: this.steps[lastState].state,
      deadEnd: step.kind === "explore" && node.deadEnd && !node.failed,
      solutions,
      best: best?.length ? best : undefined,
      reason: this.steps[lead].kind, // of an un-choose: the step that it goes back from
      finished: position === this.length && !this.truncated,
    };
  }
}
