// The connect four board. Discs fall behind a frame with holes.

import { CellBoard } from "/static/cells.js";
import { animate, range, svg } from "/static/dom.js";

const PITCH = 100,
  EDGE = 16,
  HOLE = 41;

function disc(side) {
  return svg(
    "g",
    { class: side > 0 ? "red" : "yellow" },
    svg("circle", { r: HOLE + 2, style: { fill: "var(--piece)" } }),
    svg("circle", { r: 28, fill: "#0000000d", stroke: "#0002", "stroke-width": 3 }),
  );
}

function fall(element, height) {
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

export default function createBoard(host, hands, { options: { rows = 6, columns = 7, line = 4 } }) {
  const width = columns * PITCH + 2 * EDGE,
    height = rows * PITCH + 2 * EDGE + 20;
  const centre = (cell) =>
    [cell % columns, Math.floor(cell / columns)].map((n) => EDGE + PITCH * (n + 0.5));
  const upwards = (column) => range(rows).map((n) => (rows - 1 - n) * columns + column);
  const label = (column, marks) => {
    const discs = upwards(column)
      .filter((cell) => marks[cell])
      .map((cell) => (marks[cell] > 0 ? "red" : "yellow"));
    return `Column ${column + 1}, ${discs.length ? `from the bottom ${discs.join(", ")}` : "empty"}`;
  };
  const holes = range(rows * columns)
    .map(centre)
    .map(
      ([x, y]) =>
        `M${x - HOLE} ${y}a${HOLE} ${HOLE} 0 1 0 ${2 * HOLE} 0a${HOLE} ${HOLE} 0 1 0 ${-2 * HOLE} 0`,
    )
    .join("");
  return new CellBoard(host, hands, {
    rows,
    columns,
    line,
    lineColour: "#fff",
    size: [width, height],
    colours: ["red", "yellow"],
    centre,
    areas: range(columns).map((column) => [EDGE + PITCH * column, 4, PITCH, height - 8]),
    target: (column, marks) => upwards(column).find((cell) => !marks[cell]),
    label,
    mark: disc,
    ring: (kind) =>
      kind === "last"
        ? svg("circle", { r: 10, fill: "#fff", stroke: "#0003" })
        : svg("circle", { r: HOLE, "stroke-width": 8 }),
    enter: (element, cell) => fall(element, centre(cell)[1] + HOLE),
    below: svg("rect", { width, height, style: { fill: "var(--page)" } }),
    above: [
      svg("path", {
        d: `M0 0H${width}V${height}H0z${holes}`,
        "fill-rule": "evenodd",
        fill: "#2456b8",
      }),
      svg("path", { d: holes, fill: "none", stroke: "#183d87", "stroke-width": 4 }),
      svg(
        "g",
        { class: "numbers", fill: "#c5d6fa", "font-size": 18 },
        range(columns).map((column) =>
          svg("text", { x: centre(column)[0], y: height - 21 }, column + 1),
        ),
      ),
    ],
  });
}
