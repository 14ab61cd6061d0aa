// The places on a board that can be chosen: by pointer, by keyboard and by screen reader.

import { svg } from "./dom.js";

const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const SLIDE = 14; // pixels that a finger may slide in a tap
const MARGIN = 36; // how far outside its area, in the board's units, a spot is still meant

// How the focus was last moved. The board steers it only for someone who plays by keyboard.
let steering = null;
addEventListener("pointerdown", () => (steering = "pointer"));
addEventListener("keydown", ({ key }) => key === "Tab" && (steering = "keys"));

export class Spots {
  // `areas` are [x, y, width, height]. `choose` is called with an index into them.
  constructor(areas, choose) {
    Object.assign(this, { areas, choose, open: [], released: -Infinity });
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
        // A screen reader clicks without a pointer.
        onclick: ({ timeStamp }) => timeStamp - this.released > 500 && choose(index),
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

  // Follows the pointer over a board. `lift(index)` may return a piece to drag from that spot, with
  // `carry(point)` and `drop(index)`, where -1 is nowhere.
  listen(root, lift) {
    const point = ({ clientX, clientY }) => {
      const inverse = root.getScreenCTM().inverse();
      const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(inverse);
      return [x, y];
    };
    root.addEventListener("pointerdown", (down) => {
      const from = this.at(point(down));
      if (down.button || !down.isPrimary || from < 0 || down.target.closest(".button")) return;
      const gesture = new AbortController(),
        { signal } = gesture;
      const slid = ({ clientX, clientY }) =>
        Math.hypot(clientX - down.clientX, clientY - down.clientY) > SLIDE;
      let piece;
      const move = (event) => {
        if (event.isPrimary && (piece ||= slid(event) && lift?.(from))) piece.carry(point(event));
      };
      const end = (event) => {
        if (!event.isPrimary) return;
        gesture.abort();
        this.released = event.timeStamp;
        const to = event.type === "pointerup" ? this.at(point(event)) : -1;
        if (piece) piece.drop(to);
        else if (event.type === "pointerup" && (to === from || !slid(event))) this.choose(from);
      };
      addEventListener("pointermove", move, { signal });
      addEventListener("pointerup", end, { signal });
      addEventListener("pointercancel", end, { signal });
    });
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

  // Returns the nearest spot, so that a point's number counts as the point, or -1.
  at([x, y]) {
    const distances = this.areas.map(([left, top, width, height]) =>
      Math.hypot(Math.max(left - x, 0, x - left - width), Math.max(top - y, 0, y - top - height)),
    );
    const least = Math.min(...distances);
    return least <= MARGIN ? distances.indexOf(least) : -1;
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
