// The counters, the cells and the list of solutions.

function drawCounters({ position }, { counts, events }) {
  const names = { choose: "chosen", unchoose: "un-chosen", fail: "dead ends", solution: "solutions" };
  byId("counters").replaceChildren(...Object.entries(names).map(([kind, name]) =>
    html("div", { "data-kind": kind }, html("dt", {}, name), html("dd", {}, grouped(counts[kind][Math.min(position, events)])))));
}

// The choices in force, and the reversible cells of the model's own propagators.
function memory({ state, choices }) {
  const recent = choices.slice(-30).map((choice) => choice.words);
  const rows = [["choices", choices.length > 30 ? ["…", ...recent] : recent], ...Object.entries(state)];
  return html("div", { class: "rows" }, rows.map(([name, held]) => [
    html("b", {}, name),
    html("div", { class: "chips" },
      held.length ? [held].flat().map((each) => chip(each)) : html("span", { class: "note" }, "none")),
  ]));
}

function solutionsView(strip, timeline, thumbnail, go) {
  const PAGE = 100; // each page overlaps its neighbours by one, which leads on to them
  const all = timeline.solutions;
  const isWhole = timeline.ending && timeline.ending !== "stopped";
  let page, current;
  return ({ position, solutions }) => {
    const wanted = Math.floor(Math.max(0, solutions - 1) / PAGE);
    const first = Math.max(0, wanted * PAGE - 1);
    if (page !== wanted) {
      page = wanted;
      strip.replaceChildren(...all.slice(first, (page + 1) * PAGE + 1).map((at, i) => {
        const number = grouped(first + i + 1);
        const { value, score } = timeline.steps[at];
        const button = html("button", { "aria-label": `Solution ${number}` },
          thumbnail?.(value), number, score.length > 0 && html("small", {}, scoreText(score)));
        button.addEventListener("click", () => go(at));
        return button;
      }));
    }
    [...strip.children].forEach((button, i) => {
      button.className = first + i < solutions ? "reached" : "";
      button.ariaCurrent = all[first + i] === position ? "true" : null;
    });
    const latest = strip.children[solutions - 1 - first];
    if (latest !== current) {
      current = latest;
      const left = latest?.offsetLeft ?? 0;
      const hidden = left < strip.scrollLeft || left > strip.scrollLeft + strip.clientWidth - 70;
      if (hidden) strip.scrollLeft = left - strip.clientWidth / 2;
    }
    byId("tally").textContent = all.length
      ? timeline.ending === "stopped" ? `${grouped(solutions)} so far; the search is stopped at ${grouped(all.length)}`
        : `${grouped(solutions)} of ${grouped(all.length)}${isWhole ? (solutions < all.length ? " so far" : "") : " recorded"} · click to jump`
      : `none ${isWhole ? "is found" : "was recorded"}`;
  };
}
