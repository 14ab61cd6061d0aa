// Dice, drawn on a board.

import { animate, replace, svg } from "./dom.js";

const PIPS = [[], [4], [2, 6], [2, 4, 6], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]];
const SIZE = 56,
  PITCH = 68;

export class Dice {
  constructor(side, centre) {
    this.element = svg("g", { class: `dice ${side}`, transform: `translate(${centre})` });
  }

  // `roll` is its name, such as "31". A double shows as the four moves that it gives.
  show(roll = "", unused = [], tumble = false) {
    const faces = [...(roll[0] === roll[1] ? roll + roll : roll)].map(Number);
    const key = `${faces}`;
    if (key !== this.key || tumble) {
      replace(
        this.element,
        faces.map((face, n) =>
          svg("g", { transform: `translate(${(n - (faces.length - 1) / 2) * PITCH})` }, die(face)),
        ),
      );
    }
    this.key = key;
    const left = [...unused];
    for (const [n, face] of [...faces.entries()].reverse()) {
      const element = this.element.children[n].firstChild;
      const usable = left.includes(face) && left.splice(left.indexOf(face), 1);
      element.classList.toggle("used", !usable);
      if (tumble)
        animate(
          element,
          { transform: [`rotate(${n % 2 ? 140 : -110}deg) scale(.4)`, "none"] },
          320,
        );
    }
  }
}

// A throw of any game, such as "4" or "3,5". It has pips if every throw of the game could.
export function throwOf(roll, rolls, tumble) {
  const pips = rolls.every((name) => /^[1-6](,[1-6])*$/.test(name));
  return roll.split(",").map((face) => {
    const width = pips ? SIZE : Math.max(SIZE, 18 * face.length + 16);
    const element = svg(
      "svg",
      { class: "throw", viewBox: `${-width / 2 - 2} ${-SIZE / 2 - 2} ${width + 4} ${SIZE + 4}` },
      pips ? die(face) : die(0, width, svg("text", {}, face)),
    );
    if (tumble) animate(element, { transform: ["rotate(-110deg) scale(.4)", "none"] }, 320);
    return element;
  });
}

function die(face, width = SIZE, text) {
  return svg(
    "g",
    { class: "die" },
    svg("rect", { x: -width / 2, y: -SIZE / 2, width, height: SIZE, rx: 11 }),
    text,
    PIPS[face].map((pip) =>
      svg("circle", { cx: ((pip % 3) - 1) * 14.5, cy: (Math.floor(pip / 3) - 1) * 14.5, r: 5.2 }),
    ),
  );
}
