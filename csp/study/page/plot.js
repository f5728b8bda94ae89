// An optimisation so far: for each objective, the best solution's value and the proved bound.

function plotView(panel, timeline, go) {
  const [HEIGHT, MARGIN] = [76, 7];
  const number = (text) => text.split("/").map(Number).reduce((a, b) => a / b); // "7/2" is a fraction
  const series = (scores, goal) => scores
    .map(([at, score]) => ({ at, text: score[goal], value: number(score[goal]) }))
    .filter(({ value }) => Number.isFinite(value));
  const found = timeline.solutions.map((at) => [at, timeline.steps[at].score]).filter(([, score]) => score.length);
  const plots = timeline.goals.map((goal, i) => {
    const [best, bound] = [series(found, i), series(timeline.bounds, i)];
    const sorted = [...best, ...bound].sort((a, b) => a.value - b.value);
    return { goal, best, bound, low: sorted[0], high: sorted.at(-1) };
  });

  function plot({ goal, best, bound, low, high }, position) {
    [best, bound] = [best, bound].map((points) => points.filter(({ at }) => at <= position));
    const gutter = low ? 7 * Math.min(9, Math.max(low.text.length, high.text.length)) + 10 : 0;
    const x = (at) => gutter + ((panel.clientWidth - gutter - MARGIN) * at) / timeline.length;
    const y = (value) => HEIGHT - MARGIN - (HEIGHT - 2 * MARGIN) * (high.value > low.value ? (value - low.value) / (high.value - low.value) : 0.5);
    const stairs = (points, look) => points.length > 0 && svg("path", {
      class: look,
      d: `${points.map(({ at, value }, i) => (i ? `H${x(at)}V${y(value)}` : `M${x(at)} ${y(value)}`)).join("")}H${x(position)}`,
    });
    return [
      html("h2", {}, html("span", { title: goal }, shorten(goal, 90)), html("small", {},
        html("b", { class: "best" }, `best ${best.at(-1)?.text ?? "none yet"}`), " · ",
        html("b", { class: "bound" }, `bound ${bound.at(-1)?.text ?? "none yet"}`))),
      low && svg("svg", { height: HEIGHT, role: "img", "aria-label": "The best value and the bound, step by step" },
        [...new Set([low.value, high.value])].map((value) => [
          svg("path", { class: "rule", d: `M${gutter} ${y(value)}H${x(timeline.length)}` }),
          svg("text", { x: gutter - 6, y: y(value) }, shorten((value === low.value ? low : high).text, 9)),
        ]),
        stairs(bound, "bound"), stairs(best, "best"),
        best.slice(-200).map(({ at, value, text }) =>
          svg("circle", { cx: x(at), cy: y(value), r: 4, "data-position": at }, svg("title", {}, text)))),
    ];
  }

  panel.hidden = !plots.length;
  onTap(panel, go);
  return ({ position }) => panel.replaceChildren(html("div", {}, plots.map((each) => plot(each, position))));
}
