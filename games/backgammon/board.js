// The backgammon board. The person's home is at the bottom right. Cells are as in rules.py.

import { CheckerBoard } from "/static/checkers.js";
import { range, svg } from "/static/dom.js";

const WIDTH = 890,
  HEIGHT = 716,
  MIDDLE = HEIGHT / 2;
const LEFT = 18,
  TOP = 30,
  POINT = 60,
  RADIUS = 28,
  STACK = 5;
const BAR = LEFT + 6 * POINT,
  RIGHT = BAR + POINT,
  TRAY = RIGHT + 6 * POINT + 15,
  DEPTH = MIDDLE - TOP;

// Measures in from the top edge of the field, or from the bottom.
const inward = (upper, distance) => (upper ? TOP + distance : HEIGHT - TOP - distance);

// Tall stacks overlap, to stay on their point.
const along = (n, count, room) => 2 * RADIUS * n * Math.min(1, (room - 1) / Math.max(1, count - 1));

const half = (x, upper) => [x, upper ? TOP : MIDDLE, POINT, DEPTH];

function point(number) {
  const upper = number > 12,
    column = upper ? number - 13 : 12 - number;
  const x = LEFT + POINT * (column + (column > 5)),
    centre = x + POINT / 2;
  return {
    name: `Point ${number}`,
    area: half(x, upper),
    place: (n, count) => [centre, inward(upper, RADIUS + 1 + along(n, count, STACK))],
    triangle: svg("path", {
      d: `M${x + 2} ${inward(upper, 0)}h${POINT - 4}L${centre} ${inward(upper, 276)}z`,
      fill: number % 2 ? "#c9b48a" : "#a8553a",
    }),
    label: (text) => svg("text", { x: centre, y: inward(upper, -TOP / 2) }, text),
  };
}

// A checker waits on the bar beside the board that it will enter.
const bar = (name, upper) => ({
  name,
  area: half(BAR, upper),
  place: (n, count) => [BAR + POINT / 2, inward(upper, DEPTH - 70 - along(n, count, 4))],
});

const tray = (name, upper) => ({
  name,
  area: half(TRAY, upper),
  place: (n) => [TRAY + POINT / 2, inward(upper, 12 + 16 * n + 6 * Math.floor(n / 5))],
  flat: true,
});

export default function createBoard(host, hands) {
  const points = range(24).map((n) => point(n + 1));
  const sunken = (x, y, width, height, fill) =>
    svg("rect", { x, y, width, height, rx: 4, fill, stroke: "#0007", "stroke-width": 2 });
  return new CheckerBoard(host, hands, {
    size: [WIDTH, HEIGHT],
    radius: RADIUS,
    confirms: true,
    note: "Each side counts from its own home",
    dice: { you: [RIGHT + 3 * POINT, MIDDLE], them: [LEFT + 3 * POINT, MIDDLE] },
    cube: {
      centre: [BAR + POINT / 2, MIDDLE],
      you: [BAR + POINT / 2, inward(false, 28)],
      them: [BAR + POINT / 2, inward(true, 28)],
    },
    source: (action) => Math.floor(action / 6) + 2,
    spots: [
      tray("Their tray", true),
      bar("Their bar", false),
      ...points,
      bar("Your bar", true),
      tray("Your tray", false),
    ],
    art: [
      svg("rect", { width: WIDTH, height: HEIGHT, fill: "#5b3f2e" }),
      svg("path", { d: `M${BAR + POINT / 2} 0V${HEIGHT}`, stroke: "#0004", "stroke-width": 2 }),
      [LEFT, RIGHT].map((x) => sunken(x, TOP, 6 * POINT, 2 * DEPTH, "#21544b")),
      [TOP, HEIGHT - TOP - 262].map((y) => sunken(TRAY, y, POINT, 262, "#21544b")),
      points.map(({ triangle }) => triangle),
      svg(
        "g",
        { class: "numbers", fill: "#e2cfb3", "font-size": 15 },
        svg(
          "g",
          { class: "your-numbers" },
          points.map(({ label }, n) => label(n + 1)),
        ),
        svg(
          "g",
          { class: "their-numbers" },
          points.map(({ label }, n) => label(24 - n)),
        ),
      ),
    ],
  });
}
