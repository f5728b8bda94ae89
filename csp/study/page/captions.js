// What happens in a step, in words, and how the search ended.

const VERBS = {
  start: "Start", choose: "↓ Choose", prune: "− Prune", explore: "✓ Explore",
  fail: "× Conflict", learn: "! Learn", solution: "★ Solution", unchoose: "↑ Un-choose",
};
const ENDINGS = {
  all: "All solutions found · the search is over",
  none: "No solution · the search is over",
  optimum: "★ The optimum · the search is over",
  stopped: "Stopped",
};
const MOST_LISTED = 20; // variables of a clash
const RESTART = "a restart";

const counted = (count, thing) => `${grouped(count)} ${thing}${count === 1 ? "" : "s"}`;
const scoreText = (score) => (score.length > 1 ? `(${score.join(", ")})` : score[0]);
const isObjective = (cause) => /^(the objective|objective \d+)$/.test(cause);
// Any other cause is a constraint, whose name may well begin with "the".
const isOfSearch = (cause) => isObjective(cause)
  || /^(the (choice itself|objective's bound|linear relaxation|empty domain of .*)|an (earlier failure|expression's meaning))$/s.test(cause);
const isRestart = ({ step }) => step.kind === "unchoose" && step.cause === RESTART;
const quoted = (cause) => (isOfSearch(cause) ? cause : `“${shorten(cause, 120)}”`);

function listed(parts) {
  const more = parts.length - MOST_LISTED;
  return (more > 1 ? [...parts.slice(0, MOST_LISTED), `and ${more} more`] : parts).join("; ");
}

function conflict({ step, best }) {
  const parts = step.clash.map(([, left]) => left);
  if (parts.length && step.why?.endsWith(`: ${parts.join("; ")}`)) { // the clash is a nogood
    const what = parts.length > 1 ? "these cannot all hold, but all are now forced" : "this cannot hold, but it is now forced";
    return `What was learned from an earlier failure is broken: ${best ? "in a better solution " : ""}${what}: ${parts.join("; ")}.`;
  }
  const values = listed(parts.filter((part) => !step.why?.includes(part)));
  const when = values && ` here, where ${values}`;
  if (step.why && !step.cause.startsWith("a cycle through “")) {
    return `By now ${step.why}. That is impossible${when}.`;
  }
  const beat = best && `the best so far, ${scoreText(best)}`;
  if (step.cause === "the objective's bound") return `Nothing here beats ${beat ?? "the bound"}${values && `: ${values}`}.`;
  if (isObjective(step.cause)) {
    return `No value of ${step.cause} will do${when}.${best ? ` The best so far is ${scoreText(best)}.` : ""}`;
  }
  if (step.cause.startsWith("a cycle through “")) {
    return `The constraints on ${step.cause} cannot all hold: they would push each other's bounds until no value is left.${step.why ? ` In all, ${step.why}.` : ""}${values && ` So far ${values}.`}`;
  }
  if (step.cause === "an earlier failure") return `What was learned from an earlier failure is broken${when}.`;
  if (step.cause === "the choice itself") return `The choice that ${step.words} is already ruled out${values && `: ${values}`}.`;
  if (isOfSearch(step.cause)) return `The search fails on ${step.cause}${when}.`;
  return `The constraint ${quoted(step.cause)} cannot hold${when}.`;
}

function explain(frame, { goals, variables, closing }) {
  const { step, undone, solutions, best, node } = frame;
  const restored = undone.reduce((sum, each) => sum + each.removed.length, 0);
  const back = restored === 1 ? ": 1 value comes back" : restored ? `: ${restored} values come back` : "";
  if (goals.length > 1 && node.depth === 1 && ["choose", "explore", "unchoose"].includes(step.kind)) {
    const kept = node === node.parent.children[0] ? "" : " No earlier objective may get worse.";
    return step.kind === "unchoose" ? `End of ${step.words}.` : `Begin ${step.words}.${kept}`;
  }
  switch (step.kind) {
    case "start":
      return "Nothing is chosen yet. Press Play, or step with the arrow keys.";
    case "choose":
      return `Suppose that ${step.words}.`;
    case "prune":
      if (step.why && step.cause !== "the choice itself") return `${step.words}, because ${step.why}.`;
      return `${step.words}${step.cause ? `, because of ${quoted(step.cause)}` : ""}.`;
    case "explore":
      // At the last step of a stopped search, the solution may only have gone unrecorded.
      if (best && frame.position !== closing && node.solved === Infinity && !node.children.length && variables.length
        && frame.domains.every((values) => values?.length === 1)) {
        return `Every variable has a value, but this does not beat the best so far, ${scoreText(best)}.`;
      }
      if (frame.deadEnd) return `Nothing contradicts the choice that ${step.words}, but there is nothing to try below it.`;
      return `Nothing contradicts the choice that ${step.words} so far, so the search goes on from here.`;
    case "fail":
      return step.cause ? conflict(frame) : `It cannot be that ${step.words}.`;
    case "learn": {
      const parts = step.words.split("; ");
      const where = best ? "In a better solution" : "From now on";
      return `${where}, ${parts.length > 1 ? "these cannot all hold" : "this cannot hold"}: ${parts.join("; ")}.`;
    }
    case "solution": {
      const worth = step.score.length ? ` Its objective is ${scoreText(step.score)}, the best so far.` : "";
      return `Solution ${grouped(solutions)}: every variable has a value, and every constraint holds.${worth}`;
    }
    default:
      if (isRestart(frame)) return `The search restarts from the top, to try another way in. It keeps what it has proved, and takes back the choice that ${step.words}${back}.`;
      return `Take back the choice that ${step.words}, and all that followed from it${back}.`;
  }
}

// `failure` explains the conflict that the last frame shows, if it shows one.
function farewell({ ending, solutions, best, step }, { truncated }, failure) {
  const found = counted(solutions, "solution");
  if (ending === "all") return `Every possibility has been tried or ruled out: ${found} in all${solutions === 1 ? ", shown here" : ""}.`;
  if (ending === "optimum") return `Solution ${grouped(solutions)}, shown here, is the best: it is proved that none beats its objective of ${scoreText(best)}.`;
  if (ending === "none") return `There is no solution. ${step.kind === "fail" ? failure() : "Every choice leads to a dead end."}`;
  const stop = `The ${truncated ? "recording was cut short" : "search was stopped"} after ${found}`;
  if (best) return `${stop}. The best, shown here, has an objective of ${scoreText(best)}; a better one may exist.`;
  return solutions ? `${stop}; there may be more. The last is shown here.` : `${stop}; there may still be some.`;
}

function drawCaption(frame, timeline, custom) {
  const words = () => custom?.(frame) ?? explain(frame, timeline);
  const kind = frame.deadEnd ? "fail" : frame.step.kind;
  // A trace that does not tell how its search ended may have been stopped.
  const last = frame.finished ? " · the recording is over" : "";
  const verb = (frame.deadEnd ? "× Dead end" : isRestart(frame) ? "↻ Restart · un-choose" : VERBS[kind]) + last;
  byId("caption").dataset.kind = { none: "fail", stopped: "learn", all: "explore" }[frame.ending] ?? kind;
  byId("verb").textContent = ENDINGS[frame.ending] ?? verb;
  byId("reason").textContent = frame.ending ? farewell(frame, timeline, words) : words();
}
