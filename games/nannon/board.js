// The Nannon board. The person runs from left to right. Cells are as in rules.py.

import { CheckerBoard } from "/static/checkers.js";
import { range, svg } from "/static/dom.js";

const WIDTH = 890,
  HEIGHT = 640,
  MIDDLE = HEIGHT / 2,
  RADIUS = 40;
const EDGE = 16,
  TRAY = 100,
  LEFT = 2 * EDGE + TRAY,
  SPOT = (WIDTH - 2 * LEFT) / 6;
const DEPTH = 262,
  REACH = 170;

function spot(number) {
  const x = LEFT + SPOT * (number - 1),
    centre = x + SPOT / 2;
  return {
    name: `Spot ${number}`,
    area: [x, MIDDLE - REACH, SPOT, 2 * REACH],
    place: () => [centre, MIDDLE],
    art: [
      svg("path", {
        d: `M${centre} ${MIDDLE - REACH}L${x + SPOT - 2} ${MIDDLE}L${centre} ${MIDDLE + REACH}L${x + 2} ${MIDDLE}z`,
        fill: number % 2 ? "#c9b48a" : "#a8553a",
      }),
      svg("text", { x: centre, y: HEIGHT - 20 }, number),
    ],
  };
}

function tray(name, right, upper) {
  const x = right ? WIDTH - EDGE - TRAY : EDGE,
    y = upper ? 40 : HEIGHT - 40 - DEPTH;
  return {
    name,
    area: [x, y, TRAY, DEPTH],
    place: (n) => [x + TRAY / 2, y + (upper ? 48 + 83 * n : DEPTH - 48 - 83 * n)],
    art: [
      svg("rect", {
        x,
        y,
        width: TRAY,
        height: DEPTH,
        rx: TRAY / 2,
        fill: "#21544b",
        stroke: "#0007",
        "stroke-width": 2,
      }),
      svg("text", { x: x + TRAY / 2, y: upper ? 20 : HEIGHT - 20 }, name.split(" ")[1]),
    ],
  };
}

export default function createBoard(host, hands) {
  const spots = [
    tray("Their safe", false, true),
    tray("Their home", true, true),
    ...range(6).map((n) => spot(n + 1)),
    tray("Your home", false, false),
    tray("Your safe", true, false),
  ];
  return new CheckerBoard(host, hands, {
    size: [WIDTH, HEIGHT],
    radius: RADIUS,
    confirms: false,
    dice: { you: [WIDTH / 2, HEIGHT - 95], them: [WIDTH / 2, 95] },
    source: (action) => (action ? action + 1 : 8),
    spots,
    art: [
      svg("rect", { width: WIDTH, height: HEIGHT, fill: "#5b3f2e" }),
      svg("rect", {
        x: LEFT,
        y: 40,
        width: 6 * SPOT,
        height: HEIGHT - 80,
        rx: 6,
        fill: "#21544b",
        stroke: "#0007",
        "stroke-width": 2,
      }),
      svg(
        "g",
        { class: "numbers", fill: "#e2cfb3", "font-size": 19 },
        spots.map(({ art }) => art),
      ),
    ],
  });
}
