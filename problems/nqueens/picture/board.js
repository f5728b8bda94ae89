// The chessboard, one unit to a square.

function queensBoard({ stage, svg }, n) {
  const CROWN = "M.27 .69 .17 .33 .37 .51 .5 .25 .63 .51 .83 .33 .73 .69ZM.26 .74h.48v.08H.26Z";
  const PEARLS = [[0.17, 0.3], [0.5, 0.21], [0.83, 0.3]];
  const lines = [...Array(n).keys()];
  const edge = Math.max(n, 4) * 0.05;
  const darkSquares = lines.flatMap((r) => lines.filter((c) => (r + c) % 2).map((c) => `M${c} ${r}h1v1h-1z`)).join("");
  const squares = () => [
    svg("rect", { class: "light", width: n, height: n }),
    svg("path", { class: "dark", d: darkSquares }),
  ];
  // Scaled down, because browsers misplace text whose font is under a pixel.
  const label = (x, y, text) =>
    svg("text", { class: "axis", transform: `translate(${x} ${y}) scale(${Math.min(edge, 1) / 25})` }, text);
  const pieces = svg("g");
  const board = svg("svg", { class: "board", role: "img", viewBox: `${-edge} ${-edge} ${n + edge} ${n + edge}` },
    squares(),
    lines.map((i) => [label(i + 0.5, -edge / 2, i), label(-edge / 2, i + 0.5, i)]),
    pieces);
  stage.append(board);

  const at = ({ row, column }, ...children) => svg("g", { transform: `translate(${column} ${row})` }, children);
  const outline = (square, look) =>
    at(square, svg("rect", { class: `outline ${look}`, x: 0.04, y: 0.04, width: 0.92, height: 0.92, rx: 0.08 }));
  const queen = (square, look) => at(square,
    svg("g", { class: `queen ${look}`, "data-square": `${square.row},${square.column}` },
      svg("path", { d: CROWN }), PEARLS.map(([cx, cy]) => svg("circle", { cx, cy, r: 0.055 }))));
  const badge = (square, look, d) => at(square,
    svg("g", { class: `badge ${look}` }, svg("circle", { cx: 0.82, cy: 0.8, r: 0.15 }), svg("path", { d })));
  const ray = ([from, to]) => svg("line", {
    class: "ray", x1: from.column + 0.5, y1: from.row + 0.5, x2: to.column + 0.5, y2: to.row + 0.5,
  });

  function draw({ queens, tried, lifted, blocked, clashes, blamed, pruned, stuckRow, solved }) {
    const dots = blocked.map(({ row, column }) => `M${column + 0.5} ${row + 0.5}h0`).join("");
    const clashing = new Set([...clashes.flat(), ...blamed]);
    const lookOf = (each) => {
      if (clashing.has(each)) return each === clashes[0]?.[1] ? "refused" : "attacker";
      return each === tried ? "trying" : each.forced && !solved ? "forced" : "placed";
    };
    board.ariaLabel = `Queens at ${queens.map((q) => `row ${q.row} column ${q.column}`).join(", ") || "no square"}`;
    pieces.replaceChildren(svg("g", {},
      stuckRow !== undefined && svg("rect", { class: "stuck", y: stuckRow, width: n, height: 1 }),
      svg("path", { class: "attacked", d: dots }),
      pruned.map((square) => at(square, svg("path", { class: "pruned", d: "M.33 .33l.34 .34m0-.34-.34 .34" }))),
      svg("g", { class: stuckRow === undefined ? "rays" : "rays many" }, clashes.map(ray)),
      tried && outline(tried, "trying"),
      queens.map((each) => queen(each, lookOf(each))),
      [...clashing].map((each) => badge(each, "refused", "M.76 .74l.12 .12m0-.12-.12 .12")),
      lifted && [
        outline(lifted, "lifted"), queen(lifted, "lifted"),
        badge(lifted, "lifted", "M.82 .88v-.16m-.07 .07 .07-.07 .07 .07"),
      ],
      solved && n > 0 && svg("rect", { class: "solved", x: 0.03, y: 0.03, width: n - 0.06, height: n - 0.06 })));
  }

  const thumbnail = (columns) => svg("svg", { class: "thumbnail", viewBox: `0 0 ${n} ${n}` }, squares(),
    svg("path", { class: "spots", d: columns.map((c, r) => `M${Number(c) + 0.5} ${r + 0.5}h0`).join("") }));
  return { draw, thumbnail };
}
