// The tic-tac-toe board.

import { CellBoard } from "/static/cells.js";
import { animate, range, svg } from "/static/dom.js";

const SQUARE = 180,
  EDGE = 30,
  SIZE = 3 * SQUARE + 2 * EDGE;

const corner = (cell) => [EDGE + SQUARE * (cell % 3), EDGE + SQUARE * Math.floor(cell / 3)];
const stroke = (colour, width) => ({
  style: { stroke: colour },
  fill: "none",
  "stroke-width": width,
  "stroke-linecap": "round",
});

function mark(side) {
  const pen = { ...stroke("var(--piece)", 17), pathLength: 1, "stroke-dasharray": 1 };
  return side > 0
    ? svg(
        "g",
        { class: "coral" },
        svg("path", { ...pen, d: "M-44-44L44 44" }),
        svg("path", { ...pen, d: "M44-44L-44 44" }),
      )
    : svg("g", { class: "teal" }, svg("circle", { ...pen, r: 50, transform: "rotate(-90)" }));
}

export default function createBoard(host, hands) {
  const lines = [1, 2].map(
    (n) => `M${EDGE + n * SQUARE} ${EDGE}v${3 * SQUARE}M${EDGE} ${EDGE + n * SQUARE}h${3 * SQUARE}`,
  );
  return new CellBoard(host, hands, {
    rows: 3,
    columns: 3,
    line: 3,
    lineColour: "var(--ink)",
    size: [SIZE, SIZE],
    colours: ["coral", "teal"],
    centre: (cell) => corner(cell).map((value) => value + SQUARE / 2),
    areas: range(9).map((cell) => [...corner(cell), SQUARE, SQUARE]),
    target: (action) => action,
    label: (cell, marks) => `Square ${cell + 1}, ${["O", "empty", "X"][marks[cell] + 1]}`,
    mark,
    ring: () => svg("rect", { x: -78, y: -78, width: 156, height: 156, rx: 18, class: "wash" }),
    enter: (element) => animate(element, { strokeDashoffset: [1, 0] }, 220),
    below: [
      svg("rect", { width: SIZE, height: SIZE, style: { fill: "var(--card)" } }),
      svg("path", { d: lines.join(""), ...stroke("var(--edge)", 7) }),
      svg(
        "g",
        { "font-size": 16, opacity: 0.7, style: { fill: "var(--faint)" } },
        range(9).map((cell) =>
          svg("text", { x: corner(cell)[0] + 24, y: corner(cell)[1] + 26 }, cell + 1),
        ),
      ),
    ],
  });
}
