// The doubling cube, drawn on a board, and the button that rolls the dice instead.

import { svg } from "./dom.js";

const SIZE = 52;

export class Cube {
  // `places` has a `centre`, and one for each owner: `you` and `them`. A cube that is offered lies
  // where that side's `dice` fall.
  constructor(hands, places, dice) {
    Object.assign(this, { places, dice, number: svg("text") });
    this.cube = svg(
      "g",
      { class: "cube", onclick: () => this.double && hands.play(this.double) },
      svg("rect", { x: -SIZE / 2, y: -SIZE / 2, width: SIZE, height: SIZE, rx: 8 }),
      this.number,
    );
    this.roll = svg(
      "g",
      { class: "button roll", transform: `translate(${dice.you})`, onclick: () => hands.confirm() },
      svg("rect", { x: -70, y: -30, width: 140, height: 60, rx: 30 }),
      svg("text", {}, "Roll"),
    );
    this.element = svg("g", {}, this.roll, this.cube);
  }

  // `actions` are the person's two choices, if they have a cube decision to make.
  show(cube, actions) {
    this.double = actions?.[0]?.quiet && actions[1];
    this.roll.style.display = this.double ? "" : "none";
    this.cube.style.display = cube ? "" : "none";
    if (!cube) return;
    const side = (sign) => (sign > 0 ? "you" : "them");
    const [x, y] = cube.offeredTo
      ? this.dice[side(cube.offeredTo)]
      : this.places[cube.owner ? side(cube.owner) : "centre"];
    this.cube.style.transform = `translate(${x}px, ${y}px) scale(${cube.offeredTo ? 1.3 : 1})`;
    this.cube.classList.toggle("button", Boolean(this.double));
    this.number.textContent = cube.value;
    this.number.style.fontSize = `${Math.min(30, 80 / `${cube.value}`.length)}px`;
  }
}
