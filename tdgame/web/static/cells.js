// A board for games that put one mark in a cell each turn. The state is the cells, row by row.
//
// A game gives: `rows`, `columns`, `size`, `line` (marks in a row that win), `centre(cell)`,
// `areas` (one for each action), `target(action, marks)`, `label(action, marks)`, `mark(side)`,
// `enter(element, cell)`, and pictures to go `below` and `above` the marks.

import { animate, range, replace, svg } from "./dom.js";
import { Spots } from "./spots.js";

// A mark is 1 for the side that moved first, and -1 for the other.
const sideOnRoll = ({ state }) => (state.filter(Boolean).length % 2 ? -1 : 1);
const marksOf = (position) => position.state.map((cell) => cell * sideOnRoll(position));

export class CellBoard {
  constructor(host, hands, game) {
    this.game = game;
    this.marks = [];
    this.elements = [];
    this.layers = { marks: svg("g"), ghost: svg("g", { class: "ghost" }), notes: svg("g") };
    this.spots = new Spots(game.areas, (action) => {
      if (this.spots.open.includes(action)) hands.step(action);
    });
    this.spots.elements.forEach((element, action) => {
      element.addEventListener(
        "pointerenter",
        (event) => event.pointerType === "mouse" && this.hover(action),
      );
      element.addEventListener("pointerleave", () => this.hover(null));
    });
    const { marks, ghost, notes } = this.layers;
    host.append(
      svg(
        "svg",
        { viewBox: `0 0 ${game.size.join(" ")}` },
        svg("g", { "aria-hidden": true }, game.below, ghost, marks, game.above, notes),
        this.spots.layer,
      ),
    );
    this.spots.listen(host.lastChild);
  }

  // The class that colours a side's chip.
  colour(position, yours) {
    return this.game.colours[sideOnRoll(position) > 0 === (position.yours === yours) ? 0 : 1];
  }

  key(key) {
    this.spots.choose(key - 1);
  }

  show({ position, draft, last, previews = [], over }) {
    const marks = marksOf(position);
    const added = range(marks.length).filter(
      (cell) => marks[cell] && marks[cell] !== this.marks[cell],
    );
    marks.forEach((mark, cell) => mark !== this.marks[cell] && this.elements[cell]?.remove());
    for (const cell of added)
      this.layers.marks.append((this.elements[cell] = this.draw(cell, marks[cell])));
    Object.assign(this, { marks, side: sideOnRoll(position) });
    this.spots.update(draft?.legal ?? [], (action) => this.game.label(action, marks));
    this.hover(this.hovered);
    replace(
      this.layers.notes,
      last && !over && this.ring(last, "last"),
      previews.map(({ ply, kind }) => [
        svg("g", { class: "ghost" }, this.draw(cellOf(ply), this.side)),
        this.ring(ply, kind),
      ]),
      over && this.winningLines(),
    );
    if (added.length === 1) return this.game.enter(this.elements[added[0]].firstChild, added[0]);
  }

  hover(action) {
    this.hovered = action;
    const open = this.spots.open.includes(action);
    replace(this.layers.ghost, open && this.draw(this.game.target(action, this.marks), this.side));
  }

  draw(cell, side) {
    return svg("g", { transform: `translate(${this.game.centre(cell)})` }, this.game.mark(side));
  }

  ring(ply, kind) {
    return svg(
      "g",
      { class: `ring ${kind}`, transform: `translate(${this.game.centre(cellOf(ply))})` },
      this.game.ring(kind),
    );
  }

  // Only decoration: the server has already said that the game is over.
  winningLines() {
    const { rows, columns, line, lineColour, centre } = this.game;
    return this.marks.flatMap((mark, cell) =>
      [
        [0, 1],
        [1, 0],
        [1, 1],
        [1, -1],
      ].map(([down, right]) => {
        const run = range(line).map((n) => [
          Math.floor(cell / columns) + n * down,
          (cell % columns) + n * right,
        ]);
        const cells = run
          .filter(([r, c]) => r < rows && c >= 0 && c < columns)
          .map(([r, c]) => r * columns + c);
        if (!mark || cells.filter((other) => this.marks[other] === mark).length < line) return null;
        const path = svg("path", {
          class: "winning",
          style: { stroke: lineColour },
          pathLength: 1,
          d: `M${centre(cell)}L${centre(cells.at(-1))}`,
        });
        animate(path, { strokeDashoffset: [1, 0] }, 350);
        return path;
      }),
    );
  }
}

function cellOf({ frames: [before, after] }) {
  return after.state.findIndex((mark, cell) => mark && !before.state[cell]);
}
