// The places on a board that can be chosen: by pointer, by keyboard and by screen reader.

import { svg } from "./dom.js";

const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

// How the focus was last moved. The board steers it only for someone who plays by keyboard.
let steering = null;
addEventListener("pointerdown", () => (steering = "pointer"));
addEventListener("keydown", ({ key }) => key === "Tab" && (steering = "keys"));

export class Spots {
  // `areas` are [x, y, width, height]. `choose` is called with an index into them.
  constructor(areas, choose) {
    this.areas = areas;
    this.open = [];
    this.elements = areas.map(([x, y, width, height], index) =>
      svg("rect", {
        x,
        y,
        width,
        height,
        rx: 8,
        class: "spot",
        role: "button",
        "data-spot": index,
        onclick: () => choose(index),
        onkeydown: (event) => {
          if (event.key in DIRECTIONS && steering !== "pointer")
            this.focus(this.neighbour(index, DIRECTIONS[event.key]));
          else if (event.key === "Enter" || event.key === " ") choose(index);
          else return;
          event.preventDefault();
        },
      }),
    );
    this.layer = svg("g", {}, this.elements);
  }

  update(open, label) {
    this.open = open;
    this.elements.forEach((element, index) => {
      element.setAttribute("tabindex", open.includes(index) ? 0 : -1);
      element.setAttribute("aria-disabled", !open.includes(index));
      element.setAttribute("aria-label", label(index));
    });
    if (!open.includes(this.elements.indexOf(document.activeElement))) this.follow(open[0]);
  }

  focus(index) {
    this.elements[index]?.focus({ preventScroll: true });
  }

  // Moves the focus along the board, or back to it from a button that has done its work.
  follow(index) {
    const focused = document.activeElement;
    const stranded = focused.matches("body, #primary[hidden], #primary[aria-disabled=true]");
    if (this.layer.contains(focused) ? steering !== "pointer" : stranded && steering === "keys")
      this.focus(index);
  }

  at([x, y]) {
    return this.areas.findIndex(
      ([left, top, width, height]) => x >= left && x < left + width && y >= top && y < top + height,
    );
  }

  neighbour(from, [dx, dy]) {
    const centre = (index) => {
      const [x, y, width, height] = this.areas[index];
      return [x + width / 2, y + height / 2];
    };
    const distance = (index) => {
      const [x, y] = centre(index).map((value, axis) => value - centre(from)[axis]);
      const ahead = x * dx + y * dy;
      return ahead > 0 ? ahead + 3 * Math.abs(x * dy + y * dx) : Infinity;
    };
    const candidates = this.open.filter((index) => distance(index) < Infinity);
    return candidates.sort((a, b) => distance(a) - distance(b))[0];
  }
}
