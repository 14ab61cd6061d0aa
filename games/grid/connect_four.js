// The connect four board. Discs fall behind a frame with holes.

import { CellBoard } from "/static/cells.js";
import { animate, range, svg } from "/static/dom.js";

const ROWS = 6,
  COLUMNS = 7,
  PITCH = 100,
  EDGE = 16,
  HOLE = 41;
const WIDTH = COLUMNS * PITCH + 2 * EDGE,
  HEIGHT = ROWS * PITCH + 2 * EDGE + 20;

const centre = (cell) =>
  [cell % COLUMNS, Math.floor(cell / COLUMNS)].map((n) => EDGE + PITCH * (n + 0.5));
const upwards = (column) => range(ROWS).map((n) => (ROWS - 1 - n) * COLUMNS + column);

function disc(side) {
  return svg(
    "g",
    { class: side > 0 ? "red" : "yellow" },
    svg("circle", { r: HOLE + 2, style: { fill: "var(--piece)" } }),
    svg("circle", { r: 28, fill: "#0000000d", stroke: "#0002", "stroke-width": 3 }),
  );
}

function fall(element, cell) {
  const height = centre(cell)[1] + HOLE;
  return animate(
    element,
    [
      { transform: `translateY(${-height}px)`, easing: "cubic-bezier(.5, 0, 1, .7)" },
      { transform: "none", offset: 0.72, easing: "ease-out" },
      { transform: "translateY(-12px)", offset: 0.86, easing: "ease-in" },
      { transform: "none" },
    ],
    16 * Math.sqrt(height),
    "linear",
  );
}

function label(column, marks) {
  const discs = upwards(column)
    .filter((cell) => marks[cell])
    .map((cell) => (marks[cell] > 0 ? "red" : "yellow"));
  return `Column ${column + 1}, ${discs.length ? `from the bottom ${discs.join(", ")}` : "empty"}`;
}

export default function createBoard(host, hands) {
  const holes = range(ROWS * COLUMNS)
    .map(centre)
    .map(
      ([x, y]) =>
        `M${x - HOLE} ${y}a${HOLE} ${HOLE} 0 1 0 ${2 * HOLE} 0a${HOLE} ${HOLE} 0 1 0 ${-2 * HOLE} 0`,
    )
    .join("");
  return new CellBoard(host, hands, {
    rows: ROWS,
    columns: COLUMNS,
    line: 4,
    lineColour: "#fff",
    size: [WIDTH, HEIGHT],
    colours: ["red", "yellow"],
    centre,
    areas: range(COLUMNS).map((column) => [EDGE + PITCH * column, 4, PITCH, HEIGHT - 8]),
    target: (column, marks) => upwards(column).find((cell) => !marks[cell]),
    label,
    mark: disc,
    ring: (kind) =>
      kind === "last"
        ? svg("circle", { r: 10, fill: "#fff", stroke: "#0003" })
        : svg("circle", { r: HOLE, "stroke-width": 8 }),
    enter: fall,
    below: svg("rect", { width: WIDTH, height: HEIGHT, style: { fill: "var(--page)" } }),
    above: [
      svg("path", {
        d: `M0 0H${WIDTH}V${HEIGHT}H0z${holes}`,
        "fill-rule": "evenodd",
        fill: "#2456b8",
      }),
      svg("path", { d: holes, fill: "none", stroke: "#183d87", "stroke-width": 4 }),
      svg(
        "g",
        { class: "numbers", fill: "#c5d6fa", "font-size": 18 },
        range(COLUMNS).map((column) =>
          svg("text", { x: centre(column)[0], y: HEIGHT - 21 }, column + 1),
        ),
      ),
    ],
  });
}
