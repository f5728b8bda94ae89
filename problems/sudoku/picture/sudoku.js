// The grid with its pencil marks, one unit to a cell. Variables run along the rows.

function picture({ stage, data, variables, html, svg }) {
  const { size, height, width } = data;
  const name = (v) => `r${Math.floor(v / size) + 1}c${(v % size) + 1}`;
  const place = (v) => `row ${Math.floor(v / size) + 1}, column ${(v % size) + 1}`;
  const rules = (across, down) => Array.from({ length: size + 1 }, (_, i) =>
    (i % across ? "" : `M${i} 0v${size}`) + (i % down ? "" : `M0 ${i}h${size}`)).join("");
  const cells = variables.map((_, v) => svg("g", { transform: `translate(${v % size} ${Math.floor(v / size)})` }));
  const drawn = [];
  const shade = svg("rect", { class: "unit" });
  stage.append(
    svg("svg", { class: "sudoku", role: "img", "aria-label": "The grid", viewBox: `-.04 -.04 ${size + 0.08} ${size + 0.08}` },
      shade, cells,
      svg("path", { class: "rule", d: rules(1, 1) }),
      svg("path", { class: "rule box", d: rules(width, height) })),
    html("p", { class: "note" }, "Bold: a clue. Underlined: a guess. Green: deduced. Small: still possible."));

  const says = ({ text }) => text.match(/ (==|!=|<=|>=) (\d+)$/)?.slice(1) ?? [];
  const phrase = (step) => {
    const [relation, number] = says(step);
    return `${{ "==": "is", "!=": "is not", "<=": "is at most", ">=": "is at least" }[relation]} ${number}`;
  };
  const removedBy = (step) => step.removed.map((i) => variables[step.variable].values[i]);

  function unitBox(cause) {
    const [kind, number] = (cause ?? "").split(" ");
    const i = number - 1;
    const perBand = size / width;
    return {
      row: [0, i, size, 1], column: [i, 0, 1, size],
      box: [(i % perBand) * width, Math.floor(i / perBand) * height, width, height],
    }[kind] ?? [0, 0, 0, 0];
  }

  function cell({ values, look, lit, struck }) {
    // Scaled down, because browsers misplace text whose font is under a pixel.
    const digit = (value, style, x, y, tall) =>
      svg("text", { class: style, "font-size": 20, transform: `translate(${x} ${y}) scale(${tall / 20})` }, value);
    const mark = (value, style) => digit(value, style,
      0.05 + (0.9 * (((value - 1) % width) + 0.5)) / width,
      0.05 + (0.9 * (Math.floor((value - 1) / width) + 0.5)) / height,
      (size > 9 ? 0.65 : 0.8) / Math.max(width, 3));
    return svg("g", { class: lit === "fail" && "clash" },
      lit && svg("rect", { "data-kind": lit, x: 0.04, y: 0.04, width: 0.92, height: 0.92, rx: 0.06 }),
      values.length === 1
        ? digit(values[0], look, 0.5, 0.5, 0.6)
        : values.map((value) => mark(value, "mark")),
      look === "guess" && svg("path", { class: "underline", d: "M.3 .84h.4" }),
      struck.map((value) => mark(value, "struck")));
  }

  function draw({ step, domains, choices }) {
    const guessed = new Set(choices.filter((each) => says(each)[0] === "==").map((each) => each.variable));
    unitBox(step.cause).forEach((value, i) => shade.setAttribute(["x", "y", "width", "height"][i], value));
    shade.dataset.kind = step.kind;
    domains.forEach((values, v) => {
      const look = variables[v].values.length === 1 ? "clue" : guessed.has(v) ? "guess" : "deduced";
      const clashes = step.clash.some(([each]) => each === v);
      const lit = clashes ? "fail" : step.variable === v && (step.kind === "fail" ? "choose" : step.kind);
      const wanted = { values, look, lit, struck: lit === "prune" ? removedBy(step) : [] };
      if (drawn[v] !== (drawn[v] = JSON.stringify(wanted))) cells[v].replaceChildren(cell(wanted));
    });
  }

  function explain({ step, domains }) {
    const where = place(step.variable);
    switch (step.kind) {
      case "start":
        return "Every row, column and box needs each number once. The solver rubs out what cannot be, and guesses only when it must.";
      case "choose":
        return `Deduction alone goes no further. Suppose that ${where} ${phrase(step)}.`;
      case "prune": {
        const left = domains[step.variable];
        const rest = left.length === 1 ? ` Only ${left[0]} is left.` : "";
        return `The rest of ${step.cause} rules out ${removedBy(step).join(", ")} at ${where}.${rest}`;
      }
      case "explore":
        return `Nothing contradicts the guess that ${where} ${phrase(step)} so far.`;
      case "fail": {
        const cells = step.clash.map(([v]) => name(v)).join(", ");
        const left = [...new Set(step.clash.flatMap(([v]) => domains[v]))].sort((a, b) => a - b);
        const why = left.length === 1 ? `${cells.replace(", ", " and ")} are both ${left[0]}`
          : `the ${step.clash.length} cells ${cells} have only ${left.join(", ")} among them`;
        return `The cells of ${step.cause} cannot all be different: ${why}.`;
      }
      case "unchoose":
        return `Take back the guess that ${where} ${phrase(step)}, and all that followed from it.`;
      default:
        return undefined;
    }
  }

  function state({ choices, domains }) {
    const open = domains.filter((values) => values.length > 1);
    const row = (label, texts) => [html("b", {}, label),
      html("div", { class: "chips" }, texts.map((text) => html("span", { class: "chip" }, text)))];
    return html("div", { class: "rows" },
      row("open cells", [open.length]),
      row("pencil marks", [open.flat().length]),
      row("guesses", choices.length ? choices.map((each) => `${name(each.variable)} ${phrase(each)}`) : ["none"]));
  }

  return { draw, explain, state, name };
}
